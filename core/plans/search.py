"""Finding the lists that a file of outcomes may be about, so that the rest of a long record is never read."""

from collections.abc import Callable, Sequence

import numpy as np

from core.arrays import Texts
from core.plans.record import Line, Record
from core.rows.keys import JOINT, loose
from core.rows.options import Data


class ListSearch:
    """Reads some `versions` of a plan's lists as they are needed, each at most once. They come in order of date."""

    def __init__(self, versions: Sequence[Line], read: Callable[[Line], Record], data: Data) -> None:
        self.versions, self._read, self._data = versions, read, data
        self._records: dict[int, Record] = {}

    @property
    def latest(self) -> Record:
        return self._record(len(self.versions) - 1)

    def holding(self, keys: Texts) -> list[Record]:
        """Return the records that may hold rows with these keys, or with keys that begin so. The latest is always one.

        A row's key begins with its date or its instance. Where no column names the instance, it may be on any list.
        """
        if self._data.history:
            found = self._covering(np.array(_beginnings(keys, 1), "datetime64[s]").astype(np.int64))
        elif columns := len(self._data.instance):
            found = self._named(_beginnings(keys, columns), columns)
        else:
            found = [True] * len(self.versions)
        return [*map(self._record, np.flatnonzero(found[:-1]).tolist()), self.latest]

    def _covering(self, times: np.ndarray) -> list[bool]:
        """Mark the versions that are the last to start at or before one of these times."""
        starts = np.array([line.time or 0 for line in self.versions])
        ordered = np.sort(starts)
        return np.isin(starts, ordered[np.searchsorted(ordered, times, side="right") - 1]).tolist()

    def _named(self, instances: list[str], columns: int) -> list[bool]:
        """Mark the versions whose key is one of these, however a spreadsheet has respelled it.

        An earlier run of the plan may have named its instances by fewer `columns`.
        """
        given = {_parts(one)[:count] for one in respelled(instances) for count in range(1, columns + 1)}
        return [_parts(one)[:columns] in given for one in respelled([line.key for line in self.versions])]

    def _record(self, place: int) -> Record:
        if place not in self._records:
            self._records[place] = self._read(self.versions[place])
        return self._records[place]


def unescaped(keys: Sequence[str] | Texts) -> Texts:
    """Remove the apostrophe that a printed list puts before keys such as +1-555-0100."""
    return np.array([key.removeprefix("'").replace(JOINT + "'", JOINT) for key in keys], dtype=object)


def respelled(keys: Sequence[str] | Texts) -> Texts:
    """Remove from keys all that printing them and a spreadsheet may have changed."""
    return loose(unescaped(keys))


def _beginnings(keys: Texts, columns: int) -> list[str]:
    """Return the distinct beginnings of these keys: the values of their first `columns`."""
    return list({JOINT.join(_parts(key)[:columns]) for key in keys})


def _parts(key: str) -> tuple[str, ...]:
    return tuple((key + JOINT).split(JOINT)[:-1])
