"""A plan's track record as its page counts, lists and draws it."""

from dataclasses import dataclass, replace

import pandas as pd

from core.errors import counted
from core.evaluation.comparison import FEWEST_INSTANCES
from core.evaluation.data_summary import DataSummary
from core.evaluation.formats import number
from core.evaluation.scale import Scale
from core.plans.track_record import NO_OFFER, TrackRecord
from core.study.schema import Study


@dataclass(frozen=True)
class Glance:
    """What a plan has gained, in words that are read in a few seconds."""

    figure: str  # such as "12 less in cost per day"
    against: str  # what it is compared with, and over how many lists
    sureness: str  # how sure that is, to follow `SURENESS`


SURENESS = {
    "better": "Proven gain",
    "worse": "Proven loss",
    "unclear": "Not proven",
    None: "Too early",
}


def scale_in_use(study: Study, summary: DataSummary) -> Scale:
    """Return the units and period for a plan's amounts.

    They are the study's, except that nothing is scaled up to a population: a plan's lists have their real length.
    """
    scale = Scale.of(study, summary)
    return replace(scale, period="list", decisions=1) if study.data.cohort_size else scale


def glance(record: TrackRecord, gain: float | None, scale: Scale, noun: str) -> Glance | None:
    """Return a plan's mean `gain` in three short phrases, or None if it is not known.

    `noun` is what one list is, such as "day". If items sold out, the record's range of possible gains is used instead
    of `gain`.
    """
    sold_out = record.sold_out
    least, most = (sold_out.least_gain, sold_out.most_gain) if sold_out else (gain, gain)
    if least is None or most is None:
        return None
    if least < 0:
        figure = f"{_better_or_worse(least, most, scale)} per {scale.period}"
    else:
        figure = f"{_span(least, most, scale)} {scale.gain_unit}"
    rival = "contacting nobody" if record.effect else f"today's practice, “{record.baseline_name}”"
    against = f"Compared with {rival}, over {counted(record.instances, noun)}."
    if sold_out and least < most:
        against += " It is a range because some items sold out."
    return Glance(figure, against, _sureness(record, scale, noun))


def _sureness(record: TrackRecord, scale: Scale, noun: str) -> str:
    if record.low is None or record.high is None:
        return f"It takes {counted(FEWEST_INSTANCES, noun)} to tell."
    least, most = -record.high, -record.low
    if least == most == 0:
        return "The two have done the same."
    if record.outcome != "better":
        return f"Very likely {_better_or_worse(least, most, scale)}."
    # No plan gains more than all that the baseline falls short of the best.
    if record.best is not None and record.baseline is not None and most > abs(record.best - record.baseline):
        return f"Very likely at least {scale.amount(least)}."
    return f"Very likely {_span(least, most, scale)}."


def _better_or_worse(least: float, most: float, scale: Scale) -> str:
    """Word a range of gains that reaches below zero, with no minus sign to misread."""
    if most < 0:
        return f"{_span(-most, -least, scale)} worse"
    return f"{scale.amount(abs(least))} worse to {scale.amount(most)} better"


def _span(least: float, most: float, scale: Scale) -> str:
    return " to ".join(dict.fromkeys([scale.amount(least), scale.amount(most)]))


def figures(record: TrackRecord) -> dict[str, str]:
    """Return a track record's headline figures as text, by title.

    They are the number of lists that are scored, the mean objective of the plan, the baseline and hindsight where
    known, and how often items sold out.
    """
    means = {
        "The plan": record.achieved,
        record.baseline_name: None if record.follows_baseline else record.baseline,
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
    empty["baseline"] |= record.follows_baseline
    frame = frame.assign(decided=frame["decided"].dt.strftime("%Y-%m-%d %H:%M"))
    return frame[[key for key in titles if not empty.get(key)]].rename(columns=titles)
