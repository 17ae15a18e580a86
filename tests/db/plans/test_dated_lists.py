"""A dated list is found by its date, written as in the user's own file or in any clear way."""

import pandas as pd
import pytest

from core.errors import InputError
from core.plans.reading_back import recorded_decisions
from db.plans.store import open_plan
from tests.db.plans.programmes import decide, start

SHOP = {"template": "newsvendor", "demands": "sold", "underage": 2, "overage": 1}


@pytest.mark.parametrize(("form", "other"), [("%d/%m/%Y", "07/03/2026"), ("%m/%d/%Y", "03/07/2026")])
def test_a_date_is_read_as_the_studys_file_writes_it(home, form, other):
    days = pd.date_range("2026-04-01", "2026-07-03")
    sales = pd.DataFrame({"date": days.strftime(form), "sold": 20 + days.day % 5})
    start(home, SHOP, sales[:-1], {"instance": "date", "history": {}}, ["pfl"])
    decide(home, sales[:-1])
    plan = open_plan(home, "plan")
    for name in (sales["date"].iloc[-1], "3 July 2026"):
        assert recorded_decisions(plan, name).equals(recorded_decisions(plan, "2026-07-03"))
    with pytest.raises(InputError, match="has no list"):
        recorded_decisions(plan, other)
