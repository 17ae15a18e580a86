"""From what a study binds to each parameter, to the numbers that a problem gets."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from core.arrays import Arrays, Floats, Ints, owners
from core.data.layouts.layout import Layout
from core.data.parts import Part
from core.errors import InputError, Key
from core.problems.batch import Parameters
from core.problems.binding import GROWTH, Parameter, PerGroup, fault_in
from core.problems.template import Template
from core.rows.bounds import check_bounds
from core.rows.items_file import ItemsFile
from core.rows.keys import folded
from core.rows.rows import Rows


@dataclass(frozen=True)
class KnownParameters:
    """The parameters that are known when deciding, with their values on every row of a table or an array."""

    marks: Mapping[str, Parameter]
    values: Mapping[str, np.ndarray]  # (rows, ...), and per item (rows, items, ...) if `items_per_row` is set
    labels: tuple[str, ...]
    group_limits: frozenset[str]  # the keys under which the study limits groups
    items_per_row: int | None  # where a row holds all the items of an instance

    @classmethod
    def bind(
        cls,
        template: Template,
        values_of: Callable[[str], np.ndarray],
        items_per_row: int | None,
        without: Collection[str] = (),
    ) -> Self:
        """Give each known parameter the values that `values_of` returns for its name."""
        marks = template.parameters()
        values = {name: values_of(name) for name in known_names(template) if name not in without}
        limited = (
            key for key, per in template.marked(PerGroup).items() if not per.quota and getattr(template, key)
        )
        return cls(marks, *_text_as_codes(values, marks), frozenset(limited), items_per_row)

    @classmethod
    def read(
        cls, layout: Layout, items_file: ItemsFile | None, template: Template, without: Collection[str] = ()
    ) -> Self:
        """Read the known parameters from the columns and constants that a study names, except those in `without`."""
        items = layout.items_per_row if layout.items_in_columns else None
        return cls.bind(template, partial(_values, layout, items_file, template), items, without)

    def of(self, part: Part, population: int | None = None, absolute: Collection[str] = ()) -> Parameters:
        """Return the known parameters of a part's instances.

        With a `population`, limits such as a budget are multiplied by an instance's rows / `population`,
        except those named in `absolute`.
        """
        per_item, per_instance = {}, {}
        for name, values in self.values.items():
            mark = self.marks[name]
            if mark.per == "item":
                own = values[part.rows]
                per_item[name] = own.reshape(-1, *own.shape[2:]) if self.items_per_row else own
                continue
            held = values[part.first_rows]
            if mark.limit and population and name not in absolute:
                held = scaled_limit(held, mark, np.diff(part.offsets), population)
            per_instance[name] = held
        if population and self.group_limits.difference(absolute):
            per_instance[GROWTH] = np.diff(part.offsets) / population
        return Parameters(part.offsets * (self.items_per_row or 1), per_item, per_instance, self.labels)


def scaled_limit(limits: Floats, mark: Parameter, rows: Ints, meant_for: Ints | int) -> Floats:
    """Scale each instance's limits from the rows that they are `meant_for` to its own. A count stays at least 1."""
    scaled = (limits.T * rows / meant_for).T
    return np.maximum(np.floor(scaled + 0.5), limits > 0) if mark.whole else scaled


def known_names(template: Template) -> list[str]:
    """List the parameters that a template binds to something, and does not predict."""
    bound = (name for name in template.parameters() if getattr(template, name) is not None)
    return [name for name in bound if name not in template.predict]


def as_values(given: Any, mark: Parameter) -> np.ndarray:
    """Turn constants into an array of the parameter's type: text or float64."""
    return np.array(given, dtype=str).astype(object) if mark.text else np.array(given, dtype=np.float64)


def _text_as_codes(values: Arrays, marks: Mapping[str, Parameter]) -> tuple[Arrays, tuple[str, ...]]:
    """Replace each text parameter's values by their indices into one shared tuple of labels. Returns both."""
    values = dict(values)
    labels: dict[str, str] = {}  # the first spelling stands for the others
    for name in [name for name in values if marks[name].text]:
        codes, spellings = pd.factorize(values[name].ravel())
        for key, spelling in zip(folded(spellings), spellings, strict=True):
            labels.setdefault(key, spelling)
        values[name] = (
            pd.Index(list(labels)).get_indexer(folded(spellings))[codes].reshape(values[name].shape)
        )
    return values, tuple(labels.values())


