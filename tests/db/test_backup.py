import errno
import shutil

from db.backup import back_up
from tests.db.cases import submit_offers
from tests.refusals import refused


def test_a_backup_overwrites_nothing(home, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for target, refusal in (
        (tmp_path, refused("bad_option", "already holds")),
        (home.folder / "copy", refused("bad_option", "inside")),
    ):
        with refusal:
            back_up(home, target)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["home", "notes.txt"]


def test_a_backup_that_runs_out_of_space_leaves_nothing_to_mistake_for_one(home, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    submit_offers(home)
    monkeypatch.setattr(shutil, "copyfile", full)
    with refused("storage", "no space"):
        back_up(home, tmp_path / "copy")
    assert list((tmp_path / "copy").iterdir()) == []
