"""Errors of the disk and the database, turned into messages that say what to do."""

import errno
import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy.exc import DBAPIError

from core.errors import InputError

_ADVICE = {
    sqlite3.SQLITE_IOERR: "Check that its disk works and has free space.",
    sqlite3.SQLITE_BUSY: "Another program holds it. Try again when that has ended.",
    sqlite3.SQLITE_CANTOPEN: "Check the folder's permissions and free space.",
    sqlite3.SQLITE_READONLY: "Check the folder's permissions.",
    sqlite3.SQLITE_CORRUPT: "Open a backup with --home.",
    sqlite3.SQLITE_NOTADB: "Open a backup with --home.",
}


class StorageError(InputError):
    """The home folder could not be read or written. What was stored before is as it was."""

    code = "storage"


class NotFoundError(InputError):
    """The home folder has no study or run of this number."""

    code = "not_found"

    def __init__(self, kind: str, number: int) -> None:
        super().__init__(f"There is no {kind} {number} in this home folder. It may have been deleted.")


@contextmanager
def storage_errors(folder: Path) -> Iterator[None]:
    """Turn errors of the disk or the database in the block into a StorageError that says what to do.

    Other SQL errors, such as a broken constraint, pass through.
    """
    full = f"There is no space left on the disk of {folder}. Free some space, then try again."
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise StorageError(full) from None
        raise StorageError(f"{error.filename or folder} cannot be used: {error.strerror}.") from None
    except json.JSONDecodeError:
        raise StorageError(f"The database in {folder} is damaged. Open a backup with --home.") from None
    except (DBAPIError, sqlite3.Error) as error:
        cause = error.orig if isinstance(error, DBAPIError) else error
        code = getattr(cause, "sqlite_errorcode", 0) & 0xFF  # the higher bits refine the code
        if code == sqlite3.SQLITE_FULL:
            raise StorageError(full) from None
        if code in _ADVICE:
            raise StorageError(f"The database in {folder} cannot be used: {cause}. {_ADVICE[code]}") from None
        raise
