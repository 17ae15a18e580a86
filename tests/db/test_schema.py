import shutil
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from db import schema
from db.home import DATABASE, home_folder, open_home
from db.models import Base
from db.results import result_records
from tests.db.cases import drain, is_sound, submit_offers
from tests.refusals import refused

NEXT = f"""
import sqlalchemy as sa
from alembic import op

revision, down_revision = "{schema.REVISION + 1}", "{schema.REVISION}"

def upgrade():
    with op.batch_alter_table("studies", recreate="always") as table:
        table.add_column(sa.Column("remark", sa.String))
"""


def ask(database, statement):
    with closing(sqlite3.connect(database)) as connection, connection:
        return connection.execute(statement).fetchall()


def pretend_next_release(monkeypatch, folder, migration):
    shutil.copytree(schema.MIGRATIONS, folder)
    (folder / "versions" / "next.py").write_text(migration)
    monkeypatch.setattr(schema, "MIGRATIONS", folder)
    monkeypatch.setattr(schema, "REVISION", schema.REVISION + 1)


def test_models_and_migrations_agree(home):
    assert ScriptDirectory(str(schema.MIGRATIONS)).get_current_head() == str(schema.REVISION)
    with home.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def test_an_upgrade_backs_up_first_and_keeps_the_rows_of_a_rebuilt_table(home, tmp_path, monkeypatch):
    study_id, present = submit_offers(home), schema.REVISION
    drain(home)
    before = result_records(home, study_id)
    pretend_next_release(monkeypatch, tmp_path / "migrations", NEXT)

    with closing(open_home(home.folder)) as upgraded:
        assert result_records(upgraded, study_id) == before
        assert is_sound(upgraded)
    assert ask(home.folder / DATABASE, "SELECT remark FROM studies") == [(None,)]
    backup = home.folder / f"before-upgrade-from-{present}.sqlite"
    assert ask(backup, "SELECT version_num, name FROM alembic_version, studies") == [(str(present), "Offers")]


def test_an_upgrade_that_fails_changes_nothing(home, tmp_path, monkeypatch):
    submit_offers(home)
    before = ask(home.folder / DATABASE, "SELECT * FROM studies, alembic_version")
    pretend_next_release(monkeypatch, tmp_path / "migrations", NEXT + "    1 / 0\n")
    with pytest.raises(ZeroDivisionError):
        open_home(home.folder)
    assert ask(home.folder / DATABASE, "SELECT * FROM studies, alembic_version") == before


def test_a_newer_folder_is_refused_untouched(home):
    home.close()
    (home.folder / "schema.lock").unlink()
    ask(home.folder / DATABASE, f"UPDATE alembic_version SET version_num = '{schema.REVISION + 1}'")
    before = {path: path.read_bytes() for path in home.folder.iterdir()}
    with refused("storage", "newer"):
        open_home(home.folder)
    assert {path: path.read_bytes() for path in home.folder.iterdir()} == before


@pytest.mark.parametrize(
    ("content", "refusal"),
    [(b"", refused("storage", "not a dflboard")), (b"junk" * 99, refused("storage", "not a database"))],
)
def test_a_file_that_is_no_database_of_ours_is_left_alone(tmp_path, content, refusal):
    (tmp_path / DATABASE).write_bytes(content)
    with refusal:
        open_home(tmp_path)
    assert (tmp_path / DATABASE).read_bytes() == content


def test_the_flag_comes_before_the_variable(tmp_path, monkeypatch):
    monkeypatch.setenv("DFLBOARD_HOME", str(tmp_path / "variable"))
    assert (home_folder().name, home_folder(tmp_path / "flag").name) == ("variable", "flag")
