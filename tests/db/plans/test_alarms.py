"""Drift, and results below the promise. benchmarks/programmes.py measures how often each alarm is right."""

import numpy as np
import pytest

from core.plans.reviewing import track_record
from db.plans.store import open_plan
from tests.core.studies import HISTORY, ORDERS, sales
from tests.db.plans.programmes import CALLS, POOL, codes, decide, give, people, start


def test_a_list_of_older_people_has_drifted(home):
    start(home, CALLS, people(1000), POOL)
    assert codes(decide(home, people(200, seed=1))) == []
    week = people(200, seed=2)
    week["age"] += 12
    (warning,) = decide(home, week).warnings
    assert warning.code == "drift"
    assert (
        f"'age' has drifted. In the latest decision it averages {week['age'].mean():.1f}" in warning.message
    )
    assert codes(give(home, week)) == ["drift"]


@pytest.mark.parametrize(("growth", "expected"), [(1.0, []), (2.5, ["drift"])])
@pytest.mark.slow
def test_a_historys_seasons_are_no_drift_but_a_new_level_is(home, growth, expected):
    sold = sales(500)
    day = sold.index // 3
    sold["sold"] = (sold["sold"] * (1 + 0.4 * np.sin(day / 58)) * np.where(day < 440, 1, growth)).round()
    start(home, ORDERS, sold[day < 400], HISTORY, ["last"])
    assert [code for code in codes(decide(home, sold[day < 460])) if code == "drift"] == expected


def test_results_fall_below_the_promise_when_the_inputs_stop_telling(home):
    start(home, CALLS, people(2000), POOL, split={"fractions": [0.4, 0.1, 0.5]})
    for seed in range(3, 9):
        week = people(seed=seed)
        if seed > 5:
            week["need"] = 10 - week["need"]
        decide(home, week, changes={"k": 5})  # which is what the study had
        assert ("below_promise" in codes(give(home, week))) == (seed > 5)


def test_drift_is_reported_without_the_cap_and_without_blanks(home):
    studied = people(1000)
    studied.loc[0, "age"] = 9000
    start(home, CALLS, studied, POOL)
    week = people(200, seed=2)
    week["age"] = (week["age"] * 10).where(week.index >= 20)
    (message,) = [one.message for one in decide(home, week).warnings if one.code == "drift"]
    assert f"averages {week['age'].mean():.0f}, against {studied['age'].mean():.1f} in the study" in message


def test_a_historys_drift_names_the_users_column(home):
    start(home, ORDERS, sales(), HISTORY, ["last"])
    grown = sales(140)
    grown.loc[360:, "sold"] *= 20
    (message,) = [one.message for one in decide(home, grown).warnings if one.code == "drift"]
    assert message.startswith("The recent level of 'sold' has drifted")
    assert f"averages {grown['sold'].tail(21).mean():.0f}, against" in message


def test_a_drift_from_one_mistyped_sale_names_its_row_until_it_is_corrected(home):
    start(home, ORDERS, sales(400), HISTORY, ["last"])
    typed = sales(405)
    typed.loc[1210, "sold"] = 9999
    (warning,) = [one for one in decide(home, typed).warnings if one.code == "drift"]
    assert (warning.file, warning.row, warning.column) == ("week.csv", 1212, "sold")
    assert "9,999 for" in warning.message
    assert warning.message in [one.message for one in track_record(open_plan(home, "plan")).warnings]
    assert "drift" not in codes(decide(home, sales(405)))
