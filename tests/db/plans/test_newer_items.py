"""Retraining a plan with a newer items file. All data is simulated."""

import pandas as pd
import pytest

from core.errors import InputError
from core.tables import Files
from db.plans.retraining import conclude, retrain
from tests.core.stock.shop import PROBLEM, sales
from tests.db.plans.programmes import drain, retrained, start
from tests.db.plans.test_stock import COUNT, DATA, PAST, decide, started

PRODUCTS = pd.DataFrame({"product": COUNT["product"], "lead": [2, 2, 2, 3]})


def retrain_with(home, till, products):
    files = Files(contents={"sales.csv": till, "products.csv": products})
    return retrain(home, "plan", files, "sales.csv", items="products.csv")


def test_a_new_product_is_ordered_once_the_plan_has_its_row(home):
    till = sales(PAST)
    start(
        home,
        PROBLEM | {"lead_time": "lead"},
        till[till["product"] != "p3"],
        DATA,
        ["cover"],
        items=PRODUCTS[:3],
    )
    with pytest.raises(InputError, match=r"no row for the item 'p3'.*--items"):
        decide(home, till, 0, COUNT)
    run = retrain_with(home, till, PRODUCTS)
    drain(home)
    assert conclude(home, "plan", run) is None
    assert retrained(home, till) is None  # the file stays with the plan
    assert decide(home, till, 0, COUNT).table["arrives"].tolist() == ["2023-05-22"] * 3 + ["2023-05-29"]


def test_a_study_without_an_items_file_takes_none(home):
    with pytest.raises(InputError, match="no items file"):
        retrain_with(home, started(home, 0, ["cover"]), PRODUCTS)
