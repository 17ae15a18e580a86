"""A plan's page, on simulated people. Its record is checked against a recount from the downloads."""

import io
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

from app.launching import launch
from core.decisions.request import DecisionRequest
from core.plans.answering import decide_and_record
from core.plans.reviewing import track_record
from core.study.file import parse_study
from core.tables import Files
from db.plans.names import adopt, get_plan
from db.plans.retraining import retrain
from db.plans.store import open_plan
from tests.app.pages.driving import click, enter, errors, run, shown, upload, visit, widget
from tests.core.studies import HISTORY, ORDERS, as_bytes, sales
from tests.core.test_reasons import LIST, people
from tests.db.cases import drain
from tests.db.plans import programmes
from tests.db.plans.programmes import POOL, TRIAL, decide, give, start
from tests.jobs.waiting import until

RECORD = "Record these decisions"


def calls(home, benefits="benefit", rows=None):
    """Four calls for every forty people. Today's rule goes by a column of noise."""
    study = {
        "name": "Weekly calls",
        "seeds": 1,
        "data": {"features": "people.csv", **LIST},
        "problem": {"template": "top_k", "benefits": benefits, "k": 4},
        "methods": [{"name": "rule", "column": "noise"}, "pfl"],
    }
    table = people(800) if rows is None else rows
    return launch(home, parse_study(study), Files(contents={"people.csv": as_bytes(table)}))


def tab(app, title):
    return widget(app.tabs, title)


def content(app, label, title):
    """The file that a download in one tab sends."""
    with patch("app.display._send") as send:
        run(widget(tab(app, title).button, label).click())
    sent = send.call_args.args[1]
    return io.BytesIO(sent.encode() if isinstance(sent, str) else sent)


def saved(app, label="CSV", title="Decide"):
    return pd.read_csv(content(app, label, title), dtype={"phone": str})


def can_download(app):
    return "Excel" in [button.label for button in tab(app, "Decide").button]


def first_screen(app):
    opening = tab(app, "In force")
    return " ".join(shown(one.value) for one in (*opening.header, *opening.subheader, *opening.markdown))


@pytest.fixture
def app(home):
    calls(home)
    drain(home)
    adopt(home, 2, "calls")
    return upload(visit("plan", name="calls"), "New rows", "week.csv", people(40, 1).drop(columns="benefit"))


def test_one_click_puts_the_verdicts_run_into_use_and_keeps_its_study(home):
    study = calls(home)
    drain(home)
    assert click(visit("study", id=study), "Put into use").title[0].value == r"weekly\-calls"
    assert get_plan(home, "weekly-calls").run.label == "pfl"
    assert any("weekly" in link.proto.label for link in visit("home").get("page_link"))
    again = visit("study", id=study)
    assert "Delete for good" not in [button.label for button in again.button]
    assert again.text_input[0].value == "weekly-calls-2"
    assert "There is no plan 'typo'" in errors(visit("plan", name="typo"))[0]


def test_only_a_click_records_and_only_what_is_recorded_can_be_downloaded(home, app):
    week = people(40, 1).set_index("id")
    assert (get_plan(home, "calls").instances, can_download(app)) == (0, False)
    listed = saved(click(app, RECORD))
    assert listed["phone"].tolist() == week["phone"][listed["id"]].tolist()

    enter(app.number_input, "How many to choose, for the whole file", 9.0)
    assert (len(tab(app, "Decide").dataframe[0].value), can_download(app)) == (9, False)
    click(upload(app, "What happened", "done.csv", people(40, 1)), "Add to the record")
    (line,) = track_record(open_plan(home, "calls")).lines
    assert line.achieved == pytest.approx(week["benefit"][listed["id"]].sum())
    assert line.baseline == pytest.approx(week.nlargest(4, "noise")["benefit"].sum())


