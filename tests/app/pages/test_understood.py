"""The New study form says what it understood, marks its guesses, and points out all that blocks the launch."""

import numpy as np
import pandas as pd
import pytest

from app.forms.wording import GUESS, NEEDED
from db.studies import count_studies
from tests.app.pages.driving import click, enter, errors, launched, notes, shown
from tests.app.pages.test_new import sales, weeks_of_15, with_data
from tests.app.pages.test_questions import trial


def sentence(app):
    return next(shown(text.value) for text in app.markdown if "predicted from" in text.value)


def leads(person="lead_id", every="7D"):
    """Simulated: 60 dates, each with 15 people who never come back."""
    rng, weeks = np.random.default_rng(0), pd.date_range("2024-01-01", periods=60, freq=every).repeat(15)
    table = pd.DataFrame({"week": weeks.strftime("%Y-%m-%d"), person: [f"L{n:04}" for n in range(900)]})
    table = table.assign(spend=rng.uniform(1, 99, 900), region=rng.choice(["north", "south", "west"], 900))
    return table.assign(profit=rng.normal(6, 1, 900))


def calls():
    times = pd.date_range("2024-01-01", periods=130 * 24, freq="h").strftime("%Y-%m-%d %H:%M")
    return pd.DataFrame({"time": times, "calls": np.random.default_rng(0).poisson(20, len(times))})


def test_the_sentence_follows_what_is_entered(home):
    app = enter(
        with_data(weeks_of_15().assign(visits=np.arange(450) % 4)).number_input, "How many to choose", 5.0
    )
    assert (
        sentence(app)
        == "Each week, choose 5 of 15 customers by *benefit*, predicted from *spend* and *visits*."
    )
    app = enter(enter(app.multiselect, "Benefits", ["spend"]).number_input, "How many to choose", None)
    assert (
        sentence(app)
        == "Each week, choose … of 15 customers by *spend*, predicted from *benefit* and *visits*."
    )


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (sales(), "Each day, order enough of 2 products to meet *sold*, predicted from the past."),
        (
            leads(every="14D"),
            "Every 2 weeks, choose 2 of 15 leads by *profit*, predicted from *spend* and *region*.",
        ),
        (
            trial(),
            "From each list, contact 3 of 12 people, chosen by how much *called* raises *attended*, "
            "predicted from *age* and *site*.",
        ),
    ],
)
def test_the_sentence_describes_each_kind_of_data(home, table, expected):
    assert sentence(with_data(table)) == expected


@pytest.mark.parametrize("person", ["lead_id", "Customer ID"])
def test_a_dated_list_of_new_people_is_no_history(home, person):
    study = launched(with_data(leads(person)), home)
    assert (study.problem.name, study.problem.benefits, study.data.history) == ("top_k", "profit", None)
    assert (study.data.instance, study.data.item) == (("week",), (person,))
    assert study.data.inputs == ("spend", "region")


def test_a_guessed_number_or_column_is_marked_until_it_is_changed(home):
    app = with_data(weeks_of_15())
    assert notes(app, "How many to choose") == notes(app, "Benefits") == [GUESS]
    app = enter(enter(app.number_input, "How many to choose", 4.0).multiselect, "Benefits", ["spend"])
    assert notes(app, "How many to choose") == notes(app, "Benefits") == []


def test_a_guessed_outcome_names_the_other_candidates(home):
    app = with_data(trial().assign(spend=lambda table: 30 * table["attended"]))
    assert notes(app, "Outcome") == [GUESS, ":primary[**Or is it 'spend'?**]"]
    app = enter(app.selectbox, "Outcome", "spend")
    assert "how much *called* raises *spend*" in sentence(app)
    assert notes(app, "Outcome") == []


def test_all_that_blocks_the_launch_shows_at_once_and_shifts_take_clock_times(home):
    app = enter(with_data(calls()).text_input, "Length of a shift", "30")
    for label in ("Shifts start at", "Served in an hour", "Wage", "Cost of a shortage"):
        assert notes(app, label)[-1] == NEEDED
    assert notes(app, "Length of a shift")[-1] == ":red[Give a number of at most 24, not 30.]"

    app = enter(
        enter(app.text_input, "Length of a shift", "8:30").text_input, "Shifts start at", "07:00, 15:30, 23"
    )
    app = enter(enter(app.number_input, "Wage", 20.0).number_input, "Cost of a shortage", 9.0)
    assert "start at 07:00, 15:30 and 23:00" in sentence(app)
    assert errors(click(app, "Launch")) == ["Served in an hour: this is required."]
    assert count_studies(home) == 0
    problem = launched(enter(app.number_input, "Served in an hour", 6.0), home).problem
    assert (problem.starts, problem.length, problem.serves) == ((7, 15.5, 23), (8.5,), 6)
