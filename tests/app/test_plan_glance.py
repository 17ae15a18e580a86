"""A plan's gain in a few words. A track record's interval is of regret, so its signs are the other way round."""

import pandas as pd
import pytest

from app.tables.recorded_list import with_clock_times
from app.tables.track_record import glance
from core.evaluation.scale import Scale
from core.plans.sold_out import SoldOut
from core.plans.track_record import TrackRecord

WEEKLY = Scale("euros", "euros saved", "week", 7)


@pytest.mark.parametrize(
    ("gain", "known", "figure", "sureness"),
    [
        (2, {}, "14 euros saved per week", "It takes 10 days to tell."),
        (2, {"outcome": "better", "low": -3, "high": -1}, "14 euros saved per week", "Very likely 7 to 21."),
        (-2, {"outcome": "worse", "low": 1, "high": 3}, "14 worse per week", "Very likely 7 to 21 worse."),
        (1, {"outcome": "unclear", "low": -3, "high": 1}, "7 euros saved per week", "7 worse to 21 better."),
        (0, {"outcome": "unclear", "low": 0, "high": 0}, "0 euros saved per week", "done the same."),
    ],
)
def test_a_gain_is_worded_without_a_minus_sign(gain, known, figure, sureness):
    said = glance(TrackRecord("bread", [], False, "Last week", **known), gain, WEEKLY, "day")
    assert (said.figure, said.sureness[-len(sureness) :]) == (figure, sureness)


def test_a_plan_that_sold_out_gets_its_bounds_and_no_single_figure():
    sold_out = SoldOut(cases=3, of=9, instances=2, least_gain=-1, most_gain=2)
    said = glance(TrackRecord("bread", [], False, "Last week", sold_out=sold_out), None, WEEKLY, "day")
    assert said.figure == "7 worse to 14 better per week"
    assert "sold out" in said.against


@pytest.mark.parametrize(
    ("stamps", "shown"),
    [
        (["2025-01-01T00:00+01:00", "2025-01-01T00:15+01:00"], ["00:00", "00:15"]),
        (["2025-10-26T02:00+02:00", "2025-10-26T02:00+01:00"], None),  # the clocks go back
        (["bread", "2025-01-01T00:15"], None),
    ],
)
def test_a_days_schedule_is_shown_by_the_time_of_day(stamps, shown):
    assert with_clock_times(pd.DataFrame({"Period": stamps}))["Period"].tolist() == (shown or stamps)
