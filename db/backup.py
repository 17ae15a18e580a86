"""A consistent copy of a home folder that is in use."""

import shutil
from pathlib import Path

from core.errors import InputError
from db.connection import copy_database, open_sqlite
from db.errors import StorageError, storage_errors
from db.home import DATABASE, Home
from db.store import Store, check_policy, check_upload


def back_up(home: Home, target: Path) -> list[str]:
    """Copy the database and every intact file. Returns a message for each thing that is damaged or missing.

    Training goes on meanwhile, while submitting and deleting wait. A backup that fails leaves nothing behind.
    """
    target = target.expanduser().resolve()
    if target.is_relative_to(home.folder):
        raise InputError(
            f"{target} is inside the home folder. Choose a place outside it for the backup.",
            code="bad_option",
        )
    with home.lock_files(), storage_errors(target):
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise InputError(
                f"{target} already holds something. Choose a new or empty folder for the backup.",
                code="bad_option",
            )
        target.mkdir(mode=0o700, parents=True, exist_ok=True)
        # The database gets its name last, so that a backup that was cut short cannot pass for a whole one.
        snapshot, copy = target / "unfinished-backup.sqlite", Store(target)
        try:
            copy_database(home.folder / DATABASE, snapshot)
            faults = _copy_files(snapshot, home, target)
            snapshot.replace(target / DATABASE)
        except BaseException:
            snapshot.unlink(missing_ok=True)
            for folder in (copy.uploads, copy.policies):
                shutil.rmtree(folder, ignore_errors=True)
            raise
    return faults


def _copy_files(database: Path, home: Home, target: Path) -> list[str]:
    """Copy the uploads and policies that the database refers to into `target`, skipping damaged or missing ones.

    Return a message for each that is skipped, and one if the database itself is damaged.
    """
    with open_sqlite(database) as connection:
        (integrity,) = connection.execute("PRAGMA quick_check(1)").fetchone()
        uploads = connection.execute("SELECT DISTINCT name FROM uploads").fetchall()
        done = connection.execute("SELECT study_id, id FROM runs WHERE status = 'done'").fetchall()
    faults = [] if integrity == "ok" else [f"{home.folder / DATABASE} is damaged, and was copied as it is."]
    checks = {home.store.uploads / name: check_upload for (name,) in uploads}
    checks |= {home.store.policy(*ids): check_policy for ids in done}
    for path, check in checks.items():
        try:
            check(path)
        except StorageError as error:
            faults.append(f"Left out: {error}")
            continue
        destination = target / path.relative_to(home.folder)
        destination.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, destination)
    return faults
