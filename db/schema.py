"""Creating the database, and bringing an older one up to date."""

from pathlib import Path

from db.connection import connect, copy_database, open_sqlite
from db.errors import StorageError
from db.locks import locked

REVISION = 4  # the number of the last migration, repeated here so that a start need not import Alembic
MIGRATIONS = Path(__file__).parent / "migrations"


def create_or_upgrade(database: Path) -> None:
    if _revision(database) == REVISION:
        return
    with locked(database.with_name("schema.lock")):
        revision = _revision(database)  # another command may have held the lock for the same purpose
        if revision == REVISION:
            return
        if revision:
            copy_database(database, database.with_name(f"before-upgrade-from-{revision}.sqlite"))
            migrate(database)
        else:
            _create(database)


def migrate(database: Path) -> None:
    """Apply the missing migrations, all or none."""
    from alembic import command
    from alembic.config import Config

    # Rebuilding a table with foreign keys on would delete the rows that cascade from it.
    engine = connect(database, foreign_keys=False)
    try:
        with engine.execution_options(write=True).begin() as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, str(REVISION))
    finally:
        engine.dispose()


def _create(database: Path) -> None:
    """Build the file under another name, so that no other command sees it half made."""
    unfinished = database.with_name(f"{database.name}.partial")
    for leftover in database.parent.glob(f"{unfinished.name}*"):
        leftover.unlink()
    migrate(unfinished)
    with open_sqlite(unfinished) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
    unfinished.replace(database)


def _revision(database: Path) -> int:
    """Return the database's format number, or 0 if there is none. Refuse a newer one, without changing its folder."""
    if not database.exists():
        return 0
    # A writable connection would merge an existing write-ahead log, and a read-only one would create one.
    mode = "ro" if Path(f"{database}-wal").exists() else "rw"
    with open_sqlite(database, mode) as connection:
        if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").fetchone():
            raise StorageError(f"{database} is not a dflboard database. Choose another folder with --home.")
        (revision,) = connection.execute("SELECT version_num FROM alembic_version").fetchone()
    if not revision.isdecimal() or int(revision) > REVISION:
        raise StorageError(
            f"{database.parent} was written by a newer dflboard (format {revision}, and this release reads "
            f"up to {REVISION}). It was left as it is. Upgrade dflboard, or choose another folder."
        )
    return int(revision)
