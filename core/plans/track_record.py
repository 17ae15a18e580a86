"""How a plan has done so far: beside today's practice and the best, and beside what its study promised."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.errors import Notice, counted
from core.evaluation.comparison import FEWEST_INSTANCES
from core.evaluation.formats import number
from core.evaluation.interval import Interval, paired_interval
from core.evaluation.results import ROUNDING
from core.plans import follow_up
from core.plans.holdout import FEWEST_PEOPLE, Effect
from core.plans.record import Line
from core.plans.sold_out import SoldOut, gain_bounds

NO_OFFER = "No offer"  # what a treatment is compared with
TOO_FEW = f"It takes {FEWEST_INSTANCES} decisions to say which is better."
COLUMNS = [
    "instance",
    "run",
    "decided",
    "rows",
    "known",
    "holdout",
    "sold_out",
    "achieved",
    "baseline",
    "best",
]


@dataclass(frozen=True)
class TrackRecord:
    plan: str
    lines: Sequence[Line]  # by date, or else in the order of deciding, and `with_sold_out_hidden`
    maximise: bool
    baseline_name: str
    instances: int = 0  # those that are scored
    achieved: float | None = None
    baseline: float | None = None
    best: float | None = None
    # As in the verdict: the plan's regret minus the baseline's, so that below 0 is better.
    outcome: str | None = None
    low: float | None = None
    high: float | None = None
    effect: Effect | None = None  # of a treatment
    sold_out: SoldOut | None = None  # if set, the three means are unknown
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
    """Fill in the figures of a plan whose outcomes would have been the same under any other decision."""
    scored = [line for line in record.lines if line.is_scored]
    record = replace(record, instances=len(scored))
    if uneven := follow_up.uneven_outcomes(scored, follow_up.CHOSEN):
        return _without_figures(record, uneven)
    record = replace(record, warnings=[*record.warnings, *follow_up.missing_items(record.lines)])
    if not scored:
        return record
    gains = np.array([gain_bounds(line, record.maximise) for line in scored])
    paired = ~np.isnan(gains[:, 0])
    if paired.any() and not paired.all():
        message = (
            f"“{record.baseline_name}” made no decision for {counted(int((~paired).sum()), 'instance')}, "
            "so the means and the comparison are over the others."
        )
        record = replace(record, warnings=[*record.warnings, Notice("no_baseline", message)])
    is_dated = scored[0].time is not None
    if sold_out := SoldOut.over(scored):
        return _with_bounds(record, sold_out, gains[paired], is_dated)

    figures = np.array([[one.achieved, one.baseline, one.best] for one in scored], float)
    achieved, baseline, best = figures[paired].T if paired.any() else figures.T
    record = replace(record, achieved=float(achieved.mean()), best=float(best.mean()))
    said = (
        f"Over {counted(len(achieved), 'decision')}, the plan {'achieved' if record.maximise else 'cost'} "
        f"{number(record.achieved)} on average, and the best in hindsight {number(record.best)}."
    )
    if not paired.any():
        return replace(record, sentence=said)
    record = replace(record, baseline=float(baseline.mean()))
    said += f" With “{record.baseline_name}” it would have been {number(record.baseline)}."
    if paired.sum() < FEWEST_INSTANCES:
        return replace(record, sentence=f"{said} {TOO_FEW}")
    found = paired_interval(-gains[None, paired, 0], 1, is_dated, ROUNDING * float(np.abs(best).mean()))
    record = replace(record, outcome=found.outcome, low=found.low, high=found.high)
    regret = float(np.abs(best - baseline).mean())
    return replace(record, sentence=f"{said} {_standing(found, regret)}")


def _with_bounds(record: TrackRecord, sold_out: SoldOut, gains: Floats, is_dated: bool) -> TrackRecord:
    """A verdict only if it holds whatever the unseen demand was. `gains` is (instances, 2): the least and most."""
    said = (
        f"Over {counted(record.instances, 'decision')}, the plan sold out in {sold_out.cases:,} of "
        f"{counted(sold_out.of, 'case')}. More may have been wanted there, so its true cost is not known."
    )
    if not len(gains):
        return replace(record, sold_out=sold_out, sentence=said)
    least, most = gains.mean(axis=0).tolist()
    record = replace(record, sold_out=replace(sold_out, least_gain=least, most_gain=most))
    span = _lead(least) if _lead(least) == _lead(most) else f"between {_lead(least)} and {_lead(most)}"
    said += f" Against “{record.baseline_name}” it was {span} per decision."
    if len(gains) < FEWEST_INSTANCES:
        return replace(record, sentence=f"{said} {TOO_FEW}")
    negligible = ROUNDING * float(np.abs(gains).mean())
    at_worst, at_best = (paired_interval(-own[None], 1, is_dated, negligible) for own in gains.T)
    found = replace(at_worst, low=at_best.low)
    verdict = {
        "better": f"Whatever the demand was, it very likely gains at least {number(-found.high)}.",
        "worse": f"Whatever the demand was, it very likely loses at least {number(found.low)}.",
        "unclear": "Which is better cannot be told yet. If you know the true demand, give that.",
    }
    said += f" {verdict[found.outcome]}"
    return replace(record, outcome=found.outcome, low=found.low, high=found.high, sentence=said)


def _lead(gain: float) -> str:
    return f"{number(abs(gain))} {'worse' if gain < 0 else 'better'}"


def _without_figures(record: TrackRecord, reason: Notice) -> TrackRecord:
    lines = [replace(line, achieved=None, baseline=None, best=None, reach={}) for line in record.lines]
    return replace(record, lines=lines, sentence=reason.message, warnings=[*record.warnings, reason])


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
    if uneven := follow_up.uneven_outcomes(compared, follow_up.TREATED):
        return _without_figures(record, uneven)
    record = replace(record, warnings=[*record.warnings, *follow_up.missing_people(compared)])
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
