"""Scoring by a trial within a log, in which the same people come back period after period.

The lists are replayed in date order, so that each method keeps to the rest. A person's rows share their outcomes,
so people, and not periods, are the units of the verdict.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from core.arrays import Ints
from core.data.dataset import Dataset
from core.data.groups import MOST_GROUPS
from core.data.parts import Fold
from core.data.resting import check_rest, without
from core.data.roles import logs_treatments
from core.data.short_lists import ShortLists
from core.data.targets.registry import targets_of
from core.data.task import Task
from core.evaluation.comparison import Comparison
from core.evaluation.contenders import Contender, best_on_validation
from core.evaluation.data_summary import DataSummary
from core.evaluation.doubts import Doubts
from core.evaluation.formats import number, percent
from core.evaluation.log_summary import PILOT_SHARE, LogSummary
from core.evaluation.scoring.scoring import Decider, Judgement, Trainer
from core.evaluation.scoring.trial import TrialScores, harm_and_empty_lists
from core.predictors.policy import Fit
from core.problems.batch import Decisions
from core.problems.binding import Parameter
from core.rows.keys import key_codes
from core.rows.options import Split
from core.study.schema import Study

_NO_TRIAL = "This was no trial: chance did not decide who was treated"
_NO_OVERLAP = "the log has too few treated and untreated people who are alike"


@dataclass(frozen=True)
class LoggedScores(TrialScores):
    """Judges a list by its estimated lasting gain over choosing at random."""

    name = "log"
    tracking = "log"

    has_reasons: bool = False  # whether the study says what the treatment depended on
    marks: Mapping[str, Parameter] = field(default_factory=dict)
    person: str = ""

    @classmethod
    def of(cls, study: Study) -> Self | None:
        if not logs_treatments(study.problem):
            return None
        (targets,) = targets_of(study.problem).values()
        has_reasons = any(getattr(targets, key) for key in ("depends_on", "propensity"))
        return cls(targets.by_chance, has_reasons, study.problem.parameters(), ", ".join(study.data.item))

    def check(self, whole: Task, folds: Sequence[Fold], period: str | None) -> None:
        check_rest(whole.instances.known, period or "period")

    def summarise(self, whole: Callable[[], Task]) -> LogSummary:
        return LogSummary.of(whole())

    def for_training(self, task: Task) -> Task:
        return ShortLists.of(task, self.marks).task

    def fit(self, trainer: Trainer, train: Task, validation: Task) -> Fit:
        checked = ShortLists.of(validation, self.marks)
        fit = trainer(self.for_training(train), checked.task)
        return fit if fit.held_out is None else replace(fit, held_out=checked.by_period(fit.held_out))

    def leading_to(self, instance: int) -> Ints:
        return np.arange(instance + 1)

    def judge(self, task: Task, decide: Decider) -> Judgement:
        """Decide period by period, among those in the overlap whom this method's own earlier lists leave free."""
        features, known = task.features, task.instances.known
        rows, unjudged = (
            features.source.log(features.rows),
            ~features.source.assignment.overlap[features.rows],
        )
        people, periods, made = rows.people, rows.periods, []
        rests = known["rest"] if "rest" in known else np.zeros(len(task))
        whole, numbers = task.origin or (task, np.arange(len(task)))
        last_listed = np.full(people.max() + 1, -np.inf)
        for instance, rest in enumerate(rests):
            own, one = slice(*known.offsets[instance : instance + 2]), task.take(np.array([instance]))
            barred = unjudged[own] | (periods[own] - last_listed[people[own]] <= rest)
            open_to = without(one.instances, barred)
            made.append(decide(replace(one, instances=open_to, origin=(whole, numbers[[instance]]))))
            last_listed[people[own][made[-1].values != 0]] = periods[own][0]
        decisions = Decisions.joined(made)
        return Judgement(decisions, task.problem.outcome(decisions, task.truth))

    def groups(self, dataset: Dataset, split: Split, folds: Sequence[Fold]) -> Ints:
        rows = dataset.layout.rows
        if split.group:
            return key_codes([rows], [split.group], fold=True) % MOST_GROUPS
        return np.unique(dataset.source.log(np.arange(len(rows))).people % MOST_GROUPS, return_inverse=True)[
            1
        ]

    @property
    def unit(self) -> str:
        return self.person

    def doubts(
        self, baseline: Contender, compared: Mapping[Contender, Comparison], data: DataSummary
    ) -> Doubts:
        log = data.log
        assert log is not None
        pilot = f"To find out, run a pilot of today's list. {log.pilot_outlook(PILOT_SHARE, data.period)}"
        if not log.can_tell:
            finding = f"{_NO_OVERLAP.capitalize()}, so it cannot show whom a treatment helps."
            findings = [finding] if self.randomised else [f"{_NO_TRIAL}.", finding]
            return Doubts(findings, dict.fromkeys(compared, _NO_OVERLAP), pilot)
        if not (self.randomised or self.has_reasons):
            return replace(super().doubts(baseline, compared, data), next_step=pilot)
        found = harm_and_empty_lists(baseline, compared, data.sequential)
        findings = [*found.findings, *_only_in_overlap(log)]
        if self.randomised:
            return replace(found, findings=findings)
        sound = {one: compared[one] for one in compared if one not in found.reasons}
        caveat = f"{_NO_TRIAL}. {_what_would_undo(log, sound)}".strip()
        return replace(found, findings=[caveat, *findings], caveat=caveat, next_step=found.next_step or pilot)

    @property
    def assumptions(self) -> Sequence[str]:
        return (
            *super().assumptions,
            "Each treatment is credited with what it adds while all the others stay as they were in the log. A whole "
            "new way of choosing changes those too, so its total is an estimate.",
        )


def _only_in_overlap(log: LogSummary) -> list[str]:
    if log.overlap > 0.99:
        return []
    return [
        f"The lists were judged on the {percent(log.overlap, 0)} of the rows where treated and untreated people are "
        "alike. The log says nothing of the others."
    ]


def _what_would_undo(log: LogSummary, compared: Mapping[Contender, Comparison]) -> str:
    """Say how strong a reason that is not in the data must be to undo the proven gain. Empty if there is none."""
    if (winner := best_on_validation(one for one in compared if compared[one].outcome == "better")) is None:
        return ""
    gain, least, _ = compared[winner].gains
    unproven, gone = (_as_rise(log.hidden_reason(one)) for one in (least, gain))
    return (
        f"A reason for treating that is not in the data would have to raise or lower people's odds of it by at least "
        f"{unproven} to put the gain in doubt, and by {gone} to explain it all."
    )


def _as_rise(factor: float) -> str:
    """Write a factor above 1 as the percentage that it adds, rounded down."""
    return f"{int(100 * (factor - 1)):,}%" if factor >= 1.01 else f"{number(100 * (factor - 1), 1)}%"
