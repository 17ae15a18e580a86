"""A plan's track record as its page counts, lists and draws it."""

import pandas as pd

from core.evaluation.formats import number
from core.plans.track_record import NO_OFFER, TrackRecord


def figures(record: TrackRecord) -> dict[str, str]:
    """Return the headline figures by their titles: how many lists are scored, and the means over those."""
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
