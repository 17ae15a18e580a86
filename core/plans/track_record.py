"""How a plan has done so far: beside today's practice and the best, and beside what its study promised."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.errors import Notice, counted, listing
from core.evaluation.comparison import FEWEST_INSTANCES
from core.evaluation.formats import number, percent
from core.evaluation.interval import Interval, paired_interval
from core.evaluation.results import ROUNDING
from core.plans.holdout import FEWEST_PEOPLE, Effect
from core.plans.record import Line
from core.plans.scoring import LEAST_KNOWN

NO_OFFER = "No offer"  # what a treatment is compared with
UNEVEN_ERRORS = 3.0  # standard errors by which the two groups' shares of known outcomes may differ
COLUMNS = ["instance", "run", "decided", "rows", "known", "holdout", "achieved", "baseline", "best"]


@dataclass(frozen=True)
class TrackRecord:
    plan: str
    lines: Sequence[Line]  # by date, or else in the order of deciding
    maximise: bool
    baseline_name: str
    instances: int = 0  # those whose truth is known, which the means are over
    achieved: float | None = None
    baseline: float | None = None
    best: float | None = None
    # As in the verdict: the plan's regret minus the baseline's, so that below 0 is better.
    outcome: str | None = None
    low: float | None = None
    high: float | None = None
    effect: Effect | None = None  # of a treatment
    sentence: str = "No outcome is known yet."
    warnings: Sequence[Notice] = ()

    def frame(self) -> pd.DataFrame:
        """A row per recorded instance: `COLUMNS`. An unknown figure is NaN."""
        frame = pd.DataFrame(
            [[getattr(line, key) for key in COLUMNS] for line in self.lines], columns=COLUMNS
        )
        frame = frame.astype(dict.fromkeys(COLUMNS[-3:], float))
        return frame.assign(decided=pd.to_datetime(frame["decided"], utc=True))

    def to_dict(self) -> dict[str, Any]:
        summary = asdict(replace(self, lines=()))
        del summary["lines"]
        return summary | {"record": [{key: getattr(line, key) for key in COLUMNS} for line in self.lines]}


def against_baseline(record: TrackRecord) -> TrackRecord:
    """Fill in the figures of a plan whose outcomes do not depend on its decisions."""
    scored = [line for line in record.lines if line.achieved is not None]
    record = replace(record, instances=len(scored), warnings=[*record.warnings, *_incomplete(record.lines)])
    if not scored:
        return record
    achieved, baseline, best = np.array([[one.achieved, one.baseline, one.best] for one in scored], float).T
    record = replace(record, achieved=float(achieved.mean()), best=float(best.mean()))
    said = (
        f"Over {counted(len(scored), 'decision')}, the plan {'achieved' if record.maximise else 'cost'} "
        f"{number(record.achieved)} on average, and the best in hindsight {number(record.best)}."
    )
    if not (paired := ~np.isnan(baseline)).any():
        return replace(record, sentence=said)
    if not paired.all():
        message = (
            f"“{record.baseline_name}” made no decision for {counted(int((~paired).sum()), 'instance')}, "
            "so its mean and the comparison are over the others."
        )
        record = replace(record, warnings=[*record.warnings, Notice("no_baseline", message)])
    record = replace(record, baseline=float(baseline[paired].mean()))
    said += f" With “{record.baseline_name}” it would have been {number(record.baseline)}."
    if paired.sum() < FEWEST_INSTANCES:
        return replace(
            record, sentence=f"{said} It takes {FEWEST_INSTANCES} decisions to say which is better."
        )
    differences: Floats = (1 if record.maximise else -1) * (baseline - achieved)[paired]
    is_dated = scored[0].time is not None
    found = paired_interval(differences[None], 1, is_dated, ROUNDING * float(np.abs(best).mean()))
    record = replace(record, outcome=found.outcome, low=found.low, high=found.high)
    regret = float(np.abs(best - baseline)[paired].mean())
    return replace(record, sentence=f"{said} {_standing(found, regret)}")


def against_holdout(record: TrackRecord) -> TrackRecord:
    """Fill in the figures of a treatment. What it achieved is its effect, so offering nothing achieves 0."""
    scored = [line for line in record.lines if line.known]
    compared = [line for line in scored if line.holdout and any(one["known"] for one in line.groups.values())]
    record = replace(record, instances=len(scored), baseline_name=NO_OFFER)
    if record.lines and not any(line.holdout for line in scored or record.lines):
        said = (
            "The effect cannot be told without a holdout: nobody knows what would have happened to the same "
            "people with no offer. Hold out a random share of the next lists, such as 0.1."
        )
        return replace(record, sentence=said, warnings=[*record.warnings, Notice("no_holdout", said)])
    if not scored:
        return record
    record = replace(record, warnings=[*record.warnings, *_uneven_outcomes(compared)])
    if (effect := Effect.of(compared)) is None:
        said = f"It takes {FEWEST_PEOPLE} outcomes of people who were held out, and as many of the others."
        return replace(record, sentence=f"The effect cannot be told yet. {said}")
    offers = float(np.mean([line.groups["offered"]["size"] for line in compared]))
    outcome = "better" if effect.low > 0 else "worse" if effect.high < 0 else "unclear"
    verdict = {"better": "The offers work.", "worse": "The offers do harm."}
    return replace(
        record,
        achieved=effect.per_person * offers,
        baseline=0.0,
        outcome=outcome,
        low=-effect.high * offers,
        high=-effect.low * offers,
        effect=effect,
        sentence=(
            f"Over {counted(len(compared), 'list')}, {_effect_in_words(effect, offers)} "
            + verdict.get(outcome, "It is not yet clear that the offers make a difference.")
        ),
    )


def _effect_in_words(effect: Effect, offers: float) -> str:
    way, sign = ("better", 1) if effect.per_person >= 0 else ("worse", -1)
    size, (least, most) = abs(effect.per_person), sorted((sign * effect.low, sign * effect.high))
    return (
        f"the {effect.offered:,} people with an offer did {way} than the {effect.held_out:,} held out by "
        f"{number(size)} each, and very likely by between {number(least)} and {number(most)}. "
        f"That is {number(size * offers)} per list."
    )


def _standing(found: Interval, baseline_regret: float) -> str:
    """As in the verdict, a gain above the baseline's whole regret is not quoted: see `Comparison.gains`."""
    low, high, is_possible = found.low, found.high, -found.low <= baseline_regret
    if found.outcome == "better":
        lead = f"between {number(-high)} and {number(-low)}" if is_possible else f"at least {number(-high)}"
        return f"The plan is ahead, very likely by {lead} per decision."
    if found.outcome == "worse":
        return f"The plan is behind, very likely by between {number(low)} and {number(high)} per decision."
    if low == high:
        return "The two have done the same."
    ahead = f"{number(-low)} ahead" if is_possible else "well ahead"
    return f"The difference is unclear: the plan may be {ahead} or {number(high)} behind per decision."


