"""A study whose data has been read and checked, ready for any of its runs."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from core.arrays import Floats, Ints
from core.data.checks.fitted_inputs import fitted_inputs
from core.data.checks.leaks import leaks
from core.data.checks.outcome_steps import outcome_steps
from core.data.checks.similar_names import similar_names
from core.data.checks.summed_items import refuse_totals
from core.data.checks.suspects import Handling, Suspect
from core.data.checks.unused_keys import check_categories, check_file_names, overruled_options
from core.data.dataset import Dataset
from core.data.groups import assigned_group
from core.data.parts import Fold, Part
from core.data.splits import PARTS, make_folds, with_defaults
from core.data.task import Task
from core.errors import InputError, Key, Notice
from core.evaluation.data_summary import DataSummary, PartSizes
from core.evaluation.scoring.registry import scoring_of
from core.evaluation.scoring.scoring import Scoring
from core.options.validation import explained
from core.problems.batch import Parameters
from core.problems.template import Template
from core.rows.identifying_inputs import identifying_inputs
from core.runs.grouping import Grouping
from core.runs.references import References
from core.runs.stage import Encoded, Stage
from core.study.schema import Study
from core.tables import Files

Setting = Mapping[str, Any]


@dataclass
class PreparedStudy:
    """A study with its data read and split into folds, which all its runs share."""

    study: Study  # with every default and guess resolved
    dataset: Dataset
    folds: list[Fold]
    sold_out: int = 0  # see `DataSummary`. Only a plan's record can tell
    _references: dict[tuple[str, int], References] = field(default_factory=dict)
    _latest: Encoded | None = None

    @cached_property
    def scoring(self) -> Scoring:
        return scoring_of(self.study)

    @property
    def targets(self) -> Floats:
        """(rows, outputs) The targets of all rows. Estimated ones, such as a trial's, are fitted on the last fold."""
        return self.encoded(self.folds[-1]).targets

    def stage(self, setting: Setting, fold: Fold) -> Stage:
        with explained():
            template = self.study.problem.changed(setting)
        return Stage(self.encoded(fold), template, self.dataset.known(template))

    def tasks(self, setting: Setting | None = None, fold: int = -1) -> list[Task]:
        """Return the training, validation and test tasks of a fold, by default the last, under a setting."""
        parts = self.folds[fold]
        return self.stage(setting or {}, parts).tasks(parts.train, parts.validation, parts.test)

    def truth(self) -> Parameters:
        """The true parameters of all the instances, under the first setting."""
        last = self.folds[-1]
        return self.stage(self.study.settings()[0], last).tasks(last.whole, inputs=False)[0].truth

    def references(self, setting: Setting, number: int, stage: Stage) -> References:
        """Return the objectives of the best and of random decisions on the test part of fold `number`.

        They are solved once for each setting.
        """
        key = repr(sorted(setting.items())), number
        if key not in self._references:
            (test,) = stage.tasks(stage.fold.test, inputs=False)
            grouping = None if self.groups is None else Grouping.of(stage.fold.test, self.groups)
            self._references[key] = References.of(
                self.scoring, test, stage.targets[stage.fold.train.rows], self.study.random_range, grouping
            )
        return self._references[key]

    @cached_property
    def groups(self) -> Ints | None:
        """(rows,) Each tested row's group, if only whole groups are independent of each other."""
        return self.scoring.groups(self.dataset, self.study.split, self.folds)

    @cached_property
    def suspects(self) -> list[Suspect]:
        """The inputs that would mislead a method."""
        found = leaks(self.dataset, self.targets, self.folds[-1])
        return [
            *found,
            *fitted_inputs(self.dataset, self.targets, self.folds[-1]),
            *outcome_steps(self.dataset),
        ]

    def check(self) -> None:
        """Raise InputError if the study cannot be run."""
        if self.study.tune:
            from core.runs.tuning import require_optuna

            require_optuna()
        _ = self.warnings

    @cached_property
    def warnings(self) -> list[Notice]:
        """The warnings about the data. Finding them checks every setting, and raises InputError at the first fault."""
        check_categories(self.dataset.files, self.study.data)
        found = list(self.dataset.notices)
        found += similar_names(self.dataset, self.dataset.known(self.study.problem).labels)
        found += identifying_inputs(self.dataset.layout.rows.tables, list(self.dataset.kinds))
        found += (suspect.warning() for suspect in self.suspects)
        self.dataset.check_split(self.folds[-1])
        refuse_totals(self.dataset, self.targets)
        for _, targets in self.dataset.targets:
            found += targets.warnings(self.encoded(self.folds[-1]).observations)
        for setting in self.study.settings():
            found += self._check(setting)
        # Last, since the checks above read columns.
        found += overruled_options(self.dataset.layout.rows, self.study.data)
        # A wrong encoding can be the cause of other warnings, so it leads.
        return list(dict.fromkeys([*self.dataset.files.notices(self.study.files(), self.study.data), *found]))

    @cached_property
    def summary(self) -> DataSummary:
        layout, last, template = self.dataset.layout, self.folds[-1], self.study.problem
        sizes = (
            np.concatenate([np.diff(getattr(last, name).offsets) for name in PARTS]) * layout.items_per_row
        )
        tested, stage = sum(len(fold.test) for fold in self.folds), self.stage(self.study.settings()[0], last)
        built = {one.name: "number" if one.levels is None else "text" for one in self.dataset.built.inputs}
        return DataSummary(
            instances=PartSizes(train=len(last.train), validation=len(last.validation), test=tested),
            rows=len(layout.rows),
            layout=self.study.data.layout,
            items=(int(min(sizes)), int(max(sizes))),
            inputs={**self.dataset.kinds, **built},
            past_of={one.name: one.past_of for one in self.dataset.built.inputs if one.past_of},
            sequential=self.scoring.is_sequential(self.dataset, self.study.split),
            maximise=stage.problem().maximise,
            corrects=template.corrects,
            period=self.dataset.period,
            folds=len(self.folds),
            last_fold_test=len(last.test),
            sold_out=self.sold_out,
            log=self.scoring.summarise(lambda: stage.tasks(last.whole)[0]),
        )

    def encoded(self, fold: Fold) -> Encoded:
        """Return a fold with its inputs encoded. Only the latest fold is kept in memory."""
        if self._latest is None or self._latest.fold is not fold:
            self._latest = None  # so that two are never held at once
            self._latest = Encoded.of(self.dataset, fold)
        return self._latest

    def _check(self, setting: Setting) -> Iterator[Notice]:
        # The last fold holds every instance, unless each fold shuffles its own.
        for fold in self.folds if self.dataset.layout.deals_rows else self.folds[-1:]:
            stage = self.stage(setting, fold)
            (whole,) = stage.tasks(fold.whole, inputs=False)
            where = [part for key, value in setting.items() for part in ("With ", Key(key, value), ": ")]
            for notice in whole.problem.check(whole.truth, list(whole.features.names)):
                yield Notice(notice.code, *where, *notice.parts)
            whole.problem.check_truth(whole.truth, list(whole.features.names))
            whole.problem.check_study(whole.truth)
            self.scoring.check(whole, self.folds, self.dataset.period)
            if self.scoring.sees_truth or whole.targets.any():
                yield from _nothing_to_gain(whole, self.study.problem)
            part = Part.joined([fold.validation, fold.test])
            held_out = self.dataset.instances(part, stage.known, stage.encoded.features(part))
            for method in self.study.methods:
                method.check(held_out)


