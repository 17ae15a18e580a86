"""New rows whose inputs are blank, recoded or in another unit."""

import numpy as np
import pandas as pd
import pytest

from tests.core.studies import HISTORY, ORDERS, decided, prepared, run
from tests.refusals import refused

CALLS = {"template": "top_k", "benefits": "gain", "k": 5}


def people(count=600, seed=0):
    """The gain follows `share` and `area`, and not `noise`. `share` has a few blanks."""
    rng = np.random.default_rng(seed)
    share, area = rng.uniform(0, 100, count), rng.choice(["Zürich", "North East"], count)
    gain = share / 30 + 2 * (area == "Zürich") + rng.normal(0, 0.1, count)
    share[5::50] = np.nan
    return pd.DataFrame({"share": share, "area": area, "noise": rng.normal(size=count), "gain": gain})


def study(table, method="pfl"):
    ready = prepared(CALLS, features=table, data={"cohort_size": 20}, methods=[method])
    return ready, run(ready)


@pytest.fixture(scope="module")
def trained():
    return study(people())


NEW = people(40, seed=1)


@pytest.mark.parametrize(
    ("change", "refusal"),
    [
        ({"share": np.nan}, refused("suspect_value", "'share'", "blank", file="new.csv")),
        ({"area": ""}, refused("suspect_value", "'area'", "blank", file="new.csv")),
        ({"area": ["ZH", "NE"] * 20}, refused("suspect_value", "'area'", "'ne'", "'zh'", file="new.csv")),
        ({"share": NEW["share"] * 100}, refused("suspect_value", "'share'", "unit", file="new.csv")),
        ({"share": NEW["share"] / 100}, refused("suspect_value", "'share'", "unit", file="new.csv")),
    ],
)
def test_an_input_that_the_predictions_rest_on_must_be_there(trained, change, refusal):
    with refusal:
        decided(*trained, NEW.assign(**change))


@pytest.mark.parametrize(
    ("change", "codes"),
    [
        ({"noise": np.nan}, ["blank_input"]),
        ({"noise": NEW["noise"] + 500}, ["out_of_range"]),
        ({"area": "Bern"}, ["unseen_category"]),
        ({"share": NEW["share"].mask(NEW.index == 0, 250)}, ["out_of_range"]),
        ({"noise": NEW["noise"].mask(NEW.index == 0, 99)}, ["out_of_range"]),
        ({"share": NEW["share"].mask(NEW.index < 20)}, []),
    ],
)
def test_a_minor_input_a_new_place_or_some_odd_cells_are_decided_on(trained, change, codes):
    made = decided(*trained, NEW.assign(**change))
    assert made.table["decision"].sum() == 10
    assert [notice.code for notice in made.warnings] == codes


@pytest.mark.parametrize("value", [900, -999])
def test_a_cell_that_would_decide_alone_is_refused_with_its_row(trained, value):
    with refused("suspect_value", f": {value} ", file="new.csv", row=5, column="share"):
        decided(*trained, NEW.assign(share=NEW["share"].mask(NEW.index == 3, value)))


def test_a_long_tail_may_go_further():
    income = np.random.default_rng(0).pareto(1.5, 600)
    table = pd.DataFrame({"income": income, "gain": income + people()["noise"]})
    new = pd.DataFrame({"income": [8 * income.max(), *income[:19]]})
    assert decided(*study(table), new).table["decision"][0] == 1


def test_a_slip_in_tomorrows_weather_is_not_ordered_for():
    heat = np.random.default_rng(0).uniform(10, 30, 201).round(1)
    table = pd.DataFrame({"date": pd.date_range("2024-01-01", periods=201), "product": "ice", "heat": heat})
    table["sold"] = (10 * table["heat"]).mask(table.index == 200)
    ready = prepared(ORDERS, features=table, data=HISTORY)
    output = run(ready)
    assert decided(ready, output, table).table["decision"][0] == pytest.approx(10 * heat[-1], rel=0.1)
    with refused("suspect_value", "215", row=202):
        decided(ready, output, table.assign(heat=[*heat[:-1], 215]))


@pytest.mark.parametrize(
    ("method", "code"), [("pfl", "suspect_value"), ({"name": "rule", "column": "share"}, "no_data")]
)
def test_the_only_input_must_not_be_blank(method, code):
    with refused(code, "'share'", "blank", file="new.csv"):
        decided(*study(people()[["share", "gain"]], method), NEW.assign(share=np.nan))


def test_an_input_that_was_blank_for_as_long_in_the_study_may_be_blank():
    table = people()[["share", "gain"]]
    sparse = table.assign(share=table["share"].mask(table.index % 100 < 50))
    assert len(decided(*study(sparse), NEW.assign(share=np.nan)).table) == 40


def test_a_counter_may_leave_its_range():
    table = pd.DataFrame({"number": np.arange(600), "gain": np.arange(600) + people()["noise"] * 50})
    made = decided(*study(table), pd.DataFrame({"number": np.arange(2000, 2020)}))
    assert made.table["decision"].tolist() == [0] * 15 + [1] * 5


def test_a_category_is_known_whatever_its_accents_and_punctuation(trained):
    respelled = NEW.assign(area=NEW["area"].map({"Zürich": " ZURICH.", "North East": "north-east"}))
    made = decided(*trained, respelled)
    pd.testing.assert_frame_equal(made.table, decided(*trained, NEW).table)
    assert made.warnings == []
