"""However a file is cut into blocks, its cells are those that Python's `csv` reads."""

import csv
import io
import random

import pytest

from core.tables import splitting
from tests.core.tables.saving import read
from tests.refusals import refused

PLAIN = ["1", "2.5", "", " ", " 3", "b ", '"a,b;c"', '"x""y"', '""', "Köln"]
STRAY = ['"two\nlines"', 'in"side', ' "after, a space"', '"closed" early']


@pytest.mark.parametrize("seed", range(60))
def test_cells_are_those_of_the_csv_module(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(splitting, "BLOCK_ROWS", rng.choice([2, 6, 100]))
    separator, ending, width = rng.choice(",;\t §"), rng.choice(["\n", "\r\n", "\r"]), rng.randint(1, 4)
    cells = PLAIN + rng.sample(STRAY, seed % 3 == 0)
    sizes = [width if rng.random() < 0.95 else rng.randint(0, 6) for _ in range(30)]
    assert_split_as_by_csv(ending.join(separator.join(rng.choices(cells, k=n)) for n in sizes), separator)


@pytest.mark.parametrize("seed", range(60))
def test_so_are_those_of_a_large_file(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(splitting, "BLOCK_ROWS", rng.choice([2, 10, 300]))
    separator, width = rng.choice(",;\t"), rng.randint(1, 4)
    endings = rng.choice([["\n"], ["\r\n"], ["\n", "\r\n"] * 20 + ["\r"]])
    cells = ["", " ", " 3", "b ", "Köln", "\0", *map(str, range(rng.choice([3, 500])))]
    sizes = [width if rng.random() < 0.995 else rng.randint(0, 6) for _ in range(900)]
    lines = [separator.join(rng.choices(cells, k=size)) + rng.choice(endings) for size in sizes]
    lines.insert(rng.randrange(900), separator.join(['"a,b;c"'] * width) + "\n")
    assert_split_as_by_csv("".join(lines) + rng.choice(["", "1"]), separator)


def assert_split_as_by_csv(text, separator):
    rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True))

    columns, found = splitting.split_cells("a.csv", text.encode(), separator)

    expected = [[row[place].strip() if row[place:] else "" for row in rows] for place in range(len(columns))]
    assert [column.text.to_pylist() for column in columns] == expected
    assert len(columns) == max(map(len, rows))
    assert all(size == len(row) for size, row in zip(found, rows, strict=True) if row or len(columns) == 1)


def test_a_fault_in_a_later_block_names_its_own_row(monkeypatch):
    monkeypatch.setattr(splitting, "BLOCK_ROWS", 12)
    with refused("bad_table", "is 3", row=302):
        read("a,b\n" + "1,2\n" * 300 + "1,2,3\n" + "1,2\n" * 300)


def test_an_endless_cell_is_refused():
    with refused("bad_table", "runs on", row=302):
        read("a,b\n" + "1,2\n" * 300 + "1," + "x" * 200_000 + "\n")


def test_commas_in_cells_of_two_lines_are_not_taken_for_the_separator():
    table = read("day;place;amount\n" + 'January 01, 2000;"two\nlines";0,5\n' * 3)
    assert table.numbers("amount").tolist() == [0.5] * 3