def _values(layout: Layout, items: ItemsFile | None, template: Template, name: str) -> np.ndarray:
    bound, mark, columns = template.bound_to(name), template.parameters()[name], template.bound_columns(name)
    if isinstance(bound, dict):
        raise InputError(
            "only a predicted parameter can come from a trial.", code="bad_option", at=("problem", name)
        )
    rows = layout.rows
    across = layout.items_in_columns and mark.per == "item"
    if template.alternatives(name):
        return np.column_stack([_number_or_column(layout, name, mark, entry) for entry in bound])
    if across and isinstance(bound, str) and not rows.find(bound) and items and items.table.find(bound):
        values = _column(Rows.of(items.table).take(items.rows(layout.items)), bound, name, mark)[None]
    elif columns and (not mark.text or all(map(rows.find, columns))):
        if len(columns) > 1:
            check_width(layout, name, mark, len(columns))
        values = np.column_stack([read_column(layout, column, name, mark) for column in columns])
    else:
        if mark.text and mark.per == "item" and isinstance(bound, str):
            rows.column(bound, Key(name))
        values = _constants(layout, name, mark, bound if isinstance(bound, tuple) else (bound,))
    shape = (len(rows), len(layout.items) if across else values.shape[1])
    values = np.broadcast_to(values, shape)
    return values if across or mark.several else values[:, 0]


def _number_or_column(layout: Layout, name: str, mark: Parameter, entry: str | float) -> Floats:
    if isinstance(entry, str):
        return read_column(layout, entry, name, mark)
    return np.full(len(layout.rows), float(entry))


def _constants(layout: Layout, name: str, mark: Parameter, entries: Sequence[str | float]) -> np.ndarray:
    values = as_values(entries, mark)
    if not mark.text and (fault := fault_in(values, mark)):
        raise InputError(f"{values[fault[0]]:g} {fault[1]}.", code="bad_value", at=("problem", name))
    if len(values) == 1 or mark.several:
        return values[None]
    if mark.per == "instance" or layout.deals_rows:
        raise InputError("give one value or one column, not a list.", code="bad_option", at=("problem", name))
    count = len(layout.items) or int(np.diff(layout.offsets).max())
    if len(values) != count:
        raise InputError(
            f"the list has {len(values)} entries, but there are {count} items.",
            code="mismatch",
            at=("problem", name),
        )
    return values[None] if layout.item_codes is None else values[layout.item_codes, None]


def check_width(layout: Layout, name: str, mark: Parameter, width: int) -> None:
    """Refuse a number of columns that does not fit the parameter in this layout."""
    across = layout.items_in_columns and mark.per == "item"
    if mark.several and across:
        raise InputError(
            "this parameter needs the long layout, with a row per item.",
            code="not_applicable",
            at=("problem", name),
        )
    if across and width != len(layout.items):
        raise InputError(
            f"{width} columns are given, but there are {len(layout.items)} items.",
            code="mismatch",
            at=("problem", name),
        )
    if width > 1 and not across and not mark.several:
        why = "it is one number per instance" if mark.per == "instance" else "each row is one item here"
        raise InputError(
            f"{width} columns are given, but {why}. Name one column.", code="mismatch", at=("problem", name)
        )


def read_column(layout: Layout, column: str, name: str, mark: Parameter, subject: str = "") -> np.ndarray:
    """Read a column as the values of the parameter `name`, (rows,), and refuse any that it cannot take.

    `subject` is given only for a predicted parameter, and is what messages call a cell.
    """
    values = _column(layout.rows, column, name, mark, subject)
    if mark.per == "instance" and (differs := values != values[first := _instance_starts(layout)]).any():
        row = int(differs.argmax())
        raise InputError(
            layout.rows.place(row, column),
            f": {values[row]} differs from {values[first[row]]} on row {layout.rows.line(first[row], column)}. ",
            Key(name),
            " must be the same on all the rows of an instance.",
            code="mismatch",
        )
    return values


def _instance_starts(layout: Layout) -> Ints:
    """For each row, return the first row of its instance, whose per-instance parameters it must share.

    Where rows are shuffled into lists, any may end up together, so that is row 0 for all.
    """
    if layout.deals_rows:  # any two rows can end up in one instance
        return np.zeros(len(layout.rows), dtype=np.int64)
    return layout.offsets[owners(layout.offsets)]


def _column(rows: Rows, column: str, name: str, mark: Parameter, subject: str = "") -> np.ndarray:
    if not rows.find(column) and re.fullmatch(r"[-+$€£]?\d[\d.,' ]*[%€]?", column):
        raise InputError(
            f"'{column}' is neither a column nor a plain number. "
            "Write a number such as 2500 or 0.4, with no quotes, commas or units.",
            code="bad_option",
            at=("problem", name),
        )
    column = rows.column(column, Key(name))
    if mark.text:
        names = rows.text(column)
        if mark.filled:
            rows.refuse_blanks(names == "", column, f"'{name}'")
        return names
    values = rows.filled(column, subject or f"'{name}'")
    check_bounds(rows, column, values, name, mark, predicted=bool(subject))
    return values
