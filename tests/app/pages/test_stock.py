"""The pages for goods that keep."""

import pandas as pd
import pytest

from core.decisions.stock_trace import stock_trace
from db.results import read_outcomes
from db.studies import get_study
from tests.app.pages.driving import enter, errors, upload, visit, widget
from tests.core.stock.shop import PROBLEM, replayed, sales, studied
from tests.db.plans.programmes import start
from tests.db.plans.test_stock import COUNT, DATA, PAST, started


def test_whether_leftovers_keep_and_the_kind_of_decision_follow_each_other(home):
    app = upload(visit("new"), "Your data", "sales.csv", sales())
    assert widget(app.selectbox, "Do leftovers keep?").value == "newsvendor"
    enter(app.selectbox, "Do leftovers keep?", "inventory")
    assert widget(app.selectbox, "What kind of decision is it?").value == "inventory"
    enter(app.selectbox, "What kind of decision is it?", "newsvendor")
    assert widget(app.selectbox, "Do leftovers keep?").value == "newsvendor"


def test_a_count_gives_a_list_that_a_buffer_raises_and_holds_for_one_history(home):
    till = started(home, 1)
    app = visit("decide", run=2)
    assert not app.dataframe
    before = upload(app, "Stock count", "stock.csv", COUNT).dataframe[0].value["Order"]
    enter(app.toggle, "Weigh service against cost", True)
    after = enter(app.select_slider, "Plan for less or more demand", 0.5).dataframe[0].value["Order"]
    assert not errors(app)
    assert after.sum() > before.sum()
    assert not upload(app, "An up-to-date history", "next.csv", till[: 4 * (PAST + 1)]).dataframe


def test_the_items_costs_add_up_to_the_studys(home):
    started(home, 0)
    app, costs = visit("study", id=1, view="One decision"), []
    enter(app.selectbox, "Method", widget(app.selectbox, "Method").options[-1])
    for item in COUNT["product"]:
        costs.append(float(widget(enter(app.selectbox, "Item", item).metric, "Cost").value))
    assert sum(costs) == pytest.approx(read_outcomes(home, 2, None).achieved.sum(), rel=0.01)


def test_the_stock_is_drawn_however_the_file_spells_its_dates(home):
    till = sales(PAST)
    weeks = pd.to_datetime(till["week"])
    start(home, PROBLEM, till.assign(week=weeks.dt.strftime("%d.%m.%Y")), DATA, ["cover"])
    assert not errors(visit("study", id=1, view="One decision"))
    trace = stock_trace(replayed(studied(till.assign(week=weeks.dt.strftime("%G-W%V"))))[1])
    assert trace["start"].tolist() == weeks[-len(trace) :].tolist()


def test_the_brief_counts_only_the_weeks_after_the_first_arrival(home):
    start(home, PROBLEM, sales(150), DATA, ["cover", "pfl"])
    tested = get_study(home, 1).summary.instances.test
    brief = visit("brief", study=1).get("html")[-1].proto.body
    assert f"Measured on {tested - PROBLEM['lead_time']} past decisions" in brief
    assert "does not say when an item was sold out" in brief