def _nothing_to_gain(task: Task, template: Template) -> Iterator[Notice]:
    """Warn if the best decision is to choose nothing, as when costs are given with a minus sign."""
    if not (template.linear and task.problem.maximise) or (task.targets > 0).any():
        return
    if not task.problem.solve(task.truth.take([0])).values.any():
        yield Notice(
            "nothing_to_gain",
            f"None of the {template.predict[0]} is above 0, so the best decision is to choose nothing. "
            "Check their sign. For costs or times, take a template that minimises.",
        )


def prepare(study: Study, files: Files, *, check: bool = True) -> PreparedStudy:
    """Read a study's data, resolve its defaults, split it, and check it. `check` may be off for a stored study."""
    prepared = read_data(study, files, strict=check)
    return checked(study, prepared) if check else prepared


def read_data(study: Study, files: Files, *, strict: bool = True) -> PreparedStudy:
    """Read a study's data without checking it. This is the first half of `prepare`, and `checked` is the second."""
    if strict:
        check_file_names(study.data, study.files())
    dataset = Dataset.read(files, study.data, study.split, study.problem, strict=strict)
    if strict and study.split.group is None and (group := assigned_group(dataset)):
        return _read_in_groups(study, files, group)
    split = with_defaults(dataset.layout, study.split)
    study = study.model_copy(update={**dataset.as_stated(study.data), "split": split})
    study = study.model_copy(
        update={"methods": tuple(method.resolved(study.situation) for method in study.methods)}
    )
    prepared = PreparedStudy(study, dataset, make_folds(dataset.layout, split))
    prepared.study = study.model_copy(update={"problem": study.problem.resolved(prepared.truth)})
    return prepared


def checked(given: Study, prepared: PreparedStudy) -> PreparedStudy:
    """Check a study that has been read, and return it prepared. `given` is the study as the user wrote it.

    Unless it names its inputs, it is read again without those that clearly leak, and a doubtful one is
    refused.
    """
    clear = [suspect for suspect in prepared.suspects if suspect.handling is Handling.LEAVE_OUT]
    columns = tuple(column for suspect in clear for column in suspect.columns)
    if given.data.inputs is not None or not 0 < len(set(columns)) < len(prepared.dataset.inputs):
        prepared.check()
        # A history's columns are inputs only where they are known ahead, so there is nothing to ask.
        if given.data.inputs is None and prepared.study.data.history is None:
            _ask_about(prepared.suspects)
        return prepared
    data = given.data.model_copy(update={"exclude": (*given.data.exclude, *columns)})
    given = given.model_copy(update={"data": data})
    prepared = checked(given, read_data(given, prepared.dataset.files))
    prepared.warnings.extend(suspect.left_out() for suspect in clear)
    return prepared


def _ask_about(suspects: Iterable[Suspect]) -> None:
    for suspect in suspects:
        if suspect.handling is Handling.ASK:
            raise suspect.question()


def _read_in_groups(study: Study, files: Files, group: str) -> PreparedStudy:
    split = study.split.model_copy(update={"group": group})
    try:
        return read_data(study.model_copy(update={"split": split}), files)
    except InputError as error:
        reason = (
            f"Everyone with the same '{group}' has the same arm, so each is kept in one part of the split. "
        )
        parts = error.parts
        if any(key.name == "group" for key in error.keys):  # it advises removing what the study never set
            parts = (
                "But they share instances, so too few are apart to fill the parts. Shuffle the rows into lists, with ",
                Key("cohort_size"),
                " in place of the keys.",
            )
        raise InputError(reason, *parts, code=error.code, at=error.at) from None
