"""A large study that the command has prepared, for its workers to share instead of each preparing its own.

It is pickled into a file without a name, which is gone with the last of these processes, however they end. Workers
map its arrays, so memory holds only those that training reads, and holds them once.
"""

import copyreg
import io
import mmap
import os
import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from core.runs.prepare import PreparedStudy
from core.study.schema import Study
from core.tables import Files
from db.uploads import Uploads
from jobs.environment import release_memory
from jobs.messages import Handover

FEWEST_ROWS = 100_000  # a smaller study is prepared in less time than a worker takes to start
_ALIGNMENT = 64


def hand_over(prepared: PreparedStudy, stored: Study, uploads: Path, file: IO[bytes]) -> Handover | None:
    """Pickle a prepared study into `file` for the workers to share, and return where they find it.

    Return None if it is small or cannot be written, so that each worker prepares its own. `stored` is the same study
    with its files named as they are in the folder `uploads`.
    """
    names, stored_names = prepared.study.files(), stored.files()
    # Two files with the same name and content are stored as one, and the names then do not pair up.
    if len(prepared.dataset.layout.rows) < FEWEST_ROWS or len(stored_names) < len(names):
        return None
    fold = prepared.folds[-1]
    for part in (fold.train, fold.validation, fold.test):
        release_memory()
        prepared.encoded(fold).features(part)

    objects, arrays, spans = io.BytesIO(), list[pickle.PickleBuffer](), []
    copies = uploads, dict(zip(names, stored_names, strict=True))
    pickler = pickle.Pickler(objects, protocol=5, buffer_callback=arrays.append)
    pickler.dispatch_table = copyreg.dispatch_table | {Files: lambda files: (_StoredCopies, copies)}
    try:
        pickler.dump(prepared)
        for content in (objects.getbuffer(), *(array.raw() for array in arrays)):
            start = file.seek(-file.tell() % _ALIGNMENT, io.SEEK_CUR)
            spans.append(slice(start, start + file.write(content)))
        file.flush()
    except (pickle.PicklingError, AttributeError, TypeError, OSError):  # a plug-in's objects, or a full disk
        os.ftruncate(file.fileno(), 0)
        return None
    return Handover(stored.to_dict(), file.fileno(), spans)


def take_over(handover: Handover) -> PreparedStudy:
    whole = memoryview(mmap.mmap(handover.descriptor, 0, access=mmap.ACCESS_COPY))
    objects, *arrays = (whole[span] for span in handover.spans)
    return pickle.loads(objects, buffers=arrays)


class _StoredCopies(Uploads):
    """Reads a study's files from their copies in the home folder, since the user's own may change mid-run."""

    def __init__(self, folder: Path, stored_names: Mapping[str, str]) -> None:
        super().__init__(folder)
        self._stored_names = stored_names

    def read(self, name: str) -> bytes:
        return super().read(self._stored_names[name])
