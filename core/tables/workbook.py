"""Excel and OpenDocument workbooks."""

import io

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from core.errors import InputError, listing, suggestion
from core.tables.cells import Cells, folded
from core.tables.dialect import Dialect
from core.tables.layout import Grid
from core.tables.sizes import HEAD_ROWS, check_shape


def sheets_with_cells(data: bytes) -> list[str]:
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
        return _filled(book)


def read_workbook(name: str, data: bytes, dialect: Dialect) -> Grid:
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
        sheet = book.get_sheet_by_name(_chosen(name, book, dialect))
        check_shape(name, sheet.height - 2 * HEAD_ROWS, sheet.width)
        rows = sheet.to_python(skip_empty_area=False)
    columns = [Cells.of_objects(values) for values in zip(*rows, strict=True)]
    return Grid(columns, (f"Read from the sheet '{sheet.name}'.",))


def _filled(book: CalamineWorkbook) -> list[str]:
    """The sheets that the user sees, and that have something in them."""
    return [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
        and sheet.visible == SheetVisibleEnum.Visible
        and book.get_sheet_by_name(sheet.name).height
    ]


def _chosen(name: str, book: CalamineWorkbook, dialect: Dialect) -> str:
    stated = dialect.sheet_of(name)
    if stated is not None:
        for sheet in book.sheet_names:
            if folded(sheet) == folded(stated):
                return sheet
    # A sheet named for all files is not meant for one that leaves no choice.
    if len(book.sheet_names) == 1 and not (stated and isinstance(dialect.sheet, dict)):
        return book.sheet_names[0]
    if stated is not None:
        raise InputError(f"{name} has no sheet '{stated}'. {suggestion(stated, book.sheet_names)}")
    filled = _filled(book)
    if not filled:
        raise InputError(f"{name} is empty: none of its visible sheets has anything in it.")
    if len(filled) > 1:
        raise InputError(
            f'{name} has several sheets: {listing(filled, most=24)}. Choose one, such as sheet = "{filled[0]}".'
        )
    return filled[0]
