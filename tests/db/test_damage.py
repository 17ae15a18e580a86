"""Stored files that a crash, a full disk or a careless copy has damaged."""

import sqlite3
import threading
from contextlib import closing, suppress

import numpy as np
import pytest

from core.errors import InputError
from core.evaluation.archive import pack, unpack
from db.backup import back_up
from db.home import DATABASE, open_home
from db.results import result_records, verdict_entries
from db.studies import export_study, get_study
from tests.db.cases import drain, stored_files, submit_offers
from tests.refusals import refused


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda path: path.write_bytes(path.read_bytes().replace(b"1", b"7", 1)), "is damaged"),
        (lambda path: path.unlink(), "is missing"),
    ],
)
def test_a_damaged_upload_is_refused_until_the_original_is_given_again(home, tmp_path, damage, fault):
    stored = get_study(home, submit_offers(home))
    intact = export_study(stored)
    damage(*home.store.uploads.glob("*/*"))
    with refused("storage", f"'offers.csv' {fault}"):
        export_study(stored)
    (left_out,) = back_up(home, tmp_path / "copy")
    assert f"'offers.csv' {fault}" in left_out
    submit_offers(home)
    assert export_study(stored) == intact


def test_an_archive_with_any_byte_changed_or_any_end_cut_off_is_refused_or_reads_the_same():
    content = pack({"seed": 1}, {"a": np.arange(3.0), "b": np.ones(2)})
    for position, byte in enumerate(content):
        with pytest.raises(InputError):
            unpack(content[:position])
        for mask in (0x01, 0x04, 0x80, 0xFF):
            with suppress(InputError):
                description, arrays = unpack(
                    content[:position] + bytes([byte ^ mask]) + content[position + 1 :]
                )
                assert description == {"seed": 1}
                assert {name: list(array) for name, array in arrays.items()} == {"a": [0, 1, 2], "b": [1, 1]}


@pytest.mark.parametrize(("column", "read"), [("outcomes", verdict_entries), ("metrics", result_records)])
def test_a_damaged_result_gives_a_message(home, column, read):
    study_id = submit_offers(home)
    drain(home)
    with closing(sqlite3.connect(home.folder / DATABASE)) as connection, connection:
        connection.execute(f"UPDATE results SET {column} = substr({column}, 1, 40)")
    with refused("storage", "is damaged"):
        read(home, study_id)


def test_opening_removes_partial_files_but_no_upload_of_such_a_name(home):
    submit_offers(home)
    drain(home)
    (upload,) = home.store.uploads.glob("*/*")
    with closing(sqlite3.connect(home.folder / DATABASE)) as connection, connection:
        connection.execute("INSERT INTO uploads VALUES (1, ?)", [f"{upload.parent.name}/.mine.partial"])
    upload.with_name(".mine.partial").touch()
    for folder in (upload.parent, home.store.policy(1, 1).parent, home.folder):
        (folder / ".123.partial").touch()
    open_home(home.folder).close()
    assert stored_files(home) == [".mine.partial", "1.npz", "offers.csv"]
    assert not list(home.folder.glob(".*"))


@pytest.mark.parametrize("lock", ["lock_files", "writing"])
def test_opening_spares_a_write_in_progress(home, lock):
    partial = home.store.policy(1, 1).with_name(".123.partial")
    partial.parent.mkdir(parents=True)
    opening = threading.Thread(target=lambda: open_home(home.folder).close())
    with getattr(home, lock)() as session:
        if session:
            session.connection()  # which begins the transaction
        partial.touch()
        opening.start()
        opening.join(0.3)
        partial.replace(home.store.policy(1, 1))
    opening.join()
    assert stored_files(home) == ["1.npz"]
