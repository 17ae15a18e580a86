"""Judging a plan whose outcomes would have been the same under any other decision, as with demand or prices.

The baseline's decision and the best in hindsight can then be scored on the same outcomes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.errors import Notice, counted
from core.evaluation.comparison import FEWEST_INSTANCES
from core.evaluation.formats import number
from core.evaluation.interval import Interval, paired_interval
from core.evaluation.results import ROUNDING, Outcomes
from core.plans import follow_up, promise
from core.plans.hindsight import scored_in_hindsight
from core.plans.record import Line, Record
from core.plans.sold_out import SoldOut, gain_bounds
from core.plans.track_record import TrackRecord
from core.plans.tracking.tracking import Tracking
from core.problems.problem import Problem
from core.problems.template import Template

TOO_FEW = f"It takes {FEWEST_INSTANCES} decisions to say which is better."


class AgainstBaseline(Tracking):
    superseded_outcomes = "Its outcomes now score these decisions, though they come after the event."

    def inherit_outcomes(self, record: Record, superseded: Record) -> Record:
        rows = pd.Index(superseded.keys).get_indexer(pd.Index(record.keys))
        outcomes = dict(record.outcomes)
        for name, values in superseded.outcomes.items():
            is_given = (rows[:, None] >= 0) & ~np.isnan(values[rows])
            outcomes[name] = np.where(is_given, values[rows], outcomes.get(name, np.nan))
        returned = np.where(rows >= 0, superseded.returns[rows], record.returns)
        return replace(record, outcomes=outcomes, returned=returned if returned.any() else None)

    def score(self, record: Record, template: Template, problem: Problem) -> Record:
        return scored_in_hindsight(record, template, problem)

    def summarise(self, record: TrackRecord) -> TrackRecord:
        scored = [line for line in record.lines if line.is_scored]
        record = replace(record, instances=len(scored))
        if uneven := follow_up.uneven_outcomes(scored, follow_up.CHOSEN):
            return record.without_figures(uneven)
        record = replace(record, warnings=[*record.warnings, *follow_up.missing_items(record.lines)])
        if not scored:
            return _following_baseline(record, record.sentence) if record.follows_baseline else record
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
            if record.follows_baseline:
                return _following_baseline(replace(record, sold_out=sold_out), _how_often(record, sold_out))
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
        if record.follows_baseline:
            return _following_baseline(record, said)
        said += f" With “{record.baseline_name}” it would have been {number(record.baseline)}."
        if paired.sum() < FEWEST_INSTANCES:
            return replace(record, sentence=f"{said} {TOO_FEW}")
        found = paired_interval(-gains[None, paired, 0], 1, is_dated, ROUNDING * float(np.abs(best).mean()))
        record = replace(record, outcome=found.outcome, low=found.low, high=found.high)
        regret = float(np.abs(best - baseline).mean())
        return replace(record, sentence=f"{said} {_standing(found, regret)}")

    def gain_bounds(self, record: TrackRecord) -> Floats:
        return np.reshape([gain_bounds(line, record.maximise) for line in record.lines], (-1, 2))

    def mean_gain(self, record: TrackRecord) -> float | None:
        gains = self.gain_bounds(record)[:, 0]
        return None if record.sold_out or np.isnan(gains).all() else float(np.nanmean(gains))

    def below_promise(
        self, lines: Sequence[Line], test: Outcomes, test_rows: float, maximise: bool
    ) -> Iterator[Notice]:
        return promise.regret_above_promise(lines, test, test_rows, 1 if maximise else -1)


def _following_baseline(record: TrackRecord, said: str) -> TrackRecord:
    """Return the track record with a sentence that the plan is the baseline and so has no gain, followed by `said`."""
    follows = f"The plan follows today's practice, “{record.baseline_name}”, so there is no gain to measure."
    return replace(record, sentence=f"{follows} {said}")


def _how_often(record: TrackRecord, sold_out: SoldOut) -> str:
    return (
        f"Over {counted(record.instances, 'decision')}, the plan sold out in {sold_out.cases:,} of "
        f"{counted(sold_out.of, 'case')}. More may have been wanted there, so its true cost is not known."
    )


def _with_bounds(record: TrackRecord, sold_out: SoldOut, gains: Floats, is_dated: bool) -> TrackRecord:
    """Return the track record of a plan that sold out, with a verdict only if it holds whatever the unseen demand was.

    `gains` is (instances, 2): the least and the most that each list can have gained over the baseline.
    """
    said = _how_often(record, sold_out)
    if not len(gains):
        return replace(record, sold_out=sold_out, sentence=said)
    least, most = gains.mean(axis=0).tolist()
    record = replace(record, sold_out=replace(sold_out, least_gain=least, most_gain=most))
    span = lead_between(least, most)
    said += f" Against “{record.baseline_name}” it was {span} per decision, whatever the unseen demand was."
    if len(gains) < FEWEST_INSTANCES:
        return replace(record, sentence=f"{said} {TOO_FEW}")
    negligible = ROUNDING * float(np.abs(gains).mean())
    at_worst, at_best = (paired_interval(-own[None], 1, is_dated, negligible) for own in gains.T)
    found = replace(at_worst, low=at_best.low)
    verdict = {
        "better": f"Allowing for chance too, it very likely gains at least {number(-found.high)}.",
        "worse": f"Allowing for chance too, it very likely loses at least {number(found.low)}.",
        "unclear": f"{why_unclear(least, most)} If you know the true demand, give that.",
    }
    said += f" {verdict[found.outcome]}"
    return replace(record, outcome=found.outcome, low=found.low, high=found.high, sentence=said)


def why_unclear(least: float, most: float) -> str:
    """Say why bounds on the gain give no verdict, even where both are on one side of 0."""
    if least > 0 or most < 0:
        return f"But chance could still explain that {'lead' if least > 0 else 'loss'}."
    return "So which is better cannot be told yet."


def lead_between(least: float, most: float) -> str:
    """Word the bounds on a gain, such as "between 2 worse and 5 better"."""
    return _lead(least) if _lead(least) == _lead(most) else f"between {_lead(least)} and {_lead(most)}"


def _lead(gain: float) -> str:
    return f"{number(abs(gain))} {'worse' if gain < 0 else 'better'}"


def _standing(found: Interval, baseline_regret: float) -> str:
    """Word how far the plan is ahead of the baseline or behind it.

    A gain above the baseline's whole regret is not quoted: see `Comparison.gains`.
    """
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
