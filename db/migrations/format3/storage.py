"""Rewriting rows and archives as formats 1 to 3 store them."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
import sqlalchemy as sa

DESCRIPTION = "description.json"


class Archive(NamedTuple):
    """The contents of a stored `.npz` file: a JSON description, and arrays by name."""

    description: dict[str, Any]
    arrays: dict[str, np.ndarray]

    @classmethod
    def read(cls, content: bytes) -> Self | None:
        """Parse the bytes of a stored `.npz` file, or return None if it is damaged.

        A damaged file is refused when it is used, and must not keep the whole folder from opening.
        """
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as file:
                # A damaged index can turn the later entries into a comment, which hides them.
                if any(entry.comment for entry in file.infolist()) or file.testzip():
                    return None
            with np.load(io.BytesIO(content), allow_pickle=False) as file:
                arrays = dict(file)
            return cls(json.loads(arrays.pop(DESCRIPTION).tobytes()), arrays)
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, ValueError):
            return None

    def to_bytes(self) -> bytes:
        buffer, description = io.BytesIO(), np.frombuffer(json.dumps(self.description).encode(), np.uint8)
        np.savez_compressed(buffer, allow_pickle=False, **{DESCRIPTION: description}, **self.arrays)
        return buffer.getvalue()


def rewriting(
    connection: sa.Connection, name: str, **columns: type[sa.types.TypeEngine]
) -> Iterator[dict[str, Any]]:
    """Yield each row of the table `name` as a dict of these columns, and write the caller's changes to it back."""
    table = sa.table(name, sa.column("rowid"), *(sa.column(*column) for column in columns.items()))
    for rowid in connection.scalars(sa.select(table.c.rowid)).all():
        own = table.c.rowid == rowid
        row = connection.execute(sa.select(*table.c[*columns]).where(own)).one()._asdict()
        yield row
        connection.execute(table.update().where(own).values(row))
