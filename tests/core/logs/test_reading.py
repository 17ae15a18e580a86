"""From a programme's own log to inputs, targets and parts."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.logs.worlds import Dropout, Fleeting, Minutes, Relapse
from core.errors import Key
from tests.core.logs.logs import LOG, TRIAL, by_week, log, problem, study
from tests.core.studies import decided, prepared, run
from tests.refusals import refused


def per_row(ready, frame):
    """Look up a table of weeks by people for each of a study's rows."""
    rows = ready.dataset.layout.rows
    return (
        frame.stack()
        .reindex(zip(rows.dates("week"), rows.numbers("person").astype(int), strict=True))
        .to_numpy()
    )


def all_rows(ready):
    return ready.dataset.source.log(np.arange(len(ready.dataset.layout.rows)))


@pytest.mark.parametrize("missing", ["zero", "skip"])
def test_the_outcome_is_the_sum_of_the_next_periods_though_people_miss_some(missing):
    table = log(Dropout)
    ready, outcomes = study(table, data={"history": {"missing": missing}}, lasts=3), by_week(table, "outcome")
    wanted = sum(outcomes.shift(-step).fillna(0 if missing == "zero" else outcomes) for step in (1, 2, 3))
    rows = all_rows(ready)
    np.testing.assert_allclose(rows.log.sums_ahead[rows.entries], per_row(ready, wanted))
    assert ready.warnings == []


@pytest.mark.parametrize(
    ("shift", "better", "missing"), [(0, "higher", "zero"), (1, "higher", "skip"), (0, "lower", "skip")]
)
def test_an_absent_outcome_is_0_only_if_that_is_the_worst(shift, better, missing):
    ready = study(log(Dropout).assign(outcome=lambda rows: rows["outcome"] + shift), better=better)
    assert ready.study.data.history.missing == missing
    assert [one.code for one in ready.warnings] == ["short_history", "absent_outcomes"]


def test_the_inputs_are_each_persons_own_past():
    table = log(Dropout)
    ready, outcomes, calls = study(table), by_week(table, "outcome"), by_week(table, "called")
    inputs = {one.name: one.values for one in ready.dataset.inputs}
    wanted = {
        "outcome (now)": outcomes,
        "outcome (lag 1)": outcomes.shift(1).fillna(outcomes),
        "outcome (mean of 4)": outcomes.shift(1).rolling(4, min_periods=1).mean().fillna(outcomes),
        "called (count of 13)": calls.shift(1).rolling(13, min_periods=0).sum(),
    }
    for name, frame in wanted.items():
        np.testing.assert_allclose(inputs[name], per_row(ready, frame), err_msg=name)


def test_nothing_later_changes_an_input():
    table, other = log(), log()
    last = study(table).dataset.layout.rows.dates("week").max()
    other.loc[other["week"] > last, "outcome"] = 1 - other["outcome"]
    other.loc[other["week"] == last, "called"] = np.roll(other.loc[other["week"] == last, "called"], 1)
    for one, same in zip(study(table).dataset.inputs, study(other).dataset.inputs, strict=True):
        np.testing.assert_array_equal(one.values, same.values, err_msg=one.name)


def test_the_scores_are_the_true_lasting_effect_on_average():
    world, table = Relapse(4_000, 0), log(people=4_000, calls=2_000, weeks=12)
    ready, chances = study(table, lasts=3), world.chances()
    kept = (chances[:, 1] - chances[:, 0]).mean(axis=0)  # half are called in each later week
    rows = ready.dataset.layout.rows
    who, state = rows.numbers("person").astype(int), rows.numbers("outcome").astype(int)
    true = (chances[1] - chances[0])[state, who] * (1 + kept + kept**2)[who]
    assert np.polyfit(true, ready.targets[:, 0], 1) == pytest.approx([1, 0], abs=0.06)


@pytest.mark.parametrize(("weeks", "lasts"), [(9, 1), (16, 3), (45, 6)])
def test_an_effect_is_counted_for_six_periods_or_a_fifth_of_the_log(weeks, lasts):
    assert study(log(weeks=weeks)).study.problem.benefits["lasts"] == lasts


@pytest.mark.parametrize("split", [{}, {"kind": "ordered"}, {"folds": 2}, {"group": "site"}])
@pytest.mark.parametrize("lasts", [1, 4])
def test_no_learned_target_reaches_past_the_tests_first_period(split, lasts):
    ready = prepared(problem(lasts=lasts), features=log(weeks=24), data=LOG, split=split)
    periods = all_rows(ready).periods
    for fold in ready.folds:
        assert periods[fold.train.rows].max() < periods[fold.validation.rows].min()
        assert periods[fold.validation.rows].max() + lasts == periods[fold.test.rows].min()
    assert len(ready.folds[-1].whole) == 24 - lasts


def test_the_shortest_log_that_is_taken_can_be_run():
    assert run(study(log(weeks=8), lasts=3)).results[0].metrics["gain"] is not None


