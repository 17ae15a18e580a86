import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pydantic import ValidationError

from core.errors import Key
from core.tables import Dialect
from tests.core.tables.saving import read
from tests.refusals import refused


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("shop,n\na,1\nb,2", [2, 3]),
        ("shop\tn\ra\t1\rb\t2\r", [2, 3]),
        ("shop | n\na | 1\nb | 2\n", [2, 3]),
        ("shop   n\na   1\nb   2\n", [2, 3]),
        ('"shop" , "n"\n"a" , 1\n"b" , 2\n', [2, 3]),
        ("sep=:\nshop:n\na:1\nb:2\n", [3, 4]),
        ("Sales, by shop\n\nshop;n\na;1\n\n;\nb;2\n\n", [4, 7]),
        ("Sales,\nshop,n\na,1\nb,2\n", [3, 4]),
        ("Exported,2024-01-05\nBy,Finance\n\nshop,n\na,1\nb,2\n", [5, 6]),
        ("# made on Monday, by hand, in haste\nshop,n\na,1\nb,2\n", [3, 4]),
        (",,,\n,shop,,n\n,a,,1\n,b,,2\n", [3, 4]),
        ("shop,n\na,1,\nb,2,\n", [2, 3]),
        (",shop,n\n0,a,1\n1,b,2\n", [2, 3]),
        ("shop,n\n----,--\na,1\nb,2\n", [3, 4]),
        ("shop,n\na,1\nshop,n\nb,2\n", [2, 4]),
        ("shop,n\na,1\nb,2\nTotal,3\n", [2, 3]),
        ("shop,n\na,1\nb,2\n\nGrand total:,3\n\nSource: the till,\n", [2, 3]),
    ],
)
def test_the_table_is_found_and_keeps_its_row_numbers(text, lines):
    table = read(text)
    assert table.columns == ("shop", "n")
    assert (list(table.text("shop")), list(table.numbers("n")), list(table.lines)) == (
        ["a", "b"],
        [1, 2],
        lines,
    )


def test_what_was_skipped_is_told():
    notes = " ".join(read("Sales\nshop;n\na;1\n\nb;2\nTotal;3\n").notes)
    for fact in ("UTF-8", "semicolon", "names are in row 2", "totals in row 6", "1 row with nothing"):
        assert fact in notes


@pytest.mark.parametrize(
    ("content", "refusal"),
    [
        ("", refused("no_data", "empty", file="sales.csv")),
        ("\ufeff \n,,\n", refused("no_data", "empty", file="sales.csv")),
        ("a,b\n", refused("no_data", "no rows", file="sales.csv")),
        ("a,b,a\n1,2,3\n", refused("bad_table", "2 columns", "'a'", file="sales.csv")),
        ("a,b\n1,2\n3,4,5\n6,7\n", refused("bad_table", "is 3", "row 1 has 2", file="sales.csv", row=3)),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", refused("bad_table", "is 2", file="sales.csv", row=3)),
        ("a,b\nx,1,5\ny,2,5\n", refused("bad_table", "is 3", file="sales.csv", row=2)),
        ('a,b\n1,x\n2,"y\n3,z\n4,w\n', refused("bad_table", "quotation mark", file="sales.csv", row=3)),
        ('a,b\n1,"x\n2,y\n3,"z\n4,w\n', refused("bad_table", "quotation mark", file="sales.csv", row=2)),
        pytest.param(
            'a,b\n1,"x\n' + "2,y\n" * 40_000,
            refused("bad_table", "runs on", file="sales.csv", row=2),
            id="endless cell",
        ),
        ("6,6,12\n8,8,5\n", refused("bad_table", "'6'", file="sales.csv", row=1)),
        (
            "2024-01-01,FRI,3.5\n2024-01-02,SAT,4\n",
            refused("bad_table", file="sales.csv", keys=[Key("header_row", 0)]),
        ),
        ("shop,n\na,1\nb,2\nAverage,1.5\n", refused("bad_table", "'Average'", file="sales.csv", row=4)),
        pytest.param(
            np.random.default_rng(0).bytes(2_000),
            refused("unreadable_file", "not a table", file="sales.csv"),
            id="junk",
        ),
        ('[{"a": 1, "b": 2}]', refused("unreadable_file", "not a table", file="sales.csv")),
        ("a,b\n1,x\n2,y\0\n", refused("unreadable_file", "line 3", "0x00", file="sales.csv")),
        ("<!DOCTYPE html><p>a,b", refused("unreadable_file", "not a table", file="sales.csv")),
    ],
)
def test_refusals(content, refusal):
    with refusal:
        read(content)


