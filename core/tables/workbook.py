"""Reading one sheet of an Excel or OpenDocument workbook into a grid."""

import io
import re
import zipfile
from itertools import zip_longest

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from core.errors import InputError, Key, Location, listing, suggestion
from core.options.names import folded
from core.tables.cells import Cells
from core.tables.dates import SERIAL_ZERO, SERIAL_ZERO_1904
from core.tables.dialect import Dialect
from core.tables.formulas import UNSAVED, with_faults_as_text
from core.tables.grid import Grid
from core.tables.header import HEAD_ROWS, are_values
from core.tables.sizes import check_ods_sheets, check_sheet, check_workbook_memory, oversized_workbook

_NOTES_SHEET = re.compile(
    r"(?i)\W*(read.?me|notes?|about|info|instructions?|cover|contents|legend|metadata)\b"
)


class Workbook:
    def __init__(self, name: str, data: bytes) -> None:
        self.name, self.serial_zero, unpacked_size = name, SERIAL_ZERO, len(data)
        self._reads_merges = True
        if data.startswith(b"PK"):
            archive = zipfile.ZipFile(io.BytesIO(data))
            unpacked_size = sum(member.file_size for member in archive.infolist())
            data = with_faults_as_text(archive) or data
            if "content.xml" in archive.namelist():
                check_ods_sheets(name, archive.open("content.xml"))
                self._reads_merges = False  # calamine cannot read the merged cells of an .ods file
            settings = zipfile.Path(archive, "xl/workbook.xml")
            if settings.exists() and re.search(rb'date1904="(1|true)"', settings.read_bytes()):
                self.serial_zero = SERIAL_ZERO_1904
        check_workbook_memory(name, data, unpacked_size)
        self.book = CalamineWorkbook.from_filelike(io.BytesIO(data))

    def sheets(self) -> list[str]:
        """List the names of the visible sheets that are not empty, with tables before notes."""
        visible = (
            self._load(sheet.name)
            for sheet in self.book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        )
        tabular = {sheet.name: _holds_table(sheet) for sheet in visible if sheet.height}
        return sorted(tabular, key=lambda name: (bool(_NOTES_SHEET.match(name)), not tabular[name]))

    def grid(self, dialect: Dialect) -> Grid:
        sheet = self._load(self._chosen(dialect))
        notes, rows = [f"Read from the sheet '{sheet.name}'."], _filled_rows(sheet)
        for row, cells in rows.items():
            if UNSAVED in cells:
                from xlsxwriter.utility import xl_rowcol_to_cell

                raise InputError(
                    Location(self.name),
                    f", sheet '{sheet.name}': {xl_rowcol_to_cell(row, cells.index(UNSAVED))} is a formula with no "
                    "saved result. Open the workbook in a spreadsheet program, recalculate it, and save it.",
                    code="unreadable_file",
                )
        if self._reads_merges and _fill_merged(sheet, rows):
            notes.append("A cell that is merged over several rows counts for each of them.")
        return Grid(_columns(rows), tuple(notes), serial_zero=self.serial_zero)

    def _load(self, name: str) -> CalamineSheet:
        try:
            sheet = self.book.get_sheet_by_name(name)
        except CalamineError as error:
            raise oversized_workbook(self.name) if "Cell limit" in str(error) else error from None
        if sheet.end:
            check_sheet(self.name, sheet.end[0] + 1, sheet.end[1] + 1)
        return sheet

    def _chosen(self, dialect: Dialect) -> str:
        given, names = dialect.sheet_of(self.name), self.book.sheet_names
        for name in names:
            if given is not None and folded(name) == folded(given):
                return name
        # A sheet's name that is given for all files does not apply to a workbook with only one sheet.
        if len(names) == 1 and not (given and isinstance(dialect.sheet, dict)):
            return names[0]
        if given is not None:
            raise InputError(
                Location(self.name),
                f" has no sheet '{given}'. {suggestion(given, names)}",
                code="unknown_name",
            )
        if not (filled := self.sheets()):
            raise InputError(
                Location(self.name),
                " is empty: none of its visible sheets has anything in it.",
                code="no_data",
            )
        if len(filled) > 1:
            choices = f"{self.name} has several sheets: {listing(filled, most=24)}."
            raise InputError(
                f"{choices} Choose one, such as ", Key("sheet", filled[0]), ".", code="ambiguous"
            )
        return filled[0]


def _holds_table(sheet: CalamineSheet) -> bool:
    """Whether at least half of the first rows have a number or a date in them."""
    head = np.array([row for row in sheet.to_python(nrows=HEAD_ROWS) if any(row)], dtype=object, ndmin=2)
    values = are_values([str(cell) for cell in head.flat]).reshape(head.shape)
    return bool(values.any(axis=1).mean() >= 0.5)


def _filled_rows(sheet: CalamineSheet) -> dict[int, list]:
    """Return the non-empty rows by index. One stray cell can put a million empty ones above it."""
    if sheet.start is None:
        return {}
    margin = [""] * sheet.start[1]  # `iter_rows` starts at the first row, but at the first used column
    return {
        row: margin + cells for row, cells in enumerate(sheet.iter_rows()) if cells.count("") < len(cells)
    }


def _fill_merged(sheet: CalamineSheet, rows: dict[int, list]) -> bool:
    """Copy the value of each cell that is merged down one column to its other `rows`, in place.

    Returns whether any cell was filled.
    """
    filled = False
    for (top, column), (bottom, right) in sheet.merged_cell_ranges or ():
        if column == right and column < len(rows.get(top, ())):
            for row in filter(rows.__contains__, range(top + 1, min(bottom, sheet.total_height) + 1)):
                rows[row][column], filled = rows[top][column], True
    return filled


def _columns(rows: dict[int, list]) -> list[Cells]:
    if not rows:
        return []
    sources = np.full(max(rows) + 1, len(rows))  # an empty row points at the "" that is added below
    sources[list(rows)] = np.arange(len(rows))
    empty = Cells.of_objects([""]).take(np.zeros_like(sources))
    return [
        Cells.of_objects([*values, ""]).take(sources) if values.count("") < len(values) else empty
        for values in zip_longest(*rows.values(), fillvalue="")
    ]
