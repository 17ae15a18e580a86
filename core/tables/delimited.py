"""Reading CSV, TSV and other text files: finding their separator, and splitting them into a grid."""

import csv
import re
from collections import Counter
from itertools import islice

from core.errors import InputError, Key, Location
from core.options import limits
from core.tables.decoding import UNICODE, as_utf8
from core.tables.dialect import SEPARATORS, Dialect
from core.tables.grid import Grid
from core.tables.header import HEAD_ROWS, are_values
from core.tables.splitting import count_lines, read_lines, split_cells

_OTHER_FORMAT = re.compile(r'\A\s*(%PDF|<[?!]|<html|<table|\{\s*"|\[\s*[{\[]|\{\\rtf)')
_CONTROL = re.compile(r"[\x00-\x08]")
_NO_SEPARATOR = "\x1f"


def read_delimited(name: str, data: bytes, dialect: Dialect) -> Grid:
    if (decoded := as_utf8(data, dialect.encoding)) is None:
        raise InputError(
            Location(name),
            " is not a table, or not in the encoding that was expected. Save it as CSV (UTF-8), or state its "
            "encoding, such as ",
            Key("encoding", "cp1250"),
            ".",
            code="unreadable_file",
        )
    text, encoding = decoded
    if b'"' not in text:  # every line is then a row, and counting lines is far quicker than splitting them
        limits.ROWS.check(count_lines(text) - 1, name)
    head = list(islice(read_lines(name, text), HEAD_ROWS)) or [""]
    _refuse_other_formats(name, head)
    separator = _separator(head, dialect.separator)
    columns, sizes = split_cells(name, text or b"\n", separator)

    word = next((word for word, mark in SEPARATORS.items() if mark == separator), f"'{separator}'")
    layout = "one column" if separator == _NO_SEPARATOR else f"a {word} between cells"
    note = f"Read as {encoding.upper().replace('_', '-')} text with {layout}."
    is_guess = encoding not in UNICODE and not dialect.encoding
    if is_guess:
        note += " If letters look wrong, state the encoding."
    doubtful = encoding if is_guess and encoding != "cp1252" else None
    return Grid(columns, (note,), sizes, "." if separator in ", " else None, doubtful_encoding=doubtful)


def _refuse_other_formats(name: str, head: list[str]) -> None:
    advice = "Save it as CSV, as a workbook or as Parquet."
    if _OTHER_FORMAT.search("".join(head)):
        raise InputError(Location(name), f" is not a table. {advice}", code="unreadable_file")
    for number, line in enumerate(head, start=1):
        if found := _CONTROL.search(line):
            cause = f"line {number} has the control character {ord(found[0]):#04x}"
            raise InputError(
                Location(name), f" is not a table, or is damaged: {cause}. {advice}", code="unreadable_file"
            )


def _separator(head: list[str], given: str | None) -> str:
    """Choose the separator: the one that the file declares, the one given, or the one that splits most evenly.

    For a file of one column, return `_NO_SEPARATOR`.
    """
    if declared := re.fullmatch(r'"?sep=([^"\r\n])"?\s*', head[0]):  # Excel's own hint
        return declared[1]
    lines = [line for line in head if line.strip()]
    if given and any(given in line for line in lines):
        return given
    # The order breaks ties: commas and spaces occur inside cells far more often than tabs do.
    best = max("\t;|,", key=lambda mark: _matching_rows(lines, mark))
    if _matching_rows(lines, best):
        return _NO_SEPARATOR if best == "," and _one_column_of_values(lines) else best
    spaced = (
        len(lines) > 1 and _matching_rows(lines, " ") == len(lines) and are_values(lines[-1].split()).any()
    )
    return " " if spaced and not are_values([line.strip() for line in lines[1:]]).any() else _NO_SEPARATOR


def _matching_rows(lines: list[str], separator: str) -> int:
    """Count the rows that this separator splits into the commonest number of cells. 0 if it leaves most whole."""
    try:
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return 0
    sizes = Counter(len(row) for row in rows if len(row) > 1)
    split = sizes.total() >= len(rows) / 2 or (bool(rows) and len(rows[-1]) > 1 and sizes.total() > 1)
    # A cell of two lines counts twice, as it does under a wrong separator that tears it apart.
    sizes.update(len(row) for row in rows if len(row) > 1 for _ in range("".join(row).count("\n")))
    return max(sizes.values()) if sizes and split else 0


def _one_column_of_values(lines: list[str]) -> bool:
    """Whether the file is one column of numbers with decimal commas, such as 1,5 and 2,25."""
    values = are_values([line.strip() for line in lines])
    return (
        bool(values.any())
        and not any("," in line for line, value in zip(lines, values, strict=True) if not value)
        and not values[0]
    )
