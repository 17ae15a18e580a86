from db.plans.store import open_plan
from tests.app.pages.driving import launched, visit
from tests.db.plans.programmes import decide, retrained, start
from tests.db.plans.test_own_sales import ITEMS, PAST, SHOP, TILL, demand


def test_a_copy_of_a_retraining_still_knows_which_sales_sold_out(home):
    till = demand(PAST + 1)
    start(home, SHOP, till[:-ITEMS], TILL, ["pfl"])
    till.loc[PAST * ITEMS :, "sold"] = decide(home, till[:-ITEMS]).table["decision"].to_numpy()
    assert retrained(home, till) is None
    stored = open_plan(home, "plan").stored
    assert stored.study.data.sold_out
    assert launched(visit("new", copy=stored.id), home).data.sold_out == stored.study.data.sold_out
