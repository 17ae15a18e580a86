"""Gathers the results of one setting by method, so that the methods can be compared."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.evaluation.formats import named
from core.evaluation.penalties import Penalty
from core.evaluation.results import Outcomes
from core.methods.names import method_names
from core.study.schema import Study

_STATES = {"failed": "failed", "cancelled": "was cancelled"}


@dataclass(frozen=True)
class Entry:
    """One run's result with one number of scenarios. For a run that is not done, `outcomes` is None."""

    run: int
    label: str
    seed: int
    setting: Mapping[str, float]
    scenarios: int | None
    status: str
    validation_regret: float | None
    outcomes: Outcomes | None


@dataclass(frozen=True)
class Choice:
    """The run that stands for a method: its best seed on validation."""

    label: str
    scenarios: int | None
    run: int


@dataclass(frozen=True, eq=False)
class Contender:
    """One side of a comparison: a method's results with one number of scenarios, over all its seeds."""

    label: str
    name: str  # for readers
    scenarios: int | None
    entries: Sequence[Entry]  # by seed
    unfinished: str | None  # says which run failed, was cancelled or is still going

    @property
    def outcomes(self) -> list[Outcomes]:
        return [entry.outcomes for entry in self.entries if entry.outcomes is not None]

    @property
    def regret(self) -> Floats:
        """(seeds, instances) The method's regret on each test instance."""
        return np.array([outcomes.regret for outcomes in self.outcomes])

    @property
    def penalty(self) -> Penalty:
        corrected = np.array([outcomes.corrected for outcomes in self.outcomes])
        return Penalty.of(self.regret, corrected, [outcomes.earlier for outcomes in self.outcomes])

    @property
    def validation_regret(self) -> float:
        return float(np.mean([_on_validation(entry) for entry in self.entries] or [np.inf]))

    @property
    def best_entry(self) -> Entry:
        """The entry of the seed that did best on validation."""
        return min(self.entries, key=_on_validation)

    @property
    def choice(self) -> Choice:
        return Choice(self.label, self.scenarios, self.best_entry.run)

    @property
    def quoted(self) -> str:
        """The method's name in quotation marks, for use in a sentence."""
        return named(self.name, self.scenarios)


def contenders(
    study: Study,
    entries: Sequence[Entry],
    setting: Mapping[str, float],
    titles: Mapping[str, str] | None = None,
) -> tuple[Contender, list[Contender]]:
    """Return one setting's results as the baseline, and a rival for each other method and number of scenarios.

    A baseline with several numbers of scenarios enters with the one that did best on validation.
    """
    runs: dict[str, list[Entry]] = {method.label: [] for method in study.methods}
    for entry in sorted(entries, key=lambda entry: entry.seed):
        if entry.setting == setting:
            runs[entry.label].append(entry)
    names = method_names(study.methods, titles=titles)
    first, *others = (
        [
            _contender(method.label, names[method.label], count, runs[method.label], len(study.seeds))
            for count in method.counts or (None,)
        ]
        for method in study.methods
    )
    return min(first, key=lambda one: one.validation_regret), [one for counts in others for one in counts]


def best_on_validation(candidates: Iterable[Contender]) -> Contender | None:
    """Return the finished method with the least validation regret, or else None. The first wins a tie."""
    finished = (one for one in candidates if not one.unfinished)
    return min(finished, key=lambda one: one.validation_regret, default=None)


def _on_validation(entry: Entry) -> float:
    """Return an entry's validation regret. One that was not finite is stored as None, and counts as infinite."""
    return np.inf if entry.validation_regret is None else entry.validation_regret


def _contender(label: str, name: str, count: int | None, entries: Sequence[Entry], seeds: int) -> Contender:
    done = [entry for entry in entries if entry.outcomes is not None and entry.scenarios == count]
    statuses = {entry.status for entry in entries}
    state = next((_STATES[status] for status in _STATES if status in statuses), "has not finished")
    unfinished = f"a run of {named(name)} {state}" if len(done) < seeds else None
    return Contender(label, name, count, done, unfinished)
