"""A study's data, read and arranged: the one way from files to instances, for training and for new rows alike."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.arrays import Arrays
from core.data import roles
from core.data.instances import Features, Instances, Unknown
from core.data.layouts.layout import Layout, Request
from core.data.layouts.ordering import check_list_order
from core.data.layouts.registry import infer_layout, layout_of, reshaped
from core.data.layouts.wide import wide_items
from core.data.parameters import Known, check_width
from core.data.parts import Part
from core.data.source import RowSource
from core.data.targets.registry import targets_of
from core.data.targets.targets import Targets
from core.errors import Key, Notice
from core.problems.template import Setup, Template
from core.rows.encoding import Encoder, Input, Kind, input_kind, read_inputs
from core.rows.items_file import ItemsFile
from core.rows.joining import check_same_names, join_targets
from core.rows.keys import key_names
from core.rows.options import Data, Split
from core.rows.rows import Rows
from core.tables import Files


@dataclass(frozen=True)
class Dataset:
    template: Template  # with its predicted parameters bound
    files: Files
    layout: Layout
    kinds: Mapping[str, Kind]  # of the files' columns that are inputs
    inputs: tuple[Input, ...]
    targets: tuple[tuple[Unknown, Targets], ...]  # for each predicted parameter
    source: RowSource
    notices: tuple[Notice, ...] = ()  # about how its files were read

    @property
    def data(self) -> Data:
        """With its guesses resolved, and its keys as the layout has reshaped them."""
        return self.layout.data

    @classmethod
    def read(cls, files: Files, data: Data, split: Split, template: Template, *, strict: bool = True) -> Self:
        features = files.table(data.features, data)
        targets = None if data.targets in (None, data.features) else files.table(str(data.targets), data)
        rows = Rows.of(features)
        if targets is not None:
            template = roles.bind_targets(template, data, split, features, targets)
            predicted = list(roles.outcome_columns(template))
            rows = join_targets(features, targets, data.instance, data.item, predicted)
            if strict and data.inputs is None:
                excluded = set(map(rows.find, data.exclude))
                check_same_names(
                    features, targets, [one for one in predicted if rows.find(one) not in excluded]
                )
        rows, data, template = reshaped(rows, data, template)
        roles.require_targets(template)
        roles.check_columns(rows, data, split, template)
        data = data.model_copy(update={"layout": data.layout or infer_layout(rows, data, template)})
        all_rows, kind = rows, layout_of(data)
        rows, left_out = kind.rows_to_learn_from(rows, data, template)
        if strict:
            check_list_order(rows, data, template)
        chosen = roles.choose_inputs(rows, data, split, template, features)
        data, guessed = kind.with_inputs(all_rows, data, template, chosen)
        population = data.population or data.cohort_size
        data = data.model_copy(update={"exclude": (), "population": population})
        dataset = cls.of(Request(rows, data, template, files, strict=strict))
        return replace(dataset, notices=(*left_out, *guessed))

    @classmethod
    def of(cls, request: Request, kinds: Mapping[str, Kind] | None = None) -> Self:
        """New rows come with the `kinds` that the inputs had in training."""
        rows, data, template, files = request.rows, request.data, request.template, request.files
        kind = layout_of(data)
        layout = kind.arrange(replace(request, items_file=_items_file(rows, files, data, template)))
        names = kind.input_columns(rows, data)
        if deciding := kinds is not None:
            layout.rows.require(names)
        for name in names:
            layout.rows.column(name, Key("inputs"))
        if kinds is None:
            kinds = {name: input_kind(layout.rows, name) for name in names}
        inputs = (*read_inputs(layout.rows, kinds), *layout.built)
        source = RowSource(layout, template, files, deciding)
        return cls(template, files, layout, kinds, inputs, tuple(_targets(layout, template)), source)

    def as_stated(self, given: Data) -> dict[str, Data | Template]:
        """A study's `data` and `problem` with their guesses resolved, but naming no column that a layout made."""
        made = [
            name
            for name in self.template.predict
            if self.layout.rows.made.keys() & self.template.bound_columns(name)
        ]
        return {
            "data": self.data.model_copy(update={"instance": given.instance}),
            "problem": self.template.model_copy(update=dict.fromkeys(made)),
        }

    def features(self, part: Part, encoder: Encoder) -> Features:
        numbers, codes = encoder.encode(self.layout.inputs_for(self.inputs, encoder, part.rows), part.rows)
        own_scale = self.layout.own_scale(part.rows) or ()
        return Features(
            numbers, codes, encoder.total_levels, part.offsets, part.names, self.source, part.rows, *own_scale
        )

    def without_inputs(self, part: Part) -> Features:
        """For what predicts nothing, such as a check of the problem's numbers."""
        none = np.empty((len(part.rows), 0))
        return Features(none, none.astype(np.int64), 0, part.offsets, part.names, self.source, part.rows)

    def instances(
        self, part: Part, known: Known, features: Features, absolute: Collection[str] = ()
    ) -> Instances:
        unknowns = tuple(unknown for unknown, _ in self.targets)
        parameters = known.of(part, self.data.population, absolute)
        return Instances(features, parameters, unknowns, self.layout.items_in_columns)

    def setup(self, template: Template, learned: Arrays) -> Setup:
        bound = {name: template.bound_columns(name) for name in template.parameters()}
        items = self.layout.items if template.same_items or self.layout.items_in_columns else ()
        return Setup(items, bound, learned, self.files, self.data)


def _targets(layout: Layout, template: Template) -> Iterator[tuple[Unknown, Targets]]:
    start = 0
    for name, targets in targets_of(layout.bind(template)).items():
        mark = template.parameters()[name]
        offers = template.offer_names if mark.per_offer else ()
        unknown = Unknown(name, mark, slice(start, start := start + (len(offers) or targets.width)), offers)
        targets.check_layout(unknown, layout)
        check_width(layout, name, unknown.parameter, targets.width)
        yield unknown, targets


def _items_file(rows: Rows, files: Files, data: Data, template: Template) -> ItemsFile | None:
    if data.items is None:
        return None
    table = files.table(data.items, data)
    if key := tuple(filter(table.find, data.item)):
        return ItemsFile(table, key, shared=True)
    return ItemsFile.naming(table, key_names(rows, data.item) if data.item else wide_items(template, None))
