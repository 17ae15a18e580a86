"""What the form asks because no file can show it: what is known ahead, and how a trial was run."""

import numpy as np
import pandas as pd
import pytest

from db.studies import count_studies
from tests.app.pages.driving import click, enter, errors, launched, run, shown, upload, visit, widget

AHEAD = "**These columns change over time. Which are known before you decide?**"
BY_CHANCE = "**Did chance decide who was treated?**"


def report():
    """Simulated: 120 days of sales, and a day to come of which only the promotion is known."""
    rng, days = np.random.default_rng(0), pd.date_range("2024-01-01", periods=121).repeat(2)
    table = pd.DataFrame({"date": days.strftime("%Y-%m-%d"), "product": ["bread", "cake"] * 121})
    table = table.assign(weight=[500, 80] * 121, promotion=rng.integers(2, size=242))
    table = table.assign(orders=rng.poisson(9, 242), sky=rng.choice(["sun", "rain"], 242))
    table["sold"] = rng.poisson(20 + 10 * table["promotion"])
    return table.assign(**{name: table[name].head(240) for name in ("orders", "sky", "sold")})


def with_report(**columns):
    app = upload(visit("new"), "Your data", "report.csv", report().assign(**columns))
    return enter(
        enter(app.number_input, "Cost of one too few", 9.0).number_input, "Cost of one too many", 1.0
    )


def roles(study):
    return study.data.inputs, study.data.past_inputs


def test_a_historys_changing_columns_are_asked_about_with_the_files_answer_chosen(home):
    app = with_report()
    question = widget(app.pills, AHEAD)
    assert (question.options, question.value) == (["promotion", "orders", "sky"], ["promotion"])
    assert roles(launched(app, home)) == (("weight", "promotion"), ("orders",))


def test_the_answer_decides_what_is_known_ahead_and_a_copy_keeps_it(home):
    study = launched(enter(with_report().pills, AHEAD, ["sky"]), home)
    assert roles(study) == (("weight", "sky"), ("promotion", "orders"))
    assert roles(launched(visit("new", copy=1), home)) == roles(study)


def test_choosing_a_column_to_predict_from_does_not_make_it_known_ahead(home):
    app = enter(with_report().selectbox, "Predict from", "inputs")
    app = enter(app.multiselect, "Only these columns", ["orders", "weight"])
    assert roles(launched(app, home)) == (("weight",), ("orders",))


def test_a_column_that_gives_the_target_away_is_left_out_although_it_is_filled_in_ahead(home):
    app = with_report(flour=lambda table: 0.5 * table["sold"].fillna(20))
    assert widget(app.pills, AHEAD).value == ["promotion", "flour"]
    assert roles(launched(app, home)) == (("weight", "promotion"), ("orders",))


def test_saying_that_such_a_column_is_known_ahead_is_questioned_before_the_launch(home):
    app = enter(with_report(flour=lambda table: 0.5 * table["sold"]).pills, AHEAD, ["flour"])
    assert "'flour'" in shown(app.warning[0].value)
    assert widget(app.button, "Launch anyway")


def trial(blocked=False):
    """Simulated: 1,200 people. If `blocked`, the town's were called four times as often as the village's."""
    rng = np.random.default_rng(0)
    site = rng.choice(["town", "village"], 1_200)
    called = rng.random(1_200) < (np.where(site == "town", 0.8, 0.2) if blocked else 0.5)
    table = pd.DataFrame({"id": range(1_200), "name": [f"Person {number}" for number in range(1_200)]})
    table = table.assign(age=rng.integers(20, 80, 1_200), site=site, called=called.astype(int))
    return table.assign(attended=(rng.random(1_200) < 0.3 + 0.2 * called).astype(int))


def with_trial(table):
    return upload(visit("new"), "Your data", "trial.csv", table)


@pytest.mark.parametrize("answer", [True, False])
def test_a_trial_is_not_launched_until_it_is_said_whether_chance_decided(home, answer):
    app = with_trial(trial())
    assert widget(app.radio, BY_CHANCE).value is None
    assert BY_CHANCE.strip("*") in errors(click(app, "Launch"))[0]
    assert count_studies(home) == 0
    study = launched(enter(app.radio, BY_CHANCE, answer), home)
    assert (study.problem.benefits["randomised"], study.data.inputs) == (answer, ("age", "site"))
    assert launched(visit("new", copy=1), home).problem == study.problem


@pytest.mark.parametrize("quick_cells", [200_000, 0])
def test_each_column_that_differs_between_the_arms_is_settled_by_its_answer(home, monkeypatch, quick_cells):
    monkeypatch.setattr("app.forms.review._QUICK_CELLS", quick_cells)
    table = trial(blocked=True)
    table.insert(2, "clicks", np.random.default_rng(1).poisson(1 + 3 * table["called"]))
    app = click(enter(with_trial(table).radio, BY_CHANCE, True), "Launch")
    assert "'clicks', 'site'" in errors(app)[0]
    for column, answer in (("site", "depends_on"), ("clicks", "exclude")):
        (question,) = [one for one in app.radio if f"“{column}” differs" in shown(one.label)]
        app = run(question.set_value(answer))
    study = launched(app, home)
    assert (list(study.problem.benefits["depends_on"]), study.data.inputs) == (["site"], ("age", "site"))
    assert launched(visit("new", copy=1), home).problem == study.problem
