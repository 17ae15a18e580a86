"""How SQLite is opened."""

import json
import sqlite3
from contextlib import AbstractContextManager, closing
from functools import partial
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event

BUSY_SECONDS = 30


def connect(database: Path, *, foreign_keys: bool = True) -> Engine:
    """Return an engine for an SQLite database. A transaction reads a snapshot, and takes no lock until it writes.

    With the execution option `write`, it takes the write lock as it begins.
    """
    engine = create_engine(
        URL.create("sqlite", database=str(database)),
        connect_args={"timeout": BUSY_SECONDS},
        max_overflow=-1,  # every open browser tab is a thread, and none should wait for a connection
        hide_parameters=True,  # or an error would put users' data in the log
        json_serializer=partial(json.dumps, default=lambda array: array.tolist()),
        json_deserializer=json.JSONDecoder(parse_constant=lambda _: None).decode,  # NaN is read as null
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.isolation_level = None  # the driver would begin a transaction only at its first write
        connection.execute(f"PRAGMA foreign_keys = {int(foreign_keys)}")
        connection.execute("PRAGMA secure_delete = ON")
        connection.create_function(
            "casefold", 1, str.casefold, deterministic=True
        )  # lower() knows only ASCII

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # Taking the lock before reading is what keeps a read-modify-write from losing an update.
        writes = connection.get_execution_options().get("write")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine


def open_sqlite(database: Path, mode: str = "rwc") -> AbstractContextManager[sqlite3.Connection]:
    """Connect without SQLAlchemy, for use in a `with` block. `mode` is SQLite's: ro, rw or rwc."""
    return closing(sqlite3.connect(f"{database.as_uri()}?mode={mode}", uri=True, timeout=BUSY_SECONDS))


def copy_database(source: Path, target: Path) -> None:
    """Make a consistent copy of a database, even while it is being written."""
    unfinished = target.with_name(f"{target.name}.partial")
    unfinished.unlink(missing_ok=True)
    try:
        with open_sqlite(source) as original, open_sqlite(unfinished) as copy:
            original.backup(copy)
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)
