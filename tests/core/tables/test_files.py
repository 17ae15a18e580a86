import pandas as pd
import pytest

from core.tables import Dialect, Files
from tests.core.tables.saving import read
from tests.refusals import refused


def test_contents_come_before_the_folder(tmp_path):
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_bytes(b"disk")
    files = Files(tmp_path, {"a.csv": b"given"})
    assert [files.read(name) for name in ("a.csv", "b.csv", str(tmp_path / "a.csv"))] == [
        b"given",
        b"disk",
        b"disk",
    ]


def test_without_a_folder_no_disk_is_read(tmp_path):
    (tmp_path / "a.csv").write_bytes(b"private")
    with refused("missing_file"):
        Files().read(str(tmp_path / "a.csv"))


@pytest.mark.parametrize(
    ("name", "refusal"),
    [("b.csv", refused("missing_file", "'b.csv'")), (".", refused("missing_file", "not a file"))],
)
def test_what_cannot_be_read_is_named(tmp_path, name, refusal):
    with refusal:
        Files(tmp_path).table(name)


def test_a_table_is_read_once_for_each_dialect():
    class Data(Dialect):
        target: str = "y"

    files = Files(contents={"in/a.csv": b"a;y\n1;1,234\n"})
    table = files.table("in/a.csv", Data(decimal=","))
    assert table is files.table("in/a.csv", Data(decimal=",", target="a"))
    assert (table.name, table.numbers("y")[0]) == ("a.csv", 1.234)
    assert files.table("in/a.csv", Dialect(decimal=".")).numbers("y")[0] == 1234


def test_the_content_decides_the_format():
    assert read("a\tb\n1\t2\n", name="export.xls").columns == ("a", "b")


def test_a_frame_can_be_stored_as_bytes():
    files = Files(contents={"frame": pd.DataFrame({"a": [0.1, 2]})})
    assert (list(read(files.read("frame")).numbers("a")), files.sheets("frame")) == ([0.1, 2], [])
