"""Promotions for the day to decide, given as rows or typed in. A promotion adds 30 to a product's sales of 20."""

import numpy as np
import pandas as pd
import pytest

from core.history.request import PlannedValue
from tests.core.studies import decided, prepared, run
from tests.refusals import refused

PRODUCTS = ["bun", "pie", "tart"]
ORDERS = {"template": "newsvendor", "demands": "sold", "underage": 1, "overage": 1}
DATA = {"instance": "day", "item": "product", "inputs": ["promo", "fair"], "history": {"scale": "shared"}}
TOMORROW = "2024-04-30"


def sales():
    """On the last day the pie is promoted, and there is a fair, which adds 10 to everything."""
    rng, days = np.random.default_rng(0), pd.date_range("2024-01-01", periods=120).strftime("%Y-%m-%d")
    rows = pd.MultiIndex.from_product([days, PRODUCTS], names=["day", "product"]).to_frame(index=False)
    promo, fair = rng.random(360) < 0.15, np.repeat(rng.random(120) < 0.2, 3)
    promo[-3:], fair[-3:] = [False, True, False], True
    return rows.assign(
        promo=promo.astype(int), fair=np.where(fair, "yes", "no"), sold=20 + 30 * promo + 10 * fair
    )


@pytest.fixture(scope="module")
def trained():
    ready = prepared(ORDERS, data=DATA, features=sales())
    return ready, run(ready)


def orders(made):
    return dict(zip(made.table["item"], made.table["decision"].round(), strict=True))


def with_rows(*rows):
    coming = pd.DataFrame(rows, columns=["product", "promo"]).assign(day=TOMORROW, fair="no")
    return pd.concat([sales(), coming])


def test_a_row_for_one_promotion_drops_no_other_product_and_yesterdays_has_ended(trained):
    assert orders(decided(*trained, with_rows(("tart", 1)))) == {"bun": 20, "pie": 20, "tart": 50}


def test_rows_that_are_not_all_promotions_still_choose_the_products(trained):
    assert orders(decided(*trained, with_rows(("bun", 0), ("tart", 1)))) == {"bun": 20, "tart": 50}


def test_typed_values_start_from_an_ordinary_day(trained):
    with refused("missing_rows", "promo"):
        decided(*trained, sales())
    made = decided(*trained, sales(), planned=())
    assert orders(made) == dict.fromkeys(PRODUCTS, 20)
    shared, own = made.planned
    assert shared["fair"].to_dict() == {(TOMORROW,): False}
    assert own["promo"].to_dict() == {(TOMORROW, product): 0 for product in PRODUCTS}
    typed = PlannedValue("promo", 1, TOMORROW, "bun"), PlannedValue("fair", True, TOMORROW)
    assert orders(decided(*trained, sales(), planned=typed)) == {"bun": 60, "pie": 30, "tart": 30}
