"""Judging a plan whose decisions change the outcomes, as a treatment does.

Nobody knows what another list would have achieved. So some of the chosen people are held out by lot, and the plan
achieves the difference between them and the others. Offering nothing achieves 0.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from core.arrays import Floats
from core.errors import Notice, counted
from core.evaluation.formats import number
from core.evaluation.results import Outcomes
from core.plans import follow_up, promise
from core.plans.holdout import FEWEST_PEOPLE, Effect, compare_groups, difference_on
from core.plans.newer_data import RetrainingData
from core.plans.record import Line, Record
from core.plans.sold_out import gain_bounds
from core.plans.track_record import NO_OFFER, TrackRecord
from core.plans.tracking.own_lists import with_recorded_chances
from core.plans.tracking.tracking import Tracking
from core.problems.problem import Problem
from core.problems.template import Template
from core.rows.encoding import Kind


class AgainstHoldout(Tracking):
    superseded_outcomes = (
        "Its outcomes followed from its own decisions, so they stay with it and no longer count."
    )

    def allows_holdout(self, template: Template) -> bool:
        return template.separable

    def score(self, record: Record, template: Template, problem: Problem) -> Record:
        if not record.line.holdout:
            return record
        line = replace(record.line, groups=self.compared(record, record.outcomes[template.predict[0]][:, 0]))
        if (effect := difference_on(line.groups)) is not None:
            achieved = effect * line.groups["offered"]["size"] / self.lists_behind([line])
            line = replace(line, achieved=achieved, baseline=0.0)
        return replace(record, line=line)

    def compared(self, record: Record, outcomes: Floats) -> dict[str, dict[str, Any]]:
        """Summarise one list's `outcomes`, (rows,), for those with an offer and for those held out."""
        return compare_groups(outcomes, record.chances, record.held_out)

    def lists_behind(self, lines: Sequence[Line]) -> float:
        """Return how many lists' offers went into the difference between the two groups of one, on average."""
        return 1.0

    def summarise(self, record: TrackRecord) -> TrackRecord:
        scored = [line for line in record.lines if line.known]
        compared = [
            line for line in scored if line.holdout and any(one["known"] for one in line.groups.values())
        ]
        record = replace(record, instances=len(scored), baseline_name=NO_OFFER, follows_baseline=False)
        if record.lines and not any(line.holdout for line in scored or record.lines):
            said = (
                "To measure the effect, the plan needs people to compare with. When you make the next list, set a "
                "holdout: a share, such as a tenth, who are left out by lot."
            )
            return replace(record, sentence=said, warnings=[*record.warnings, Notice("no_holdout", said)])
        if not scored:
            return record
        if uneven := follow_up.uneven_outcomes(compared, follow_up.TREATED):
            return record.without_figures(uneven)
        record = replace(record, warnings=[*record.warnings, *follow_up.missing_people(compared)])
        if (effect := Effect.of(compared)) is None:
            said = (
                f"It takes {FEWEST_PEOPLE} outcomes of people who were held out, and as many of the others."
            )
            return replace(record, sentence=f"The effect cannot be told yet. {said}")
        offers = float(np.mean([line.groups["offered"]["size"] for line in compared]))
        repeats = self.lists_behind(compared)
        offers /= repeats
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
                f"Over {counted(len(compared), 'list')}, {_effect_in_words(effect, offers, repeats)} "
                + verdict.get(outcome, "It is not yet clear that the offers make a difference.")
            ),
        )

    def gain_bounds(self, record: TrackRecord) -> Floats:
        return np.reshape([gain_bounds(line, maximise=True) for line in record.lines], (-1, 2))

    def mean_gain(self, record: TrackRecord) -> float | None:
        return record.achieved

    def below_promise(
        self, lines: Sequence[Line], test: Outcomes, test_rows: float, maximise: bool
    ) -> Iterator[Notice]:
        return promise.effect_below_promise(lines, test, test_rows)

    def retraining_data(
        self, newer: RetrainingData, read_lists: Callable[[], Sequence[Record]], kinds: Mapping[str, Kind]
    ) -> RetrainingData:
        return with_recorded_chances(newer.study, newer.files, read_lists(), kinds)


def _effect_in_words(effect: Effect, offers: float, repeats: float) -> str:
    way, sign = ("better", 1) if effect.per_person >= 0 else ("worse", -1)
    size, (least, most) = abs(effect.per_person), sorted((sign * effect.low, sign * effect.high))
    return (
        f"the {effect.offered:,} people with an offer did {way} than the {effect.held_out:,} held out by "
        f"{number(size)} each, and very likely by between {number(least)} and {number(most)}. "
        + f"Some were listed again, so that is the work of {number(repeats, 2)} offers each. "
        * (repeats >= 1.05)
        + f"That is {number(size * offers)} per list."
    )
