"""Names a plan's lists where no column does, as with a call list, and recognises a list that comes again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import chain, count

import numpy as np

from core.errors import InputError
from core.options.names import folded
from core.plans.record import Line, Record
from core.rows.keys import JOINT

CORRECTION = timedelta(hours=24)  # within which a list that is mostly the same stands for the one before
CORRECTABLE = 5  # how many of the latest lists are compared


class ListNamer:
    """Names new lists. Each gets the user's label, or else the day of its decision: 2025-03-14, 2025-03-14 (2)."""

    def __init__(self, versions: Sequence[Line], read: Callable[[Line], Record], now: datetime) -> None:
        self._read = read
        # A withdrawn list is recognised too, or else withdrawing it would be a way to draw its lots again.
        self._current = {line.key: line for line in versions if not line.superseded or line.withdrawn}
        self._by_name = {folded(line.instance): line for line in self._current.values()}
        self._by_digest = {line.digest: self._current[line.key] for line in versions}
        self._open = [line for line in self._current.values() if is_open(line, now)]
        self._unnamed = {line.digest: line for line in self._open if not line.labelled}
        self._free = self._untaken(_numbered(now.astimezone().date().isoformat()))

    def given_to(self, record: Record, label: str | None, *, has_keys: bool) -> Record:
        """Return the record with its list's key and name, which may be those of a list that is already recorded.

        That list is found by its `label`, by having the same rows or, with `has_keys`, by being recent and having
        mostly the same rows. A new list is named by its label, or else by today's date.
        """
        digest = record.line.digest
        if label is not None:
            # A label for the rows of an open list names that list. Its key stays, and with it its lots.
            known = self._by_name.get(folded(label)) or self._unnamed.get(digest)
            key = known.key if known else folded(next(self._untaken(_numbered(label))))
            name = known.instance if known and folded(known.instance) == folded(label) else label
            line = replace(record.line, key=key, instance=name, labelled=True)
        # Without keys, two lists of different people can have most of their inputs in common.
        elif known := self._by_digest.get(digest) or (self._corrected_by(record) if has_keys else None):
            line = replace(record.line, key=known.key, instance=known.instance, labelled=known.labelled)
        else:
            line = replace(record.line, key=folded(name := next(self._free)), instance=name)
        return replace(record, line=line)

    def _corrected_by(self, record: Record) -> Line | None:
        """Return a recent list with no outcomes that shares over half its rows with this one, or else None."""
        for line in reversed([line for line in self._open if line.rows > 1][-CORRECTABLE:]):
            shared = np.isin(record.whole_rows, self._read(line).whole_rows).sum()
            if shared > max(record.line.rows, line.rows) / 2:
                return line
        return None

    def _untaken(self, names: Iterator[str]) -> Iterator[str]:
        taken = {*self._current, *self._by_name}
        return (name for name in names if folded(name) not in taken)


def is_open(line: Line, now: datetime) -> bool:
    """Whether a list is recent and has no outcomes, so that a similar file counts as its correction."""
    return not line.known and now - datetime.fromisoformat(line.decided) < CORRECTION


def labels_for(label: str | None, records: Sequence[Record]) -> Sequence[str | None]:
    """Return a list name for each record: `label`, with the instance's name added if there are several.

    Without a label they are all None. A label is refused if a column of the file names the lists.
    """
    if label is None:
        return [None] * len(records)
    if records[0].line.key:
        raise InputError(
            "This plan's decisions are named by a column of the file, so they take no label.",
            code="not_applicable",
        )
    label = checked_label(label)
    return [label] if len(records) == 1 else [label + JOINT + record.line.instance for record in records]


def checked_label(label: str) -> str:
    """Return a list's name with single spaces. Refuse one that is empty or over 100 characters long."""
    if not 0 < len(label := " ".join(label.split())) <= 100:
        raise InputError("A label must have between 1 and 100 characters.", code="bad_option")
    return label


def _numbered(name: str) -> Iterator[str]:
    return chain([name], (f"{name} ({number})" for number in count(2)))
