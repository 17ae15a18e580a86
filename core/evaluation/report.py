"""The one account of a study's results. The command, the pages, the Brief and Python only lay it out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import pandas as pd

from core.errors import Notice
from core.evaluation.contenders import Entry
from core.evaluation.data_summary import DataSummary
from core.evaluation.metrics import Metric
from core.evaluation.scoring.registry import scoring_of
from core.evaluation.scoring.scoring import Scoring
from core.evaluation.summary import over_seeds
from core.evaluation.verdict import Verdict, verdicts
from core.methods.names import method_names
from core.study.schema import Study

ReadNotes = Callable[[list[int]], Mapping[int, Sequence[str]]]


@dataclass(frozen=True)
class MethodNotes:
    """What a method such as `auto` tried and chose in one run."""

    setting: Mapping[str, float]
    label: str
    run: int  # the run to decide with, or else the method's first seed
    lines: Sequence[str]

    @property
    def note(self) -> str:
        """The first line, without any lead-in to the others."""
        start, stop, _ = self.lines[0].rpartition(". ")
        return f"{start}." if stop and self.lines[0].endswith(":") else self.lines[0]


@dataclass(frozen=True)
class Report:
    study: Study
    data: DataSummary
    warnings: list[Notice]
    results: list[
        dict[str, Any]
    ]  # each has run, label, seed, setting, scenarios, status, the metrics and details
    metrics: list[Metric]  # those that mean something here, with the headline first
    verdicts: list[Verdict]  # one per setting, each with the run to decide with
    choices: list[MethodNotes]
    has_negative_best: bool  # if so, a share of regret does not read as a multiple of the best
    titles: Mapping[
        str, str
    ]  # by label: what training made of a method, such as the rule that `simple` chose

    @classmethod
    def of(
        cls,
        study: Study,
        data: DataSummary,
        warnings: list[Notice],
        results: list[dict[str, Any]],
        entries: Sequence[Entry],
        titles: Mapping[str, str],
        read_notes: ReadNotes,
    ) -> Self:
        """The report keeps no `entries`, since their outcomes can be large."""
        scoring, judged = scoring_of(study), verdicts(study, entries, data, titles)
        outcomes = [entry.outcomes for entry in entries if entry.outcomes is not None]
        metrics = list(dict.fromkeys([scoring.headline(outcomes), *scoring.metrics]))
        measured = [metric for metric in metrics if any(one[metric.key] is not None for one in results)]
        choices = [notes for verdict in judged for notes in _method_notes(verdict, entries, read_notes)]
        negative = any(one.best.min() < 0 for one in outcomes)
        return cls(study, data, warnings, results, measured or metrics, judged, choices, negative, titles)

    @cached_property
    def scoring(self) -> Scoring:
        return scoring_of(self.study)

    @property
    def headline(self) -> Metric:
        return self.metrics[0]

    def names(self, abbreviations: bool = True) -> dict[str, str]:
        """What readers call each label's method."""
        return method_names(self.study.methods, abbreviations, self.titles)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """`results` as a data frame."""
        return pd.DataFrame(self.results)

    def summary(self, metric: Metric) -> pd.DataFrame:
        """Its mean and standard deviation over the seeds, by method and setting."""
        return over_seeds(self.frame, metric.key)

    def choices_in(self, setting: Mapping[str, float]) -> list[MethodNotes]:
        return [notes for notes in self.choices if notes.setting == setting]

    def to_dict(self) -> dict[str, Any]:
        """As `dflboard run --json` prints it."""
        return {
            "name": self.study.name,
            "data": self.data.model_dump(mode="json"),
            "scoring": self.scoring.name,
            "warnings": [warning.to_dict() for warning in self.warnings],
            "results": self.results,
            "verdicts": [verdict.to_dict() for verdict in self.verdicts],
            "headline": self.headline.key,
            "summary": self.summary(self.headline).to_dict("records"),
            "choices": [
                {"setting": one.setting, "label": one.label, "run": one.run, "note": one.note}
                for one in self.choices
            ],
        }


def _method_notes(verdict: Verdict, entries: Sequence[Entry], read_notes: ReadNotes) -> Iterator[MethodNotes]:
    done = [one for one in entries if one.status == "done" and one.setting == verdict.setting]
    runs: dict[str, int] = {}
    for entry in sorted(done, key=lambda one: one.seed):
        runs.setdefault(entry.label, entry.run)
    if choice := verdict.decide_with:
        runs[choice.label] = choice.run
    notes = read_notes(list(runs.values()))
    return (MethodNotes(verdict.setting, label, run, notes[run]) for label, run in runs.items() if notes[run])
