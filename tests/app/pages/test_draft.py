"""What was entered or guessed outlives other files, and a faulty file is never launched as something else."""

import numpy as np
import pandas as pd
import pytest

from db.studies import count_studies
from tests.app.pages.driving import click, enter, errors, launched, run, upload, visit, widget

WORKSHOP = b"""Maximize
 profit: 3 chairs + 5 tables + 4 desks - 1.5 overtime
Subject To
 wood: 2 chairs + 5 tables + 4 desks - overtime <= 30
Bounds
 overtime <= 6
End
"""


def numbers(rows, *columns):
    return pd.DataFrame(
        np.random.default_rng(0).uniform(1, 9, (rows, len(columns))).round(2), columns=columns
    )


def weekly():
    """Simulated: 60 weeks of the same 15 customers."""
    keys = pd.DataFrame({"week": np.arange(1, 61).repeat(15), "customer": [f"C{n}" for n in range(15)] * 60})
    return keys.join(numbers(900, "tenure", "spend", "visits", "benefit"))


def sales():
    days = pd.date_range("2024-01-01", periods=120).strftime("%Y-%m-%d")
    sold = np.random.default_rng(0).poisson(20, 240)
    return pd.DataFrame({"date": days.repeat(2), "product": ["bread", "cake"] * 120, "sold": sold})


def with_data(frame, name="weekly.csv"):
    return upload(visit("new"), "Your data", name, frame)


def replaced(app, label, name, frame):
    """A browser first takes the old file away, and then sends the new one."""
    return upload(run(widget(app.file_uploader, label).set_value(None)), label, name, frame)


def test_many_repeated_rows_are_named_and_their_key_is_no_input(home):
    app = with_data(pd.concat([weekly(), weekly().head(90)]))
    assert widget(app.multiselect, "Item").value == ["customer"]
    (message,) = errors(click(app, "Launch"))
    assert "rows 2 and 902" in message
    assert "90 rows repeat an earlier one: 902, 903," in message
    assert count_studies(home) == 0


def test_many_repeats_of_a_row_per_decision_are_refused_too(home):
    wide = numbers(200, "x", "profit_1", "profit_2", "profit_3").rename_axis("week").reset_index()
    (message,) = errors(click(with_data(pd.concat([wide, wide.head(40)])), "Launch"))
    assert "40 rows repeat an earlier one" in message


@pytest.mark.parametrize(("frame", "outcome"), [(weekly(), "benefit"), (sales(), "sold")])
def test_no_other_column_stands_in_for_an_outcome_that_a_replaced_file_lacks(home, frame, outcome):
    app = with_data(frame)
    if outcome == "sold":
        enter(enter(app.number_input, "Cost of one too few", 9.0).number_input, "Cost of one too many", 1.0)
    app = replaced(app, "Your data", "no_target.csv", frame.drop(columns=outcome))
    (message,) = errors(click(app, "Launch"))
    assert f"no_target.csv has no column '{outcome}'" in message
    problem = launched(replaced(app, "Your data", "whole.csv", frame), home).problem
    assert problem.bound_columns(problem.predict[0]) == (outcome,)


def test_a_file_that_gains_its_outcome_or_holds_other_data_is_guessed_anew(home):
    app = replaced(with_data(weekly().drop(columns="benefit")), "Your data", "whole.csv", weekly())
    assert widget(app.multiselect, "Benefits").value == ["benefit"]
    assert widget(replaced(app, "Your data", "sales.csv", sales()).multiselect, "Demands").value == ["sold"]


@pytest.mark.parametrize("wrong", [sales(), weekly()[["week", "customer", "benefit"]], b"PK\x03\x04 broken"])
def test_a_wrong_file_and_then_the_right_one_keeps_picked_columns_and_exclusions(home, wrong):
    app = enter(with_data(weekly()).multiselect, "Benefits", ["spend"])
    app = enter(app.multiselect, "Every other column, except", ["benefit", "visits"])
    app = replaced(replaced(app, "Your data", "wrong.csv", wrong), "Your data", "weekly.csv", weekly())
    study = launched(app, home)
    assert (study.problem.benefits, study.data.inputs) == ("spend", ("tenure",))


def test_an_exclusion_holds_for_another_kind_of_decision_and_needs_no_column(home):
    app = enter(with_data(weekly()).multiselect, "Every other column, except", ["spend", "visits"])
    app = enter(app.selectbox, "What kind of decision is it?", "outreach")
    app = replaced(app, "Your data", "fewer.csv", weekly().drop(columns="spend"))
    assert launched(app, home).data.inputs == ("tenure",)


def test_a_cleared_guess_stays_cleared(home):
    app = enter(with_data(weekly()).number_input, "How many to choose", None)
    app = replaced(app, "Your data", "again.csv", weekly())
    assert widget(app.number_input, "How many to choose").value is None


@pytest.mark.parametrize("typed", ["desk", "Dekss"])
def test_a_misspelt_variable_of_an_own_model_is_asked_about(home, typed):
    app = with_data(
        numbers(100, "season", "ads", "chairs", "tables", typed).rename_axis("week").reset_index()
    )
    app = upload(enter(app.selectbox, "What kind of decision is it?", "custom"), "Model", "shop.lp", WORKSHOP)
    (message,) = errors(click(app, "Launch"))
    assert "Did you mean 'desks'?" in message