def _incomplete(lines: Sequence[Line]) -> Iterator[Notice]:
    partial = [line for line in lines if 0 < line.known < line.rows]
    if waiting := [line.instance for line in partial if line.achieved is None]:
        yield Notice(
            "outcomes_missing",
            f"Too few outcomes are known to score {listing(waiting, 3)}. The comparison needs one for every item, "
            f"chosen or not. For a list or for orders, {percent(LEAST_KNOWN, 0)} of them will do. "
            "They may come in several files.",
        )
    if scored := [line for line in partial if line.achieved is not None]:
        yield Notice(
            "outcomes_missing",
            f"No outcome is known for {counted(sum(line.rows - line.known for line in scored), 'item')} of "
            f"{listing((line.instance for line in scored), 3)}. They count for nobody: not for the plan, "
            "the baseline or the best.",
        )


def _uneven_outcomes(lines: Sequence[Line]) -> Iterator[Notice]:
    """If one group is followed up less than the other, those who are missing can make the difference."""
    known, sizes = (
        np.array([sum(line.groups[group][key] for line in lines) for group in ("offered", "held_out")])
        for key in ("known", "size")
    )
    if not sizes.all() or (known == sizes).all():
        return
    shares, overall = known / sizes, known.sum() / sizes.sum()
    uneven = np.ptp(shares) > UNEVEN_ERRORS * math.sqrt(overall * (1 - overall) * (1 / sizes).sum())
    said = (
        f"Outcomes are known for {percent(shares[0], 0)} of the people with an offer, and for "
        f"{percent(shares[1], 0)} of those held out."
    )
    if uneven:
        yield Notice(
            "outcomes_uneven", f"{said} The effect cannot be trusted until both are followed up alike."
        )
    else:
        yield Notice("outcomes_missing", f"{said} The effect is estimated from these.")
