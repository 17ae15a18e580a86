"""Checks of a table's size against the limits."""

import subprocess
import sys
import time
from contextlib import suppress
from typing import IO
from xml.parsers import expat

from core.errors import InputError, Location
from core.options import limits

MB = 1_000_000
CELL_BYTES = 8
_STRAY_CELLS = "If its table is smaller, delete the stray cells outside it."
_SHEET_CELL_BYTES = 32  # what one cell takes in calamine
_ODS_ROWS = 1_048_576  # calamine drops any further rows without a word

_LOAD_EVERY_SHEET = """
import contextlib, io, sys, python_calamine
data = sys.stdin.buffer.read()
with contextlib.suppress(ImportError, ValueError):
    import resource
    resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[1]),) * 2)
with contextlib.suppress(BaseException):  # the caller meets the same error, and explains it
    book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    for sheet in book.sheet_names:
        with contextlib.suppress(BaseException):
            book.get_sheet_by_name(sheet)
"""


def check_unpacked(name: str, size: float) -> None:
    limits.UNPACKED_MB.check(size / MB, f"The content of {name}")


def check_shape(name: str, rows: int, columns: int, cell_bytes: int = CELL_BYTES) -> None:
    """Refuse a table with too many rows, columns or cells. Empty cells count, since they take memory too."""
    limits.ROWS.check(rows, name)
    limits.COLUMNS.check(columns, name)
    check_unpacked(name, rows * columns * cell_bytes)


def check_sheet(name: str, rows: int, columns: int) -> None:
    """Refuse a sheet that is too large. `rows` and `columns` reach to its farthest used cell."""
    try:
        check_shape(name, rows - 1, columns, _SHEET_CELL_BYTES)
    except InputError as error:
        raise InputError(
            *error.parts,
            f" A sheet reaches row {rows:,} and column {columns:,}. {_STRAY_CELLS}",
            code=error.code,
        ) from None


def check_ods_sheets(name: str, content: IO[bytes]) -> None:
    """Refuse an .ods file with a sheet that is too large, by scanning its XML `content` before it is loaded.

    The file's size does not show that, since equal rows and cells are stored once with a count.
    """
    row = column = last_row = last_column = 0

    def count(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, last_row, last_column
        if tag == "table:table":
            row = last_row = last_column = 0
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag.endswith("table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes and (row > last_row or column > last_column):
                last_row, last_column = row, max(last_column, column)
                check_sheet(name, last_row, last_column)
                if row > _ODS_ROWS:
                    raise InputError(
                        Location(name),
                        f" has a sheet of more than {_ODS_ROWS:,} rows. Save it as CSV.",
                        code="past_limit",
                    )

    parser = expat.ParserCreate()
    parser.StartElementHandler = count
    parser.ParseFile(content)


def oversized_workbook(name: str) -> InputError:
    return InputError(
        limits.UNPACKED_MB.refusal(f"The content of {name}") + f" {_STRAY_CELLS}", code="past_limit"
    )


def check_workbook_memory(name: str, data: bytes, unpacked_size: int) -> None:
    """Load a workbook in a process with capped memory, and refuse it if that process dies.

    Calamine lays a sheet out as a full rectangle and copies a shared text into every cell that uses it. So a
    small file can ask for all the memory there is, and a failed allocation would end our own process.
    """
    import psutil

    cap = (limits.UNPACKED_MB.value + 50) * MB + 3 * unpacked_size
    command = [sys.executable, "-P", "-c", _LOAD_EVERY_SHEET, str(cap)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        assert child.stdin is not None
        with child.stdin:
            child.stdin.write(data)
        while child.poll() is None:  # only Linux enforces the cap by itself
            with suppress(psutil.Error):
                if psutil.Process(child.pid).memory_info().rss > cap:
                    child.kill()
            time.sleep(0.01)
    if child.returncode:
        raise oversized_workbook(name)
