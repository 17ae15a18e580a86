"""The one account of a study's results. The command, the pages, the Brief and Python only lay it out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

import pandas as pd

from core.errors import Notice, counted
from core.evaluation.averages import Average, Setting, over_seeds
from core.evaluation.contenders import Entry
from core.evaluation.data_summary import DataSummary
from core.evaluation.formats import named
from core.evaluation.head_to_head import HeadToHead, head_to_head
from core.evaluation.metrics import BY_KEY, Metric
from core.evaluation.scale import Scale
from core.evaluation.scoring.registry import scoring_of
from core.evaluation.scoring.scoring import Scoring
from core.evaluation.verdict import Verdict, verdicts
from core.methods.names import method_names
from core.predictors.policy import Attempt
from core.study.schema import Study

ReadDiagnostics = Callable[[list[int]], Mapping[int, Mapping[str, Any]]]  # by run


@dataclass(frozen=True)
class MethodNotes:
    """What a method such as `auto` tried and chose in one run."""

    setting: Setting
    label: str
    run: int  # the run to decide with, or else the method's first seed
    note: str  # what it chose
    remarks: Sequence[str]  # such as why a candidate has no result
    tried: Sequence[Attempt]


@dataclass(frozen=True)
class Report:
    """What a study found: its results, their averages, and for each setting the verdict with the run to use."""

    study: Study
    data: DataSummary
    warnings: list[Notice]
    # Each has run, label, seed, setting, scenarios, status, `METRICS` and details, as the JSON does, and kept_epoch.
    results: list[dict[str, Any]]
    metrics: list[Metric]  # those that mean something here, with the headline first
    verdicts: list[Verdict]  # one per setting
    pairs: list[HeadToHead | None]  # one per verdict
    choices: list[MethodNotes]
    has_negative_best: bool  # if so, a share of regret does not read as a multiple of the best
    titles: Mapping[str, str]  # by label: what training made of a method, such as the rule that it chose

    @classmethod
    def of(
        cls,
        study: Study,
        data: DataSummary,
        warnings: list[Notice],
        results: list[dict[str, Any]],
        entries: Sequence[Entry],
        titles: Mapping[str, str],
        read_diagnostics: ReadDiagnostics,
    ) -> Self:
        """Build the report: compare the methods, and reach a verdict for each setting.

        The report keeps no `entries`, since their outcomes can be large.
        """
        scoring, judged = scoring_of(study), verdicts(study, entries, data, titles)
        outcomes = [entry.outcomes for entry in entries if entry.outcomes is not None]
        metrics = list(dict.fromkeys([scoring.headline(outcomes), *scoring.metrics]))
        measured = [metric for metric in metrics if any(one[metric.key] is not None for one in results)]
        choices = [notes for verdict in judged for notes in _method_notes(verdict, entries, read_diagnostics)]
        negative = any(one.best.min() < 0 for one in outcomes)
        pairs = [head_to_head(study, entries, verdict) for verdict in judged]
        return cls(
            study, data, warnings, results, measured or metrics, judged, pairs, choices, negative, titles
        )

    @cached_property
    def scoring(self) -> Scoring:
        return scoring_of(self.study)

    @cached_property
    def scale(self) -> Scale:
        return Scale.of(self.study, self.data)

    @property
    def headline(self) -> Metric:
        return self.metrics[0]

    def names(self) -> dict[str, str]:
        """Each method's name for readers, by its label in the study file."""
        return method_names(self.study.methods, self.titles)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """`results` as a data frame."""
        return pd.DataFrame(self.results)

    @property
    def has_corrections(self) -> bool:
        """Whether a decision could need correction, so that infeasibility is worth showing."""
        return self.data.corrects or any(one["infeasibility"] for one in self.results)

    def averages(self, key: str, setting: Setting | None = None, *, only_done: bool = False) -> list[Average]:
        """Return the mean over the seeds of the metric `key`, for each method, setting and number of scenarios.

        `setting` keeps only that one, and `only_done` leaves out the runs that are not done.
        """
        return over_seeds(self._select(setting, only_done), key)

    def details(self, setting: Setting, *, only_done: bool = False) -> dict[str, list[Average]]:
        """Return, by name, each of the problem's own figures, such as waste, as each method's mean over seeds."""
        results = self._select(setting, only_done)
        details = pd.DataFrame(list(results["details"]), index=results.index)
        return {key: over_seeds(results.assign(detail=details[key]), "detail") for key in details}

    def shown(self, key: str, setting: Setting | None = None, *, only_done: bool = False) -> list[Average]:
        """Return a metric's `averages` as readers see them: with the methods' names in place of their labels.

        An amount, such as regret, is also converted from per decision to per period, by `scale`.
        """
        is_amount = key in BY_KEY and BY_KEY[key].amount
        return self._for_readers(self.averages(key, setting, only_done=only_done), is_amount)

    def shown_details(self, setting: Setting, *, only_done: bool = False) -> dict[str, list[Average]]:
        """Return, by name, the averages of the problem's own figures, such as waste, under the methods' names.

        Amounts are converted from per decision to per period. Shares and levels are not.
        """
        details, display = self.details(setting, only_done=only_done), self.study.problem.display
        unscaled = (*display.shares, *display.levels)
        return {key: self._for_readers(averages, key not in unscaled) for key, averages in details.items()}

    def _for_readers(self, averages: list[Average], is_amount: bool) -> list[Average]:
        names = self.names()
        return [one.renamed(names) for one in (self.scale.averages(averages) if is_amount else averages)]

    def _select(self, setting: Setting | None, only_done: bool) -> pd.DataFrame:
        kept = [
            setting in (None, one["setting"]) and (one["status"] == "done" or not only_done)
            for one in self.results
        ]
        return self.frame[kept]

    def kept_starts(self) -> list[str]:
        """Return a sentence for each method that, in some runs, found nothing better than the fit it started from."""
        done, sentences = [one for one in self.results if one["status"] == "done"], []
        for method in self.study.methods:
            epochs = [one.get("kept_epoch") for one in done if one["label"] == method.label]
            if kept := sum(map(method.kept_start, epochs)):
                sentences.append(
                    f"{named(self.names()[method.label])} kept its starting fit in {kept} of "
                    f"{counted(len(epochs), 'run')}: training did not improve on it."
                )
        return sentences

    def choices_in(self, setting: Setting) -> list[MethodNotes]:
        return [notes for notes in self.choices if notes.setting == setting]

    def to_dict(self) -> dict[str, Any]:
        """Return the report as `dflboard run --json` prints it."""
        return {
            "name": self.study.name,
            "data": self.data.model_dump(mode="json"),
            "scoring": self.scoring.name,
            "warnings": [warning.to_dict() for warning in self.warnings],
            "results": [{key: one[key] for key in one if key != "kept_epoch"} for one in self.results],
            "kept_starts": self.kept_starts(),
            "verdicts": [verdict.to_dict() for verdict in self.verdicts],
            "headline": self.headline.key,
            "summary": [asdict(one) for one in self.averages(self.headline.key)],
            "choices": [
                {"setting": one.setting, "label": one.label, "run": one.run, "note": one.note}
                for one in self.choices
            ],
        }


def _method_notes(
    verdict: Verdict, entries: Sequence[Entry], read_diagnostics: ReadDiagnostics
) -> Iterator[MethodNotes]:
    done = [one for one in entries if one.status == "done" and one.setting == verdict.setting]
    runs: dict[str, int] = {}
    for entry in sorted(done, key=lambda one: one.seed):
        runs.setdefault(entry.label, entry.run)
    if choice := verdict.decide_with:
        runs[choice.label] = choice.run
    diagnostics = read_diagnostics(list(runs.values()))
    for label, run in runs.items():
        if diagnostics[run]["notes"]:
            note, *remarks = diagnostics[run]["notes"]
            tried = [Attempt(**one) for one in diagnostics[run]["tried"]]
            yield MethodNotes(verdict.setting, label, run, note, remarks, tried)
