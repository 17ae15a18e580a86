import io
import zipfile
from datetime import date, datetime
from pathlib import Path

import pytest

from core.tables import Files
from tests.core.tables.saving import archive, ods, ods_cell, ods_row, read, xls, xlsx
from tests.refusals import refused

SMALL = [["shop", "n"], ["a", 1]]


def test_cells_keep_what_the_workbook_knows_of_them():
    rows = [
        ["Sales"],
        [],
        [None, "day", "code", "n", "price", "open"],
        [None, date(2024, 3, 4), "007", 7, 1.234, True],
        [None, datetime(2024, 3, 5, 17, 30), "012", 123456789012, "2,5", False],
    ]
    table = read(xlsx(Data=rows), decimal=",")
    assert table.head(5).to_dict("list") == {
        "day": ["2024-03-04", "2024-03-05 17:30:00"],
        "code": ["007", "012"],
        "n": ["7", "123456789012"],
        "price": ["1.234", "2,5"],
        "open": ["true", "false"],
    }
    assert [table.kind(column) for column in table.columns] == ["date", "text", "number", "number", "number"]
    assert (list(table.numbers("price")), list(table.lines)) == ([1.234, 2.5], [4, 5])


@pytest.mark.parametrize(
    "content",
    [
        xlsx(Data=[[], [None, "a", "b"], [None, 1.5, 1.5], [None, 1.5, 1.5]]),
        xls({(1, 1): "a", (1, 2): "b"} | {(row, column): 1.5 for row in (2, 3) for column in (1, 2)}),
        ods(
            ods_row(ods_cell(None, 1024)),
            ods_row(ods_cell(None), ods_cell("a"), ods_cell("b"), ods_cell(None, 16_381)),
            ods_row(ods_cell(None), ods_cell(1.5, run=2), run=2),
            ods_row(ods_cell(None, 16_384), run=1_048_572),
        ),
    ],
    ids=["xlsx", "xls", "ods"],
)
def test_every_format_gives_the_same_table(content):
    table = read(content)
    assert (table.columns, list(table.numbers("b")), list(table.lines)) == (("a", "b"), [1.5, 1.5], [3, 4])


def test_several_sheets_need_a_choice():
    content = xlsx(Notes=[["hello"]], Blank=[], Data=SMALL)
    assert Files(contents={"b.xlsx": content}).sheets("b.xlsx") == ["Data", "Notes"]
    with refused("ambiguous", "'Data'", "'Notes'"):
        read(content)
    with refused("unknown_name", "'Dta'", "mean 'Data'"):
        read(content, sheet="Dta")
    assert read(content, sheet="data").columns == ("shop", "n")
    assert read(content, "in/b.xlsx", sheet={"b.xlsx": "Data", "c.xlsx": "Notes"}).columns == ("shop", "n")


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("Read me", [["Version", 2], ["Saved", date(2024, 3, 1)]]),
        ("Liesmich", [["Umsatz 2024"], [], ["Bitte nichts ändern."]]),
        ("Columns", [["column", "meaning"], ["shop", "The shop's name"], ["n", "Units sold"]]),
    ],
)
def test_sheets_with_a_table_come_first_and_keep_their_order(name, rows):
    content = xlsx(**{name: rows}, Sales=[["shop", "n"], ["a", "1,5"]], Prices=SMALL)
    assert Files(contents={"b.xlsx": content}).sheets("b.xlsx") == ["Sales", "Prices", name]


def test_a_lone_sheet_needs_none():
    assert len(read(xlsx(Blank=[], Data=SMALL))) == 1
    assert len(read(xlsx(lambda sheet: sheet.hide(), Data=SMALL, Lookup=[["x"]]))) == 1
    assert len(read(xlsx(Tomorrow=SMALL), sheet="History")) == 1


def test_a_failed_formula_is_not_a_missing_value():
    rows = [["shop", "n"], ["a", 1], ["b", 2], ["c"]]
    excel = xlsx(lambda sheet: sheet.write_formula(3, 1, "=1/0", None, "#DIV/0!"), Data=rows)
    failed = (
        '<table:table-cell office:value-type="string" office:string-value="" calcext:value-type="error">'
        "<text:p>#DIV/0!</text:p></table:table-cell>"
    )
    document = ods(*(ods_row(*map(ods_cell, row)) for row in rows[:3]), ods_row(ods_cell("c"), failed))
    for content in (excel, document):
        with refused("bad_value", "'#DIV/0!'", row=4, column="n"):
            read(content).numbers("n")


def test_a_merged_cell_counts_for_each_of_its_rows():
    rows = [["shop", "n"], [None, 1], [None, 2], ["b", 3]]
    table = read(xlsx(lambda sheet: sheet.merge_range(1, 0, 2, 0, "a"), Data=rows))
    assert list(table.text("shop")) == ["a", "a", "b"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (xlsx(Data=SMALL)[:-200], refused("unreadable_file", "damaged")),
        (xls({(0, 0): "a"})[:700], refused("unreadable_file", "damaged")),
        (xlsx(Data=[]), refused("no_data")),
        (archive({"a.csv": "a\n1\n"}), refused("unreadable_file", "archive")),
    ],
    ids=["cut xlsx", "cut xls", "empty", "zip"],
)
def test_refusals(content, expected):
    with expected:
        read(content)


def with_formula(*result):
    return xlsx(lambda sheet: sheet.write_formula("B3", "=B2*2", None, *result), Data=[*SMALL, ["b"]])


def ods_with(cell):
    return ods(*(ods_row(*map(ods_cell, row)) for row in SMALL), ods_row(ods_cell("b"), cell))


def edited(content, old, new):
    members = zipfile.ZipFile(io.BytesIO(content))
    assert old in b"".join(map(members.read, members.namelist()))
    return archive({name: members.read(name).replace(old, new) for name in members.namelist()})


@pytest.mark.parametrize(
    ("content", "cell"),
    [
        (Path(__file__).with_name("unsaved_formula.xlsx").read_bytes(), "C4"),
        (with_formula(), "B3"),
        (edited(with_formula(2), b"<f>B2*2</f><v>2</v>", b'<f t="shared" si="0"/>'), "B3"),
        (ods_with('<table:table-cell table:formula="of:=[.B2]*2"/>'), "B3"),
    ],
    ids=["openpyxl", "the placeholder of XlsxWriter", "shared formula", "ods"],
)
def test_a_formula_with_no_saved_result_is_refused(content, cell):
    with refused("unreadable_file", cell, "formula"):
        read(content)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (with_formula(2), "2"),
        (edited(with_formula(0), b"fullCalcOnLoad", b"concurrentCalc"), "0"),
        (edited(with_formula("x"), b"<v>x</v>", b"<v></v>"), ""),
        (ods_with('<table:table-cell table:formula="of:=T(1)"><text:p/></table:table-cell>'), ""),
    ],
    ids=["number", "zero", "empty text", "empty text in ods"],
)
def test_a_saved_result_is_read(content, expected):
    assert list(read(content).text("n")) == ["1", expected]
