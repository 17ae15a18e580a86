"""What the form guesses for the same people, week after week. All data is simulated."""

import pytest

from app.forms.guessing import guess, suggest_template
from app.forms.guessing.upload import Upload
from core.problems.registry import TEMPLATES
from core.tables import Dialect, Files
from tests.core.logs.logs import TRIAL, log
from tests.core.studies import as_bytes


def guessed(table):
    upload = Upload(Files(contents={"log.csv": as_bytes(table)}), {"features": "log.csv"}, Dialect())
    return guess(upload, TEMPLATES[suggest_template(upload)])


def treatment_first(table):
    return table[["week", "person", "a", "called", "outcome"]]


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: rows,
        lambda rows: rows.dropna(),
        treatment_first,
        lambda rows: rows.assign(called=rows["called"].map({1: "Yes", 0: "No"})),
        lambda rows: rows.assign(called=rows["called"].map({1: 1})),
    ],
)
def test_a_log_is_recognised_with_its_usual_number_of_calls(change):
    found = guessed(change(log()))
    assert found["data"].items() >= {"instance": ["week"], "item": ["person"], "history": {}}.items()
    assert found["problem"].items() >= {"template": "outreach", "benefits": TRIAL, "budget": 60}.items()
    assert found["split"] == {}


def test_calls_may_be_marked_with_an_x():
    found = guessed(log().assign(called=lambda rows: rows["called"].map({1: "x"})))
    assert (found["problem"]["benefits"], found["data"]["history"]) == (TRIAL, {})


def test_an_outcome_that_follows_its_own_treatment_makes_no_log():
    found = guessed(treatment_first(log().dropna()))
    assert (found["problem"]["benefits"], "history" in found["data"]) == (TRIAL, False)


def with_notes(table):
    """Add what staff write down after a call."""
    made = table["called"] == 1
    notes = {
        "call minutes": table["a"].abs(),
        "call result": table["person"].mod(2).map({0: "reached", 1: "busy"}),
    }
    return table.assign(**{name: column.where(made) for name, column in notes.items()})


@pytest.mark.parametrize("header", ["Phoned", "Call made", "contact"])
def test_what_is_noted_after_a_call_is_no_treatment_outcome_or_cost(header):
    table = with_notes(log()).rename(columns={"called": header, "outcome": "doses"})
    problem = guessed(table)["problem"]
    assert (problem["benefits"], problem.get("costs")) == ({"treatment": header, "outcome": "doses"}, None)


def test_several_kinds_of_contact_are_offers():
    table = with_notes(log())
    kinds = table["person"].mod(2).map({0: "text", 1: "call"}).where(table["called"] == 1, "none")
    found = guessed(table.assign(called=kinds).rename(columns={"called": "contact"}))
    assert found["problem"].items() >= {"template": "offers", "costs": {}}.items()
    assert (found["problem"]["benefits"]["treatment"], found["data"]["history"]) == ("contact", {})


def test_numbered_weeks_make_a_log_too_so_that_the_launch_asks_for_dates():
    assert guessed(log().assign(week=lambda rows: rows["week"].rank(method="dense")))["data"]["history"] == {}
