"""Predictions made elsewhere, matched to a study's rows by its keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, owners
from core.data.keys import Keys
from core.data.layouts.layout import Layout
from core.errors import InputError, Location, listing
from core.history.table.table import HistoryTable
from core.rows.keys import JOINT, key_names, refuse_repeats
from core.rows.rows import Rows
from core.tables import Table

NEW_PREDICTIONS = "the file of predictions"  # its name among the files of a request to decide


@dataclass(frozen=True)
class ExternalPredictions:
    """The predictions of a file, in the order of a dataset's rows."""

    file: str
    layout: Layout
    values: Floats  # (rows, outputs) NaN for the rows that the file lacks

    @classmethod
    def read(
        cls,
        table: Table,
        layout: Layout,
        history: HistoryTable | None,
        keys: Keys,
        targets: Sequence[str],
        width: int,
        allows_surplus: bool,
    ) -> Self:
        """Read `width` columns of predictions from `table`, and match its rows to the dataset's by their keys.

        The columns must be named like the `targets`, unless there is only one.
        """
        given = Rows.of(table)
        columns = _value_columns(table, (*layout.data.instance, *layout.data.item), targets, width)
        if not (history and history.items_in_columns):  # there, a blank is how an item is absent
            for column in columns:
                given.filled(column, "the prediction")
        found = _matching_rows(given, layout, keys, allows_surplus)
        values = as_outputs(given.take(found), columns, history)
        return cls(table.name, layout, np.where(found[:, None] < 0, np.nan, values))

    def at(self, rows: Ints) -> Floats:
        """(rows, outputs) The predictions for some rows. Refuses if the file lacks any of them."""
        if len(lacking := rows[np.isnan(self.values[rows]).any(axis=1)]):
            names = self.layout.names[owners(self.layout.offsets)[lacking]]
            if self.layout.item_names is not None and not self.layout.deals_rows:
                names = names + JOINT + self.layout.item_names[lacking]
            raise InputError(
                Location(self.file),
                f" has no prediction for {listing(names, most=3)}. Add the missing keys.",
                code="missing_rows",
            )
        return self.values[rows]


def as_outputs(rows: Rows, columns: Sequence[str], history: HistoryTable | None) -> Floats:
    """Read some columns as predictions, (rows, outputs). They must be laid out as the target columns are.

    `rows` must match the dataset's, row for row.
    """
    if history and len(columns) > 1:  # the file has a column per item, and the long table a row
        return history.by_item(rows, columns)[:, None]
    return np.column_stack([rows.numbers(column) for column in columns])


def _value_columns(table: Table, keys: Sequence[str], targets: Sequence[str], count: int) -> list[str]:
    """Choose the `count` columns of predictions: those named like the `targets`, or else the only one that is no key.

    Any other table is refused.
    """
    if len(targets) == count and all(map(table.find, targets)):
        return [table.column(name) for name in targets]
    others = [column for column in table.columns if column not in set(map(table.find, keys))]
    if len(others) == count == 1:
        return others
    wanted = f"the columns {listing(targets)}" if targets else "one column of predictions"
    raise InputError(
        Location(table.name),
        f" must hold {wanted}, besides the keys. It has {listing(others)}.",
        code="bad_table",
    )


def _matching_rows(given: Rows, layout: Layout, own_keys: Keys, allows_surplus: bool) -> Ints:
    """For each row of the study, find the row of the predictions file (`given`) with the same key, or -1.

    Rows without keys are matched in order. Repeated keys are refused, and surplus ones unless allowed.
    """
    rows, keys = layout.rows, (*layout.data.instance, *layout.data.item)
    if not own_keys.complete:
        if len(given) != len(rows.anchor.table):
            raise InputError(
                Location(given.file()),
                f" has {len(given):,} rows and {rows.file()} has {len(rows.anchor.table):,}. The study's rows "
                "have no keys, so they are matched in order and must be equally many.",
                code="mismatch",
            )
        return rows.anchor.index
    for key in keys:
        given.column(key, "the study's key")
    theirs, ours = np.split(own_keys.shared_with(given), [len(given)])
    refuse_repeats(given, keys, theirs, "Give each one prediction.")
    if not allows_surplus and (surplus := ~np.isin(theirs, ours)).any():
        raise InputError(
            Location(given.file(), given.line(int(surplus.argmax()))),
            f": the study has no {listing(key_names(given, keys)[surplus], most=3)}. Remove the surplus keys.",
            code="mismatch",
        )
    return pd.Index(theirs).get_indexer(ours)
