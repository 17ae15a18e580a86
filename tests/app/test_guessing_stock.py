"""What the form guesses for goods that keep. All data is simulated."""

import pandas as pd
import pytest

from app.forms.guessing import guess, suggest_template
from app.forms.guessing.upload import Upload
from core.problems.registry import TEMPLATES
from core.tables import Dialect, Files
from tests.core.stock.shop import sales


def guessed(export, headers):
    items = pd.DataFrame({"product": export["product"].unique()} | dict.fromkeys(headers, 2))
    files = Files(contents={"sales.csv": export, "products.csv": items})
    upload = Upload(files, {"features": "sales.csv", "items": "products.csv"}, Dialect())
    return guess(upload, TEMPLATES[suggest_template(upload)])["problem"]


def test_a_buyers_headers_give_the_whole_problem():
    headers = {
        "lead_time": "Lead time (weeks)",
        "holding_cost": "Holding cost",
        "shortage_cost": "Lost margin",
        "step": "Pack size",
        "least": "Smallest order",
        "order_cost": "order_cost",
    }
    found = guessed(sales().assign(**{"In stock": "yes"}), headers.values())
    assert found.items() >= (headers | {"template": "inventory", "in_stock": "In stock"}).items()


@pytest.mark.parametrize("headers", [["Margin", "Holding cost"], ["Margin", "Waste", "Lead time"]])
def test_costs_of_too_few_and_too_many_alone_do_not_say_that_goods_keep(headers):
    assert (
        guessed(sales(), [*headers, "Pack size"]).items()
        >= {"template": "newsvendor", "step": "Pack size"}.items()
    )


def test_units_in_stock_are_no_flags_and_a_packs_price_is_not_its_size():
    found = guessed(sales().assign(**{"In stock": 12}), ["Lead time", "Pack price"])
    assert (found["template"], found.get("in_stock"), found["step"]) == ("inventory", None, 1)
