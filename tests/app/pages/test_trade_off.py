from db.runs import list_runs
from tests.app.pages.driving import enter, errors, upload, visit, widget
from tests.app.pages.test_brief import orders
from tests.db.cases import drain, offers, submit_offers


def test_a_picked_length_is_decided_with_until_one_is_typed(home):
    submit_offers(home, ["pfl"])
    drain(home)
    app = upload(visit("decide", run=1), "New rows", "new.csv", offers())
    assert not app.select_slider
    enter(app.toggle, "Weigh a shorter or longer list", True)
    assert len(enter(app.select_slider, "How many to choose", 3.0).dataframe[0].value) == 3 * 60
    assert len(enter(app.number_input, "How many to choose", 1.0).dataframe[0].value) == 60
    assert widget(app.select_slider, "How many to choose").disabled


def test_planning_for_more_demand_raises_the_orders(home):
    app = visit("decide", run=list_runs(home, orders(home).stored.id)[1].id)
    before = app.dataframe[0].value["Order"]
    enter(app.toggle, "Weigh service against cost", True)
    after = enter(app.select_slider, "Plan for less or more demand", 0.5).dataframe[0].value["Order"]
    assert not errors(app)
    assert (after - 1.5 * before).abs().max() <= 1.5
