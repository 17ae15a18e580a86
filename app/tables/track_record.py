"""A plan's track record as its page counts, lists and draws it."""

import numpy as np
import pandas as pd

from core.evaluation.formats import number
from core.plans.sold_out import gain_bounds
from core.plans.track_record import NO_OFFER, TrackRecord, against_baseline, against_holdout

_INTERVALS = 30  # the most points at which the running interval is worked out


def figures(record: TrackRecord) -> dict[str, str]:
    """The means over the decisions that are scored."""
    means = {
        "The plan": record.achieved,
        record.baseline_name: record.baseline,
        "Best in hindsight": record.best,
    }
    known = {
        title: number(mean, 4, trailing_zeros=False) for title, mean in means.items() if mean is not None
    }
    if record.sold_out:
        known["Sold out"] = f"{record.sold_out.cases:,} of {record.sold_out.of:,}"
    return {"Scored": f"{record.instances:,} of {len(record.lines):,}", **known}


def record_table(record: TrackRecord) -> pd.DataFrame:
    frame = record.frame()
    titles = {
        "instance": "Decision",
        "run": "Run",
        "decided": "Recorded (UTC)",
        "rows": "Rows",
        "known": "Outcomes known",
        "holdout": "Share held out",
        "sold_out": "Items sold out",
        "achieved": "The plan",
        "baseline": NO_OFFER if record.baseline_name == NO_OFFER else "Today's practice",
        "best": "Best in hindsight",
    }
    empty = (~frame[["holdout", "sold_out"]].any()).to_dict() | frame[
        ["baseline", "best"]
    ].isna().all().to_dict()
    frame = frame.assign(decided=frame["decided"].dt.strftime("%Y-%m-%d %H:%M"))
    return frame[[key for key in titles if not empty.get(key)]].rename(columns=titles)


def gains(record: TrackRecord, treatment: bool) -> pd.DataFrame:
    """The scored instances, each with its `gain` over the baseline, or else the `least` and `most` that it was.

    `mean`, `low` and `high` are the gain per decision up to there, with the interval that the record then had.
    """
    least, most = np.reshape(
        [gain_bounds(line, record.maximise or treatment) for line in record.lines], (-1, 2)
    ).T
    gain = np.where(np.isclose(least, most), least, np.nan)
    frame = record.frame().assign(gain=gain, least=least, most=most, mean=np.nan, low=np.nan, high=np.nan)
    scored = frame.index[[line.is_scored for line in record.lines]]
    judge = against_holdout if treatment else against_baseline
    for last in scored[np.linspace(0, len(scored) - 1, min(len(scored), _INTERVALS)).round().astype(int)]:
        then = judge(
            TrackRecord(record.plan, record.lines[: last + 1], record.maximise, record.baseline_name)
        )
        if not then.sold_out:
            frame.loc[last, "mean"] = then.achieved if treatment else frame["gain"][: last + 1].mean()
        if then.low is not None and then.high is not None:
            frame.loc[last, ["low", "high"]] = [-then.high, -then.low]
    return frame.loc[scored].drop(columns="decided")
