"""Taking turns between processes."""

from contextlib import AbstractContextManager
from pathlib import Path


def locked(path: Path, *, wait: bool = True) -> AbstractContextManager[object]:
    from filelock import FileLock  # imported late, since a command that only reads takes no lock

    return FileLock(path, blocking=wait)
