"""Options that act on the new file's rows: leaving items out, copying columns, and checking the groups' names."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from core.arrays import Ints, Texts, offsets_of, owners
from core.data.dataset import Dataset
from core.data.instances import Instances
from core.data.layouts.registry import layout_of
from core.data.parts import Part
from core.decisions.study_rows import StudyRows
from core.errors import InputError, Location, listing
from core.options.names import folded, lookalike, places_among
from core.problems.batch import Parameters
from core.problems.binding import PerGroup
from core.problems.template import Template
from core.rows.keys import positions
from core.rows.options import Data
from core.rows.rows import Rows

_CODE = r"\+|0\d|\d{12}"  # how a cell starts that would lose a sign, a zero or digits in a spreadsheet


@dataclass(frozen=True)
class Origin:
    """The row of the new file behind each decision. It may hold personal data, so it is never stored."""

    rows: Rows
    index: Ints  # (decisions,) into `rows`, or -1 where a decision stands for no one row
    others: tuple[str, ...]  # the columns that say something about each decision, and are not its key
    unused: tuple[str, ...]  # those of them that are no inputs, such as a name or a phone number

    @classmethod
    def of(cls, dataset: Dataset, index: Ints) -> Self:
        layout, data, template = dataset.layout, dataset.data, dataset.template
        rows = layout.rows
        keys = set(map(rows.find, (*data.instance, *data.item)))
        bound = (column for name in template.parameters() for column in template.bound_columns(name))
        used = set(map(rows.find, (*dataset.kinds, *bound)))
        others = [column for column in rows.views if column not in keys and (index >= 0).any()]
        if layout.items_in_columns:
            others = [column for column in others if column not in used]
        others = dataset.describing_columns(others)
        return cls(rows, index, tuple(others), tuple(column for column in others if column not in used))

    @property
    def lines(self) -> Ints:
        """(decisions,) The rows' numbers, as a spreadsheet shows them."""
        return self.rows.anchor.table.lines[self.rows.anchor.index[self.index]]

    def holds(self, names: Sequence[str]) -> bool:
        """Whether the file has any of these columns, as one that describes each decision and does not identify it.

        `names` are spelled as in the study.
        """
        return any(self.rows.find(name) in self.others for name in names)

    def typed_columns(self, names: Sequence[str]) -> pd.DataFrame:
        """Copy some columns of the file, row by row with the decisions, and with numeric columns as numbers.

        Codes, such as phone numbers, stay text.
        """
        table, as_read = self.columns(names), replace(self.rows, made={})
        for name, cells in table.items():
            if as_read.look(str(name)) == "number" and not cells.str.match(_CODE).any():
                with suppress(InputError):  # a stray word in a column that the study does not use
                    table[name] = np.append(as_read.numbers(str(name)), np.nan)[self.index]
        return table

    def columns(self, names: Sequence[str]) -> pd.DataFrame:
        """Copy some columns of the file, row by row with the decisions, as the text that was read."""
        found = (self.rows.column(name) for name in names)
        cells = {name: np.append(_as_read(self.rows, name), "")[self.index] for name in found}
        return pd.DataFrame(cells, index=pd.RangeIndex(len(self.index)), dtype=object)


def _as_read(rows: Rows, column: str) -> Texts:
    return replace(rows, made={}).text(column)


def can_skip(template: Template, data: Data) -> bool:
    """Whether a user may leave items out of a decision. Each must be a row that the problem can do without."""
    return not (layout_of(data).items_in_columns or template.same_items or template.schedules)


def without_items(dataset: Dataset, part: Part, skip: Collection[str]) -> Part:
    """Leave the items in `skip` out of every instance, and drop an instance that has no others."""
    layout = dataset.layout
    if layout.item_names is None or not can_skip(dataset.template, dataset.data):
        raise InputError(
            "This problem needs all its items in every decision, so none can be left out.",
            code="not_applicable",
        )
    codes, names = pd.factorize(layout.item_names[part.rows])
    found = positions([name.strip() for name in skip], names)
    if unknown := [name for name, place in zip(skip, found, strict=True) if place < 0]:
        raise InputError(
            Location(layout.rows.file()),
            f" has no item {listing(unknown)} to leave out. Its items have names such as {listing(names[:2])}.",
            code="unknown_name",
        )
    if not (kept := ~np.isin(codes, found)).any():
        raise InputError("Every item is left out, so there is nothing to decide.", code="no_data")
    sizes = np.bincount(owners(part.offsets)[kept], minlength=len(part))
    return Part(part.rows[kept], offsets_of(sizes[sizes > 0]), part.names[sizes > 0])


def with_limits_of(instances: Instances, whole: Parameters, names: Texts) -> Instances:
    """Return the instances with the per-instance parameters that they had before any item was left out.

    Those are in `whole`, for the instances `names`. A budget that grows with the list then stays the same, so
    others take the places of those left out.
    """
    same = whole.take(np.flatnonzero(pd.Index(names).isin(instances.features.names)))
    return replace(instances, known=replace(instances.known, per_instance=same.per_instance))


def refuse_renamed_groups(template: Template, known: Parameters, study: StudyRows, file: str) -> None:
    """Refuse a new group that seems to be a renamed or misspelt one, and so would escape its quota or limit.

    That is so if a group with a limit is absent from the file, or has nearly the same name.
    """
    for key, mark in template.marked(PerGroup).items():
        if mark.quota or mark.groups not in known or not (limited := list(getattr(template, key))):
            continue
        labels = [known.labels[code] for code in np.unique(known[mark.groups])]
        places = places_among([*map(folded, labels)], [*map(folded, limited)])
        absent = [name for place, name in enumerate(limited) if place not in places]
        free = (label for label, place in zip(labels, places, strict=True) if place < 0)
        suspects = {
            label: meant for label in free if (meant := lookalike(label, limited) or "".join(absent[:1]))
        }
        studied = set(map(folded, study.known.labels)) if suspects else set()
        for label in (label for label in suspects if folded(label) not in studied):
            group = f"the group '{label}', which the study never saw" if label else "rows with no group"
            raise InputError(
                Location(file),
                f" has {group}, so the limit of '{suspects[label]}' would not hold there. Name the groups as the "
                "study did.",
                code="mismatch",
            )