def test_a_list_that_was_replaced_elsewhere_is_a_draft_again(home, app):
    assert can_download(click(app, RECORD))
    files = Files(contents={"week.csv": as_bytes(people(40, 1))})
    decide_and_record(
        open_plan(home, "calls"), DecisionRequest(files=files, file="week.csv", changes={"k": 7})
    )
    assert not can_download(run(app))
    assert "k = 7" in shown(app.warning[0].value)
    assert saved(app, "All rows", "In force")["decision"].sum() == 7
    assert len(saved(click(app, "Replace the recorded list"))) == 4


def test_a_recorded_list_comes_back_after_the_plan_has_moved_to_another_run(home, app):
    listed = saved(click(app, RECORD))
    adopt(home, 1, "calls")
    app = upload(visit("plan", name="calls"), "New rows", "week.csv", people(40, 1).drop(columns="benefit"))
    assert saved(app).equals(listed)
    assert "The same as today's" not in first_screen(app)  # its one list is not the baseline's
    assert not can_download(enter(app.checkbox, "Decide again with run 1", True))


@pytest.mark.slow
def test_retraining_and_going_back(home, app):
    upload(app, "Newer data", "short.csv", people(400).drop(columns="Age"))
    assert "Age" in errors(click(app, "Retrain on this file"))[0]
    click(upload(app, "Newer data", "newer.csv", people(2_000, 5)), "Retrain on this file")
    assert get_plan(home, "calls").run.id == 2
    drain(home)
    until(lambda: get_plan(home, "calls").next_run is None)  # with no page open
    assert f"run {get_plan(home, 'calls').run.id}:" in shown(run(app).caption[0].value)
    assert get_plan(home, "calls").run.id > 2
    click(app, "Use run 2")
    assert get_plan(home, "calls").run.id == 2


@pytest.mark.slow
def test_a_retraining_that_waits_is_resumed_and_one_that_is_held_back_overruled(home, app):
    first = retrain(home, "calls", Files(contents={"new.csv": as_bytes(people(2_000, 5))}), "new.csv")
    drain(home)
    run(app)
    assert get_plan(home, "calls").run.id == 2
    click(app, "Resume it")
    until(lambda: get_plan(home, "calls").run.id == first)
    run(app)

    click(upload(app, "Newer data", "few.csv", people(400, 6)), "Retrain on this file")
    drain(home)
    assert any("too little to test" in warning.value for warning in run(app).warning)
    second = get_plan(home, "calls").next_run.id
    click(app, f"Use run {second} all the same")
    assert get_plan(home, "calls").run.id == second


@pytest.mark.slow
def test_a_trials_effect_is_that_of_the_downloaded_holdout(home):
    rng = np.random.default_rng(2)  # not the seed of `people`, or the arms would follow their age
    trial = people(2_000).assign(called=rng.integers(2, size=2_000))
    trial = trial.assign(stayed=trial["called"] * trial.pop("benefit") + rng.normal(size=2_000))
    calls(home, {"treatment": "called", "outcome": "stayed"}, trial)
    drain(home)
    adopt(home, 2, "calls")
    week = people(800, 1)
    app = upload(visit("plan", name="calls"), "New rows", "week.csv", week.drop(columns="benefit"))
    draft = tab(enter(app.number_input, "Hold out, in %", 25), "Decide").dataframe[0].value
    assert saved(click(app, RECORD))["id"].tolist() == draft["id"].tolist()
    everyone = saved(enter(app.toggle, "Only the chosen", False)).set_index("id").loc[week["id"]]
    called, held_out = everyone["Decision"].to_numpy() == 1, everyone["Holdout"].to_numpy() == 1
    assert (called.sum(), held_out.sum()) == (60, 20)
    followed = pd.read_excel(content(app, "Those held out", "Decide"), engine="calamine")
    assert set(followed["id"].astype(str)) == set(everyone.index[held_out].astype(str))
    assert ((everyone["From the cut"] > 0) == (called | held_out)).all()

    stayed = called * week.pop("benefit") + rng.normal(size=800)
    click(upload(app, "What happened", "done.csv", week.assign(stayed=stayed)), "Add to the record")
    effect = stayed[called].mean() - stayed[held_out].mean()
    assert app.dataframe[-1].value["The plan"].tolist() == pytest.approx([60 * effect])
    assert app.dataframe[-1].value["No offer"].tolist() == [0]


