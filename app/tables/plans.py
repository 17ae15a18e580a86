"""A plan's record as its page counts, lists and draws it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.evaluation.formats import number
from core.plans.record import Line
from core.plans.track_record import NO_OFFER, TrackRecord, against_baseline, against_holdout

_INTERVALS = 30  # the most points at which the running interval is worked out


def stamps(lines: Sequence[Line]) -> frozenset[object]:
    """They stay the same until an instance is decided again."""
    return frozenset((line.key, line.decided, line.run, line.digest, line.changed) for line in lines)


def usual_holdout(lines: Sequence[Line]) -> float:
    """That of the latest list, or a tenth for the first."""
    return lines[-1].holdout if lines else 0.1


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
        "achieved": "The plan",
        "baseline": NO_OFFER if record.baseline_name == NO_OFFER else "Today's practice",
        "best": "Best in hindsight",
    }
    empty = {"holdout": not frame["holdout"].any(), **frame[["baseline", "best"]].isna().all().to_dict()}
    frame = frame.assign(decided=frame["decided"].dt.strftime("%Y-%m-%d %H:%M"))
    return frame[[key for key in titles if not empty.get(key)]].rename(columns=titles)


def gains(record: TrackRecord, treatment: bool) -> pd.DataFrame:
    """The scored instances, each with its `gain` over the baseline.

    `mean`, `low` and `high` are the gain per decision up to there, with the interval that the record then had.
    """
    frame, sign = record.frame(), 1 if record.maximise else -1
    frame = frame.assign(
        gain=sign * (frame["achieved"] - frame["baseline"]), mean=np.nan, low=np.nan, high=np.nan
    )
    scored = frame.index[frame["achieved"].notna()]
    judge = against_holdout if treatment else against_baseline
    for last in scored[np.linspace(0, len(scored) - 1, min(len(scored), _INTERVALS)).round().astype(int)]:
        then = judge(
            TrackRecord(record.plan, record.lines[: last + 1], record.maximise, record.baseline_name)
        )
        frame.loc[last, "mean"] = then.achieved if treatment else frame["gain"][: last + 1].mean()
        if then.low is not None and then.high is not None:
            frame.loc[last, ["low", "high"]] = [-then.high, -then.low]
    return frame.loc[scored].drop(columns="decided")
