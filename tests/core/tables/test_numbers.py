import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.core.tables.saving import one_column, read
from tests.refusals import refused

NAN = np.nan


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.5", "-.25", "+3", "1e-3", "2.", " 7 "], [1.5, -0.25, 3, 0.001, 2, 7]),
        (["1,5", "1.234", "2,5E+03"], [1.5, 1234, 2500]),
        (["1,234", "2.5", "1,234,567.5", "12,34,567"], [1234, 2.5, 1234567.5, 1234567]),
        (["1,234", "0,125"], [1.234, 0.125]),
        (["1.234", "1234.567"], [1.234, 1234.567]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["1 234,5", "1\xa0234", "1\u202f234\u202f567"], [1234.5, 1234, 1234567]),
        (["1'234.5", "CHF 1’000"], [1234.5, 1000]),
        (["7.3%", "100 %", "-0.5%", "0"], [0.073, 1, -0.005, 0]),
        (["$1,200.50", "-$3", "$-4", "($5.00)", "$ (6)"], [1200.5, -3, -4, -5, -6]),
        (["3,50 €", "€4", "(2,5 €)"], [3.5, 4, -2.5]),
        (["−3", "(4)", "5-"], [-3, -4, -5]),
        (["Yes", "no", "TRUE", "", "0"], [1, 0, 1, NAN, 0]),
        (["1", "", "NA", "n/a", "-", "#N/A", "null", "NaN"], [1] + [NAN] * 7),
    ],
)
def test_spellings(cells, expected):
    table = one_column(*cells)
    assert table.kind("x") == "number"
    assert_array_equal(table.numbers("x"), expected)


def test_floats_come_back_exactly():
    rng = np.random.default_rng(0)
    values = rng.normal(size=2_000) * 10.0 ** rng.integers(-300, 300, size=2_000)
    assert_array_equal(one_column(*map(repr, values.tolist())).numbers("x"), values)
    assert_array_equal(one_column(*(repr(v).replace(".", ",") for v in values.tolist())).numbers("x"), values)


@pytest.mark.parametrize("text", ["a;x\n1;1,234\n", "a;x\n1;1.234\n", 'a,x\n1,"1,234"\n', "x\n1.234\n987\n"])
def test_an_ambiguous_number_names_its_row_and_the_key(text):
    table = read(text)
    with refused("ambiguous", file="sales.csv", row=2, column="x", keys=["decimal"]):
        table.kind("x")


@pytest.mark.parametrize(
    ("text", "given", "expected"),
    [
        ("a,x\n1,1.234\n", None, 1.234),
        ("a,x\n1,1.234\n", ",", 1234),
        ("a;x\n1;1,234\n", ",", 1.234),
        ("a;x\n1;1,234\n", ".", 1234),
        ("a;x\n0,5;1.234\n", None, 1234),
        ("a;x\n0.5;1.234\n", None, 1.234),
        ("a;x\n0.5;1.234\n", ",", 1.234),
        ("a;x\n1;1,5\n", ".", 1.5),
        ('a,x\n"1,2",1.234\n"3,4",1.234\n"1,2,3",1.234\n', None, 1.234),
    ],
)
def test_what_settles_an_ambiguous_number(text, given, expected):
    assert read(text, decimal=given).numbers("x")[0] == expected


def test_an_ambiguous_number_in_an_unused_column_blocks_nothing():
    assert read("a;x\n7;1,234\n").numbers("a")[0] == 7


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "2", "twelve", "4"], refused("bad_value", "'twelve'", row=4, column="x")),
        (["1", "2", "3", *["unknown"] * 9], refused("bad_value", "'unknown'", row=5, column="x")),
        (["kg", "1", "2"], refused("bad_value", "'kg'", "units", row=2, column="x")),
        (["1", "2", "yes"], refused("bad_value", "'yes'", row=4, column="x")),
        (["1", "2", "1,23,4"], refused("bad_value", "'1,23,4'")),
        (["1", "-inf"], refused("bad_value", "'-inf'", row=3, column="x")),
        (["1", "1e999"], refused("bad_value", "'1e999'")),
        (
            ["1.5", "2,5", "3.5"],
            refused("bad_value", "'2,5'", "'1.5' in row 2", "decimal marks", row=3, column="x"),
        ),
        (["5%", "6%", "7"], refused("bad_value", "'7'", "'5%' in row 2", "percentage", row=4, column="x")),
        (["$5", "$6", "€7"], refused("bad_value", "different currencies")),
    ],
)
def test_refusals(cells, expected):
    with expected:
        one_column(*cells).kind("x")


@pytest.mark.parametrize(
    "cells", [["007", "120"], ["NO", "NO", "SE"], ["yes", "no", "maybe"], ["a", "b", "3"]]
)
def test_labels_are_text(cells):
    table = one_column(*cells)
    assert (table.kind("x"), list(table.text("x"))) == ("text", cells)


def test_a_look_refuses_nothing():
    assert one_column("12", "13", "A14").look("x") == "number"


def test_declared_categories_are_text_whatever_they_hold():
    assert one_column("1", "2", "3+", categories=(" X",)).kind("x") == "text"


def test_only_categories_blank_the_spellings_of_missing():
    table = one_column("NA", "DE", "")
    assert (list(table.text("x")), list(table.categories("x"))) == (["NA", "DE", ""], ["", "DE", ""])
    assert one_column("", "NA").kind("x") == "empty"


def test_a_caller_cannot_spoil_the_cache():
    table = one_column("1", "2")
    table.numbers("x")[0] = 9
    assert list(table.numbers("x")) == [1, 2]


@pytest.mark.parametrize(
    ("last", "value"),
    [("1.234", 1.234), ("+2e3", 2000), (" 7.5 ", 7.5), ("NA", np.nan), ("nan", np.nan), ("(4.5)", -4.5)],
)
def test_a_long_column_of_measurements_is_read_to_its_end(last, value):
    measured = [number + 0.25 for number in range(300)]
    np.testing.assert_array_equal(one_column(*measured, last).numbers("x"), [*measured, value])


@pytest.mark.parametrize(
    ("last", "refusal"),
    [
        ("inf", refused("bad_value", "finite", row=302)),
        ("1,5", refused("bad_value", "decimal marks", row=302)),
        ("nan(1)", refused("bad_value", "not a number", row=302)),
    ],
)
def test_a_fault_at_the_end_of_such_a_column_is_found(last, refusal):
    with refusal:
        one_column(*(number + 0.25 for number in range(300)), last).numbers("x")