def test_it_opens_on_a_list_that_was_recorded_elsewhere_beside_the_gain_of_the_earlier_ones(home):
    start(home, TRIAL, programmes.people(600), POOL, ["pfl"])
    earlier = programmes.people(300, 3)
    first = decide(home, earlier, holdout=0.2, label="March", changes={"k": 100}).table
    give(home, earlier.assign(came=first["decision"]))  # everyone who was called came, and nobody else
    made = decide(home, programmes.people(300, 4), holdout=0.2, label="April", changes={"k": 60}).table
    app = visit("plan", name="plan")
    for said in (
        "April: contact these 48",
        "the 12 held out",
        "How many to choose: 60",
        "80 more",
        "Proven gain",
    ):
        assert said in first_screen(app)
    assert set(saved(app, "CSV", "In force")["id"]) == set(made["item"][made["decision"] == 1])
    held_out = pd.read_excel(content(app, "Those held out", "In force"), engine="calamine")
    assert set(held_out["id"]) == set(made["item"][made["holdout"] == 1])

    run(widget(app.selectbox, "Open a list").select_index(1))
    assert "March: 80 chosen" in first_screen(app)
    assert set(saved(app, "CSV", "In force")["id"]) == set(first["item"][first["decision"] == 1])


def test_until_outcomes_are_known_it_gives_the_gain_in_the_studys_test(home):
    calls(home, rows=people(4000))
    drain(home)
    adopt(home, 2, "calls")
    gain = shown(visit("study", id=1).header[0].value)
    app = upload(visit("plan", name="calls"), "New rows", "week.csv", people(40, 1).drop(columns="benefit"))
    said = first_screen(click(app, RECORD))
    assert f"The study's test showed {gain}, very likely" in said


def test_a_plan_that_follows_the_baseline_says_so(home):
    start(home, ORDERS, sales(120), HISTORY, ["last"])
    decide(home, sales(125))
    decide(home, sales(126))
    app = visit("plan", name="plan")
    assert "The same as today's practice" in first_screen(app)
    assert "Today's practice" not in tab(app, "Track record").dataframe[0].value


def test_a_list_is_renamed_withdrawn_and_put_back(home, app):
    click(app, RECORD)
    widget(app.text_input, "New name").set_value("March")
    assert "March: choose these 4" in first_screen(click(app, "Save the name"))
    assert "March: 4 chosen" in first_screen(click(app, "Withdraw this list"))
    assert "No list is in force" in first_screen(visit("plan", name="calls"))
    assert "March: choose these 4" in first_screen(click(app, "Put it back in force"))


def test_orders_open_on_the_newest_day_and_never_on_the_studys_own_rows(home):
    start(home, ORDERS, sales(120), HISTORY, ["last", "quantile"])
    app = visit("plan", name="plan")
    assert ("No list is in force" in first_screen(app), len(app.dataframe), errors(app)) == (True, 0, [])
    decide(home, sales(125))
    made = decide(home, sales(126)).table
    assert "Order for Monday 6 May 2024" in first_screen(run(app))
    assert "days ago" in first_screen(app)
    assert saved(app, "CSV", "In force")["Order"].tolist() == made["decision"].tolist()


def test_a_file_older_than_the_plans_data_is_pointed_out_until_its_run_is_dropped(home):
    def is_warned(app):
        return any("old.csv is older" in shown(warning.value) for warning in app.warning)

    start(home, ORDERS, sales(120), HISTORY, ["last", "quantile"])
    app = click(
        upload(visit("plan", name="plan"), "Newer data", "old.csv", sales(90)), "Retrain on this file"
    )
    assert is_warned(app)
    drain(home)
    assert is_warned(run(app))
    assert not is_warned(click(app, "Drop it"))
