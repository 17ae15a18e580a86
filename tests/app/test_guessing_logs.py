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
