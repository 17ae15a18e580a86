"""The items file: a row of constants for each item."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from core.arrays import Ints, Texts
from core.errors import InputError, Location
from core.rows.keys import key_codes, key_names, positions, refuse_repeats
from core.rows.rows import Rows, View
from core.tables import Table


@dataclass(frozen=True)
class ItemsFile:
    """A table with a row of constants for each item, which can be joined to a study's rows."""

    table: Table
    key: tuple[str, ...]  # its columns that name the items
    shared: bool  # whether they are the study's `item` columns, or some of them

    @classmethod
    def naming(cls, table: Table, names: Sequence[str] | Texts) -> Self:
        """Make an items file from a table that has none of the study's `item` columns.

        Its key is the first column that holds all the items' `names`, or else the table's first column.
        """
        # A column of numbers can hold the names 1, 2 and 3 by chance.
        others = (column for column in table.columns[1:] if table.look(column) == "text")
        keys = (
            column
            for column in (table.columns[0], *others)
            if (positions(names, pd.unique(table.text(column))) >= 0).all()
        )
        return cls(table, (next(keys, table.columns[0]),), shared=False)

    @property
    def names(self) -> Texts:
        return key_names(Rows.of(self.table), self.key)

    def rows(self, names: Sequence[str] | Texts) -> Ints:
        """Return the index of the file's row for each item name. Refuses a missing or a repeated item."""
        listed = Rows.of(self.table)
        refuse_repeats(listed, self.key, key_codes([listed], self.key), "Give each item one row.")
        found = positions(names, self.names)
        if (found < 0).any():
            advice = (
                "Add one, or correct the spelling. To give a plan the newer file, retrain it (refit --items)."
            )
            if not self.shared:
                advice = (
                    f"Its first column, '{self.key[0]}', must name every item. Where each item has a column of its "
                    "own, that column's name is the item's."
                )
            raise InputError(
                Location(self.table.name),
                f" has no row for the item '{names[int(found.argmin())]}'. {advice}",
                code="missing_rows",
            )
        return found

    def join(self, rows: Rows, names: Texts) -> Rows:
        """Return `rows` with this file's columns of constants added. `names` is the item of each row."""
        index = self.rows(key_names(rows, self.key) if self.shared else names)
        keys = set(map(self.table.column, self.key))
        added = [name for name in self.table.columns if name not in keys and not rows.find(name)]
        return rows.with_views({name: View(self.table, name, index) for name in added})

    def order(self, names: Texts) -> Ints:
        """Return the indices that sort `names` into the file's order. Names that it lacks come first, as they were."""
        return np.argsort(positions(names, pd.unique(self.names)), kind="stable")