def test_names_and_phone_numbers_are_neither_inputs_nor_in_a_trained_run():
    table = log().assign(
        mother_name=lambda rows: "Asha " + (rows["person"] // 3 * 2 + rows["person"] % 3 // 2).astype(str),
        contact=lambda rows: 9_100_000_000 + rows["person"],
    )
    ready = study(table)
    assert ready.study.data.inputs == ("a", "b", "noise", "site")
    assert {one.name for one in ready.dataset.inputs if one.levels} == {"site"}


def test_a_column_that_follows_the_treatment_enters_by_its_past_alone():
    ready = study(log().assign(minutes=lambda rows: 7 * rows["called"]))
    assert (ready.study.data.past_inputs, "minutes" in ready.study.data.inputs) == (("minutes",), False)


def late(table, days):
    return table.assign(week=table["week"] + pd.to_timedelta(1 * days, "D"))


def test_a_week_with_no_rows_is_named_and_is_no_sign_that_people_left():
    table = log()[log()["week"] != "2024-04-01"]
    ready = study(table)
    for warnings in (ready.warnings, decided(ready, run(ready), table).warnings):
        (said,) = (one.message for one in warnings if one.code == "absent_outcomes")
        assert "2024-04-01" in said


@pytest.mark.parametrize(("options", "is_said"), [({}, True), ({"lasts": 3}, False)])
def test_a_short_log_says_that_it_counts_less_of_the_effect(options, is_said):
    assert any("for 3 weeks" in one.message for one in study(**options).warnings) == is_said


def listed(table, **options):
    ready = study(table, **options)
    return set(decided(ready, run(ready), table).table.query("decision > 0")["item"])


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: rows.sample(frac=1, random_state=0),
        lambda rows: rows.assign(called=rows["called"].map({1: "Yes", 0: "no"})),
        lambda rows: rows.assign(called=rows["called"].map({1: "x"})),
        lambda rows: rows.assign(called=rows["called"].map({1: 1})),
        lambda rows: rows.assign(called=rows["called"].map({1: "call", 0: "none"})),
        lambda rows: rows.assign(called=rows["called"].fillna(0)),
        lambda rows: rows.assign(week=rows["week"].dt.strftime("%d.%m.%Y")),
        lambda rows: late(rows, rows["week"] == "2024-02-05"),
        lambda rows: late(rows, -1 * (rows["week"] == "2024-04-15")),
        lambda rows: late(rows, rows["person"] % 5),
    ],
)
def test_a_log_as_people_keep_it_gives_the_same_list(change):
    assert listed(change(log())) == listed(log())


def test_an_outcome_to_avoid_gives_the_same_list_as_its_opposite():
    table = log()
    assert listed(table.assign(outcome=1 - table["outcome"]), better="lower", methods=["whittle"]) == listed(
        table, methods=["whittle"]
    )


def with_cell(table, row, column, value):
    table.loc[row, column] = value
    return table


@pytest.mark.parametrize(
    ("table", "options", "refusal"),
    [
        (
            lambda: pd.concat([log(), log().iloc[[5]]]),
            {},
            refused("repeated_key", "rows 7 and 4802", "each person"),
        ),
        (lambda: log(Minutes), {"methods": ["whittle"]}, refused("not_applicable", "0 or 1")),
        (
            lambda: log(weeks=13),
            {"lasts": 6},
            refused("too_little_data", "13 weeks", "14", keys=[Key("lasts", 6)]),
        ),
        (lambda: log().assign(called=0), {}, refused("too_little_data", "nobody", column="called")),
        (lambda: log().assign(called=np.nan), {}, refused("too_little_data", "nobody", column="called")),
        (log, {"rest": 10}, refused("conflicting_options", "330", "300", "to 9", keys=[Key("rest", 10)])),
        (lambda: with_cell(log(), 9, "called", np.nan), {}, refused("blank_value", row=11, column="called")),
        (lambda: with_cell(log(), 9, "called", 2), {}, refused("bad_value", row=11, column="called")),
        (
            lambda: with_cell(
                log().assign(called=log()["called"].map({1: "yes", 0: "no"})), 9, "called", "busy"
            ),
            {},
            refused("bad_value", row=11, column="called"),
        ),
        (
            lambda: late(log(), log()["week"].dt.day_of_year - 1 + (log()["week"] == "2024-02-05")),
            {},
            refused("missing_option", "14 days apart", keys=["period"]),
        ),
        (log, {"data": {"history": {"repeats": "sum"}}}, refused("not_applicable", keys=["repeats"])),
        (log, {"data": {"history": None}, "lasts": 2}, refused("missing_option", keys=["lasts", "history"])),
        (
            lambda: log().dropna(),
            {"data": {"history": None}, "rest": 1},
            refused("not_applicable", keys=["rest"]),
        ),
        (log, {"methods": ["last"]}, refused("not_applicable", "least_engaged")),
        (
            log,
            {"given": {"template": "knapsack", "values": TRIAL, "weights": 1, "capacity": 5}},
            refused("not_applicable", "knapsack"),
        ),
    ],
)
def test_a_faulty_study_is_refused(table, options, refusal):
    with refusal:
        study(table(), **options)


@pytest.mark.parametrize(
    ("change", "refusal"),
    [
        (lambda rows: rows.dropna(), refused("missing_rows", "2024-04-08", "left blank")),
        (lambda rows: rows.tail(600), refused("too_little_data", "1 week before", keys=[Key("rest", 2)])),
        (
            lambda rows: with_cell(rows, 4_700, "outcome", 11),
            refused("bad_value", row=4_702, column="outcome"),
        ),
        (lambda rows: with_cell(rows, 4_400, "called", np.nan), refused("blank_value", row=4_402)),
        (
            lambda rows: with_cell(rows, rows.index[-300:], "outcome", np.nan),
            refused("blank_value", "everyone"),
        ),
        (lambda rows: rows.drop(columns="called"), refused("missing_column", "called")),
    ],
)
def test_a_faulty_file_to_decide_from_is_refused(change, refusal):
    ready = study(log(Fleeting), rest=2)
    with refusal:
        decided(ready, run(ready), change(log(Fleeting)))
