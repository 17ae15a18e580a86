"""A consistent copy of a home folder that is in use."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from core.errors import InputError
from db.connection import copy_database
from db.errors import storing
from db.home import DATABASE, Home
from db.store import Store


def back_up(home: Home, target: Path) -> None:
    """Training goes on meanwhile. Submitting and deleting wait. A backup that fails leaves nothing behind."""
    target = target.expanduser().resolve()
    if target.is_relative_to(home.folder):
        raise InputError(f"{target} is inside the home folder. Choose a place outside it for the backup.")
    with home.holding_files(), storing(target):
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise InputError(
                f"{target} already holds something. Choose a new or empty folder for the backup."
            )
        target.mkdir(mode=0o700, parents=True, exist_ok=True)
        # The database gets its name last, so that a backup that was cut short cannot pass for a whole one.
        snapshot, copy = target / "unfinished-backup.sqlite", Store(target)
        try:
            copy_database(home.folder / DATABASE, snapshot)
            for path in _files_of(snapshot, home.store):
                destination = target / path.relative_to(home.folder)
                destination.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, destination)
            snapshot.replace(target / DATABASE)
        except BaseException:
            snapshot.unlink(missing_ok=True)
            for folder in (copy.uploads, copy.policies):
                shutil.rmtree(folder, ignore_errors=True)
            raise


def _files_of(database: Path, store: Store) -> list[Path]:
    with closing(sqlite3.connect(database)) as connection:
        uploads = connection.execute("SELECT DISTINCT name FROM uploads").fetchall()
        done = connection.execute("SELECT study_id, id FROM runs WHERE status = 'done'").fetchall()
    return [store.uploads / name for (name,) in uploads] + [store.policy(*ids) for ids in done]
