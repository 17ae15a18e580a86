"""A study's data, read and arranged: the one way from files to instances, for training and for new rows alike.

Dated rows pass through the history stage, and all others through their layout. Either way, the rest of the program
gets a `Dataset`.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from core.arrays import Arrays, Floats, Ints, select
from core.data import roles
from core.data.instances import Features, Instances, Unknown
from core.data.keys import Keys, WrittenKeys
from core.data.layouts.layout import Layout
from core.data.layouts.long import Long, require_same_items
from core.data.layouts.ordering import periods_in_order
from core.data.layouts.registry import layout_of
from core.data.parameters import KnownParameters, check_width
from core.data.parts import Fold, Part
from core.data.reading import as_history, studied_tables, study_rows, with_items_file
from core.data.resting import with_rest
from core.data.source import RowSource
from core.data.stock_inputs import with_items_followed, with_stock_inputs
from core.data.targets.registry import targets_of
from core.data.targets.targets import Targets
from core.errors import Key, Notice
from core.history.built_inputs import BuiltInputs, PlainInputs
from core.history.exports.reshape import reshaped
from core.history.request import Ahead
from core.history.stage import history_table
from core.history.table.table import HistoryTable
from core.problems.template import Setup, Template
from core.rows.encoding import Encoder, Input, Kind, input_kind, read_inputs
from core.rows.items_file import ItemsFile
from core.rows.keys import with_leading_zeros
from core.rows.options import Data, Split
from core.rows.request import ReadRequest
from core.tables import Files


@dataclass(frozen=True)
class Dataset:
    """Rows in instances, with their inputs and where their targets come from. Nothing is encoded or split yet."""

    template: Template  # with its predicted parameters bound
    files: Files
    items_file: ItemsFile | None
    layout: Layout
    history: HistoryTable | None  # if the rows are one. `layout` then holds its long table
    keys: Keys
    kinds: Mapping[str, Kind]  # of the files' columns that are inputs
    built: BuiltInputs
    inputs: tuple[Input, ...]  # those of the files, and then the built ones
    targets: tuple[tuple[Unknown, Targets], ...]  # for each predicted parameter
    source: RowSource
    notices: tuple[Notice, ...]  # about how its files were read

    @classmethod
    def read(cls, files: Files, data: Data, split: Split, template: Template, *, strict: bool = True) -> Self:
        """Read a study's own files as a dataset. Turn `strict` off for a stored study, to skip the newer checks."""
        request, notices = study_rows(files, data, split, template, strict=strict)
        dataset = cls._of(request, None, None)
        return replace(dataset, notices=(*notices, *dataset.notices))

    @classmethod
    def of_new_rows(cls, request: ReadRequest, kinds: Mapping[str, Kind], ahead: Ahead | None) -> Self:
        """Read a new file's rows for a run whose inputs had these `kinds`. A history needs `ahead`."""
        request.rows.require((*request.data.instance, *request.data.item))
        rows, data, template = reshaped(request.rows, request.data, request.template)
        rows = with_leading_zeros(rows, data.item, request.seen_items)
        if ahead:
            roles.require_targets(template)
            quantity = roles.followed_quantity(template)
            rows.require(dict.fromkeys((*quantity.columns, *quantity.awaited_columns)))
            for targets in targets_of(template).values():
                targets.check_outcomes(rows, studied_tables(request))
        return cls._of(
            with_items_file(replace(request, rows=rows, data=data, template=template)), kinds, ahead
        )

    @classmethod
    def _of(cls, request: ReadRequest, kinds: Mapping[str, Kind] | None, ahead: Ahead | None) -> Self:
        keys: Keys
        built: BuiltInputs
        template, files = request.template, request.files
        history = history_table(as_history(request, ahead)) if request.data.history else None
        if history:
            layout, keys = _layout_of_history(history, request), history.keys
            columns, notices, bound = history.input_columns, history.notices, history.bind(template)
            built = with_stock_inputs(history.built, layout, bound)
        else:
            request, notices = periods_in_order(request)
            layout = layout_of(request.data).arrange(request)
            keys, built = WrittenKeys(layout.rows, layout.data), PlainInputs()
            columns, bound = request.data.inputs or (), template

        if deciding := kinds is not None:
            layout.rows.require(columns)
        for name in columns:
            layout.rows.column(name, Key("inputs"))
        if kinds is None:
            kinds = {name: input_kind(layout.rows, name) for name in columns}
        return cls(
            template=template,
            files=files,
            items_file=request.items_file,
            layout=layout,
            history=history,
            keys=keys,
            kinds=kinds,
            built=built,
            inputs=(*read_inputs(layout.rows, kinds), *built.inputs),
            targets=tuple(_targets(layout, bound)),
            source=RowSource(layout, history, keys, template, files, deciding),
            notices=notices,
        )

    @property
    def data(self) -> Data:
        """The study's `[data]` table with its guesses filled in.

        For a history, `instance` names the one column of dates that reshaping left.
        """
        return self.layout.data

    @property
    def period(self) -> str | None:
        """The noun for the step from one instance to the next, such as "day", if the rows are a history."""
        return self.history.period if self.history else None

    def as_stated(self, given: Data) -> dict[str, Data | Template]:
        """Return the study's `data` and `problem` tables with their guesses filled in, ready to be stored.

        They name only the file's own columns, and none that was computed while reading it.
        """
        made = [
            name
            for name in self.template.predict
            if self.layout.rows.made.keys() & self.template.bound_columns(name)
        ]
        stated: dict[str, object] = dict.fromkeys(made)
        for unknown, targets in self.targets:
            if self.history and (table := targets.as_stated(self.history.quantity)):
                stated[unknown.name] = table
        return {
            "data": self.data.model_copy(update={"instance": given.instance}),
            "problem": self.template.model_copy(update=stated),
        }

    def check_split(self, fold: Fold) -> None:
        """Refuse a history's split that tests on dates before some that it learns from.

        A history that is no longer than its `lead` is refused too. Other data is not checked.
        """
        if self.history:
            self.history.check_split(np.append(fold.train.rows, fold.validation.rows), fold.test.rows)

    # From rows to arrays

    def known(self, template: Template, without: Collection[str] = ()) -> KnownParameters:
        """Read the values of the `template`'s known parameters on every row, except those named in `without`."""
        bound = self.history.bind(template) if self.history else template
        return with_rest(KnownParameters.read(self.layout, self.items_file, bound, without), self.history)

    def features(self, part: Part, encoder: Encoder) -> Features:
        """The encoded inputs of a part's rows."""
        inputs = (
            *self.inputs,
            *self.built.for_model(encoder, part.rows),
        )  # of two with one name, the later counts
        numbers, codes = encoder.encode(inputs, part.rows)
        transform = self.built.transform(part.rows)
        return Features(
            numbers, codes, encoder.total_levels, part.offsets, part.names, self.source, part.rows, transform
        )

    def without_inputs(self, part: Part) -> Features:
        """Features with no columns, for work that predicts nothing, such as a check of the problem's numbers."""
        none = np.empty((len(part.rows), 0))
        return Features(none, none.astype(np.int64), 0, part.offsets, part.names, self.source, part.rows)

    def instances(
        self, part: Part, known: KnownParameters, features: Features, absolute: Collection[str] = ()
    ) -> Instances:
        """Build a part's `Instances` from its `features` and the `known` parameters.

        With `data.population`, limits are scaled to each instance's size, except those named in `absolute`.
        """
        unknowns = tuple(unknown for unknown, _ in self.targets)
        parameters = known.of(part, self.data.population, absolute)
        if self.history:
            parameters = with_items_followed(parameters, self.template, self.history.timeline, part.rows)
        return Instances(features, parameters, unknowns, self.layout.items_in_columns)

    def setup(self, template: Template, learned: Arrays) -> Setup:
        """What a template needs to build its problem for these rows."""
        bound = {name: template.bound_columns(name) for name in template.parameters()}
        items = self.layout.items if template.same_items or self.layout.items_in_columns else ()
        return Setup(items, bound, learned, self.files, self.data)

    # For new rows

    def to_decide(self) -> Part:
        """The instances to decide: all of them, or in a history those after the last known value."""
        if self.history is None:
            return self.layout.whole()
        coming = self.history.coming
        return Part(*select(self.layout.offsets, coming), self.layout.names[coming])

    def surprises(self, encoder: Encoder, rows: Ints) -> Iterator[Notice]:
        """Warn of what these rows hold that a model which was trained with `encoder` never saw."""
        yield from encoder.surprises(
            [one for one in self.inputs if one.name not in self.built.unchecked], rows
        )
        yield from self.built.surprises(encoder, rows)

    def describing_columns(self, columns: Sequence[str]) -> list[str]:
        """Return those of `columns` whose cells are valid for the rows to decide: all, unless the rows are a history.

        There they are the columns with one value per item, since other cells may be from an earlier period.
        """
        return self.history.lasting_columns(columns) if self.history else list(columns)

    def known_past(self) -> tuple[Part, Floats]:
        """Return a new history's instances before those to decide, and the targets of all its rows, (rows, 1).

        The targets are NaN in the periods to decide. `Ahead.past` says how many earlier periods there are.
        """
        assert self.history
        past = np.arange(self.history.coming[0])
        return Part(*select(self.layout.offsets, past), self.layout.names[past]), self.history.targets[
            :, None
        ]

    def planned_values(self) -> list[pd.DataFrame]:
        """Return editable tables of the inputs that are known ahead, such as promotions, in the periods to decide.

        The list is empty without a history, or if `Ahead.planned` is None.
        """
        return self.history.planned_values() if self.history else []

    def recent_targets(self) -> pd.DataFrame | None:
        """Return a history's latest values for a chart (date, item, value), or None without a history."""
        return self.history.recent_targets() if self.history else None


def _layout_of_history(history: HistoryTable, request: ReadRequest) -> Layout:
    """A history's long table as a layout. Its rows are already in order."""
    grouping = history.grouping
    layout = Long(
        data=history.data,
        rows=history.rows,
        offsets=grouping.offsets,
        names=grouping.names,
        times=history.times,
        overlaps=history.overlaps,
        items=grouping.items,
        item_codes=grouping.item_codes,
        item_names=grouping.item_names,
    )
    require_same_items(layout, request)
    return layout


def _targets(layout: Layout, template: Template) -> Iterator[tuple[Unknown, Targets]]:
    start = 0
    for name, targets in targets_of(template).items():
        mark = template.parameters()[name]
        named = template.alternatives(name)
        unknown = Unknown(name, mark, slice(start, start := start + (len(named) or targets.width)), named)
        targets.check_layout(unknown, layout)
        check_width(layout, name, unknown.parameter, targets.width)
        yield unknown, targets
