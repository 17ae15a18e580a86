"""The home folder. One `Home` may be shared by threads, and several processes may open the same folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from platformdirs import user_data_path
from sqlalchemy import select
from sqlalchemy.orm import Session

from db.connection import connect
from db.errors import NotFoundError, StorageError, storage_errors
from db.locks import locked
from db.models import RunRow, StudyRow, SuiteRow, UploadRow
from db.schema import create_or_upgrade
from db.store import Store

DATABASE = "dflboard.sqlite"
Row = TypeVar("Row", StudyRow, RunRow, SuiteRow)


class Home:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.store = Store(folder)
        self.engine = connect(folder / DATABASE)
        self._writer = self.engine.execution_options(write=True)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        """A read transaction on a snapshot. It neither waits for a writer nor blocks one."""
        with storage_errors(self.folder), Session(self.engine) as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """Open a write transaction, which succeeds or fails as a whole. Writers take turns."""
        with (
            storage_errors(self.folder),
            Session(self._writer, expire_on_commit=False) as session,
            session.begin(),
        ):
            yield session

    @contextmanager
    def lock_files(self, *, wait: bool = True) -> Iterator[None]:
        """Keep others from adding uploads and from removing any file. Take this before `writing`."""
        with storage_errors(self.folder), locked(self.folder / "files.lock", wait=wait):
            yield

    @contextmanager
    def lock_plan(self, plan_id: int) -> Iterator[None]:
        """Keep others from changing a plan's record. A write transaction will not do, since scoring can take long."""
        with storage_errors(self.folder), locked(self.folder / f"plan-{plan_id}.lock"):
            yield

    def has_supervisor(self) -> bool:
        """Whether some process is training what is queued here."""
        try:
            with locked(self.folder / "supervisor.lock", wait=False):
                return False
        except TimeoutError:
            return True

    def remove_unused_files(self) -> None:
        """Remove the files that no study uses. Hold `lock_files`, or a study being submitted would lose its uploads."""
        with self.reading() as session:
            uploads = set(session.scalars(select(UploadRow.name)))
            self.store.keep_only(uploads, set(session.scalars(select(StudyRow.id))))

    def remove_partial_files(self) -> None:
        """Delete the temporary files of interrupted writes. If the folder is busy or read-only, leave them."""
        if not self.store.partial_files():
            return
        # Uploads are written under the first lock and policies under the second, so none is being written now.
        with suppress(StorageError), self.lock_files(wait=False), self.writing() as session:
            uploads = {self.store.uploads / name for name in session.scalars(select(UploadRow.name))}
            for path in self.store.partial_files() - uploads:  # a user's file may have any name
                path.unlink()

    def close(self) -> None:
        self.engine.dispose()


def home_folder(given: Path | None = None) -> Path:
    folder = given or Path(os.environ.get("DFLBOARD_HOME") or user_data_path("dflboard", appauthor=False))
    return folder.expanduser().resolve()


def open_home(given: Path | None = None) -> Home:
    """Open a home folder, and create or upgrade it if needed.

    The default is DFLBOARD_HOME, or the user's data folder.
    """
    folder = home_folder(given)
    with storage_errors(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        create_or_upgrade(folder / DATABASE)
    home = Home(folder)
    home.remove_partial_files()
    return home


def fetch(session: Session, table: type[Row], number: int) -> Row:
    """Return the study, run or suite with an id that a user gave, or raise NotFoundError."""
    row = session.get(table, number) if 0 < number < 2**63 else None
    if row is None:
        raise NotFoundError(table.__name__.removesuffix("Row").lower(), number)
    return row