def test_totals_without_a_label_are_told_by_their_sums():
    rows = "".join(f"{n},{2 * n},0\n" for n in range(1, 13))
    assert len(read(f"a,b,c\n{rows}78,156,0\n")) == 12
    assert len(read(f"a,b,c\n{rows}78,150,0\n")) == 13
    assert len(read("a\n" + "".join(f"{2**n}\n" for n in range(14)))) == 14


def test_labelled_totals_may_be_smaller_than_their_parts():
    assert len(read("shop,change\na,5\nb,-4\nTotal,1\n")) == 2


def test_an_item_named_total_is_data():
    assert len(read("firm,n\nTotal,1\nShell,2\nTotal,3\n")) == 3


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("n\n1\n\n3\n\n\n", [1, np.nan, 3]),
        ("n\n\n2\n3\n", [np.nan, 2, 3]),
        ('n\n1\n""\n3\n""\n', [1, np.nan, 3, np.nan]),
        ("n\r\r\n1\r\r\n2\r\r\n3\r\r\n", [1, 2, 3]),
        ("n\n1,5\n2,25\n", [1.5, 2.25]),
        ("Sales\n\nn\n1\n2,5\n3,5\n", [1, 2.5, 3.5]),
        ("# from the till\nn\n1\n2\n", [1, 2]),
    ],
)
def test_one_column_keeps_every_value_in_its_row(text, expected):
    assert_array_equal(read(text).numbers("n"), expected)


def test_quoted_cells_keep_separators_and_line_breaks():
    table = read('"unit\nprice",note\n1,"a, ""b""\nc"\n2,5" nail\n')
    assert table.columns == ("unit price", "note")
    assert (list(table.text("note")), list(table.lines)) == (['a, "b"\nc', '5" nail'], [2, 3])


def test_a_column_without_a_name_costs_no_row():
    table = read("shop,,n\na,x,1\nb,y,2\n")
    assert (table.columns, len(table)) == (("shop", "column_2", "n"), 2)


def test_columns_may_be_numbered():
    assert read("0,1,2\n0,1,2\n5,5,5\n").numbers("2").tolist() == [2, 5]


def test_a_given_header_row():
    assert read("a,b\nc,d\n1,2\n", header_row=2).columns == ("c", "d")
    assert read("a,b\nc,d\n1,2\n", header_row={"other.csv": 2}).columns == ("a", "b")
    assert read("6,6\n8,9\n", header_row=0).numbers("column_2").tolist() == [6, 9]
    with refused("bad_table", "row 9"):
        read("a,b\n1,2\n", header_row=9)


def test_a_given_separator_is_only_for_files_that_have_it():
    assert read("a~b\n1~2\n", separator="~").columns == ("a", "b")
    assert read("a,b\n1,2\n", separator="tab").columns == ("a", "b")


@pytest.mark.parametrize(
    ("city", "encoding", "given"),
    [
        *(
            ("São Paulo €", encoding, None)
            for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")
        ),
        ("§§ ±± ✅", "utf-8", None),
        ("Москва и область", "cp1251", None),
        ("東京のカメラ", "cp932", None),
        ("Łódź", "cp1250", "windows-1250"),
        ("Łódź", "utf-8", "windows-1250"),
        ("São Paulo €", "cp1252", "Windows 1252"),
        ("São Paulo", "latin-1", "Latin 1"),
        ("東京のカメラ", "iso-2022-jp", "iso-2022-jp"),
        ("Koeln", "ascii", "utf-16"),
        ("Koeln", "utf-16-le", "utf-16-le"),
    ],
)
def test_encodings(city, encoding, given):
    assert read(f"city;n\n{city};1\n".encode(encoding), encoding=given).text("city")[0] == city


@pytest.mark.parametrize("item", ["Łódź", "ÄÖÜ", "€3 ½"])
def test_valid_utf8_is_never_taken_for_a_code_page(item):
    assert read("item;n\n" + f"{item};1\nRolls;2\nBread;3\n" * 100).text("item")[0] == item


def test_a_dash_that_several_code_pages_share_does_not_make_a_file_cyrillic():
    table = read("Reminder trial \u2013 export\n\ncity;n\nBonn;1\nUlm;2\n".encode("cp1252"))
    assert "CP1252" in table.notes[0]


def test_an_accent_is_one_letter_however_it_is_coded():
    assert set(read("city\nKo\u0308ln\nKöln\n").text("city")) == {"Köln"}


def test_names_are_found_as_people_type_them():
    table = read(" Unit  Price ,n,N\n1,2,3\n")
    assert [table.find(name) for name in ("unit price", "n", "N ", "m")] == ["Unit  Price", "n", "N", None]
    with refused("missing_column", "mean 'Unit  Price'"):
        table.column("unit prize")


@pytest.mark.parametrize("given", [{"separator": ";;"}, {"encoding": "klingon"}, {"header_row": -1}])
def test_impossible_options(given):
    with pytest.raises(ValidationError):
        Dialect(**given)
