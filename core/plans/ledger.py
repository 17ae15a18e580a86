"""The rules of a plan's record, in which a list is never changed or lost.

The same rows with the same choices get the recorded decisions back. Other items for the same date are added.
Anything else supersedes the list, whose earlier version is kept.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Ints
from core.decisions.preparing import PreparedRequest
from core.plans.lists import by_list
from core.plans.record import Line, Record
from core.plans.tracking.tracking import Tracking
from core.problems.batch import Parameters
from core.rows.keys import folded


@dataclass(frozen=True)
class LedgerEntry:
    """How one instance's decisions enter the record: as a new version, or as a repeat of a recorded one."""

    record: Record  # the version that answers the request
    order: Ints  # (rows,) where each row of the request is in that record
    superseded: Sequence[Record] = ()  # the versions that give way to it, marked as such
    is_recorded: bool = False  # whether the record already is as the request would leave it
    is_repeat: bool = False  # whether these decisions were made for an earlier request


class Ledger:
    """Works out how each list of one request enters the record: as a repeat, an addition or a replacement.

    With `anew`, decisions that another run has recorded are not reused.
    """

    def __init__(
        self,
        versions: Sequence[Line],
        read: Callable[[Line], Record],
        prepared: PreparedRequest,
        now: datetime,
        *,
        tracking: Tracking,
        anew: bool = False,
    ) -> None:
        self._lists, self._read, self._anew, self._tracking = by_list(versions), read, anew, tracking
        self._now, self._predicted = now.isoformat(timespec="seconds"), prepared.dataset.template.predict
        self._takes_parts = bool(prepared.dataset.data.instance) and prepared.dataset.keys.complete

    def enter(self, new: Record) -> LedgerEntry:
        """Work out how a new list enters the record: as a repeat of a recorded version, or as a new one.

        The entry also has the versions that it supersedes. Nothing is written.
        """
        versions = self._lists.get(new.line.key, [])
        record, order = next(self._repeated(new, versions), (new, np.arange(len(new.keys))))
        line = replace(record.line, instance=new.line.instance, labelled=new.line.labelled)
        if record is not new and not line.superseded:
            line = _with_corrected_readings(line if line.labelled else record.line, new.line)
            return LedgerEntry(
                replace(record, line=line), order, is_recorded=line == record.line, is_repeat=True
            )

        earlier = [self._read(one) for one in versions if not one.superseded]
        if self._takes_parts:
            earlier = [one for one in earlier if shared_rows(one, new)]
        is_repeat = record is not new
        record = replace(
            record,
            line=replace(
                line, version=len(versions) + 1, decided=self._now, superseded=None, withdrawn=False
            ),
        )
        for one in earlier:
            record = self._tracking.inherit_outcomes(record, one)
        superseded = [replace(one, line=replace(one.line, superseded=self._now)) for one in earlier]
        return LedgerEntry(record, order, superseded, is_repeat=is_repeat)

    def _repeated(self, new: Record, versions: Sequence[Line]) -> Iterator[tuple[Record, Ints]]:
        """Yield the recorded versions that `new` repeats, latest first, each with the position in it of each new row.

        A repeat has the same rows, holdout share, options, known parameters and history. With `anew`, it must also
        be by the same run.
        """
        for line in reversed(versions):
            is_same = line.digest == new.line.digest and line.holdout == new.line.holdout
            if not is_same or (self._anew and line.run != new.line.run):
                continue
            old = self._read(line)
            order = pd.Index(old.keys).get_indexer(pd.Index(new.keys))
            known = [name for name in _names(new.forecast) if name not in self._predicted]
            if (
                _rules(old) == _rules(new)
                and _agree(old, new, known, order)
                and self._same_past(old, new, order)
            ):
                yield old, order

    def _same_past(self, old: Record, new: Record, order: Ints) -> bool:
        """Whether two lists were decided from the same history. True if the data is no history.

        A run may read more of the past than its inputs show, so the predictions and decisions are compared. Lists
        by different runs also pass if their inputs are the same.
        """
        if not new.line.past or (old.line.run != new.line.run and old.line.past == new.line.past):
            return True
        return _agree(old, new, self._predicted, order) and np.allclose(
            np.sort(old.decision), np.sort(new.decision)
        )


def shared_rows(first: Record, second: Record) -> int:
    return int(pd.Index(folded(first.keys)).isin(folded(second.keys)).sum())


def in_order(values: np.ndarray, order: Ints) -> np.ndarray:
    """Put a record's values in the order of a request's rows. Those of a wide file's single row stay as they are."""
    return values[order] if len(values) == len(order) else values


def _with_corrected_readings(recorded: Line, new: Line) -> Line:
    """Return the recorded list's summary, with the drift statistics of `new` if that corrects a mistyped cell.

    It does if the recorded list had a suspect cell, and the same run now finds other statistics. The decisions may
    be the same, but the typo should no longer raise an alarm.
    """
    if not recorded.suspects or recorded.run != new.run or recorded.inputs == new.inputs:
        return recorded
    return replace(recorded, inputs=new.inputs, input_totals=new.input_totals, suspects=new.suspects)


def _names(parameters: Parameters) -> list[str]:
    return [*parameters.per_item, *parameters.per_instance]


def _rules(record: Record) -> Mapping[str, Any]:
    """Return the options that the user set for a list, such as quotas, other than its parameters and skipped items."""
    return {
        key: one for key, one in record.line.choices.items() if key not in (*_names(record.forecast), "skip")
    }


def _agree(old: Record, new: Record, names: Sequence[str], order: Ints) -> bool:
    """Whether two lists have the same values for the parameters `names`, to seven digits."""
    for name in names:
        if name not in old.forecast:
            return False
        then, now = old.forecast[name], new.forecast[name]
        then = in_order(then, order) if name in old.forecast.per_item else then
        if then.shape != now.shape or then.dtype != now.dtype:
            return False
        if now.dtype.kind == "i":
            if (folded(old.forecast.labels)[then] != folded(new.forecast.labels)[now]).any():
                return False
        elif not np.allclose(then, now, rtol=1e-7, atol=1e-12, equal_nan=True):
            return False
    return True
