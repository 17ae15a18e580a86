"""Arrays and a JSON description in one `.npz` file. Nothing is pickled."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from core.arrays import Arrays
from core.errors import InputError

DESCRIPTION = "description.json"


def pack(description: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> bytes:
    """Return the bytes of an archive that holds the description and the arrays."""
    written = np.frombuffer(json.dumps(description, allow_nan=False).encode(), dtype=np.uint8)
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **{DESCRIPTION: written}, **arrays)
    return buffer.getvalue()


def unpack(content: bytes) -> tuple[dict[str, Any], Arrays]:
    """Return an archive's description and arrays, or refuse one that is damaged."""
    if not is_intact(content):
        raise InputError(
            "A stored result of this study is damaged. Open a backup, or run the study again.", code="storage"
        )
    with np.load(io.BytesIO(content), allow_pickle=False) as archive:
        arrays = dict(archive)
    return json.loads(arrays.pop(DESCRIPTION).tobytes()), arrays


def is_intact(content: bytes) -> bool:
    """Whether the archive is complete and every array in it matches its checksum."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            # `pack` writes no comments. A damaged index can turn the later entries into one, which hides them.
            hides_entries = any(entry.comment for entry in archive.infolist())
            return DESCRIPTION + ".npy" in archive.namelist() and not hides_entries and not archive.testzip()
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        return False
