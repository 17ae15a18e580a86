"""Small files in each format, made from rows of cells."""

import io
import zipfile

import numpy as np
import xlsxwriter
import xlwt

from core.tables import Dialect, Files


def read(content, name="sales.csv", **stated):
    content = content.encode() if isinstance(content, str) else content
    return Files(contents={name: content}).table(name, Dialect(**stated))


def one_column(*cells, **stated):
    """A semicolon-separated table with these cells in the column `x`, from row 2 on."""
    return read("key;x\n" + "".join(f"k;{cell}\n" for cell in cells), **stated)


def xlsx(edit=None, **sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True, "default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        if edit:
            edit(sheet)
    return buffer.getvalue()


def xls(*sheets):
    """Each sheet is a mapping from (row, column) to a value."""
    book, buffer = xlwt.Workbook(), io.BytesIO()
    for number, cells in enumerate(sheets):
        sheet = book.add_sheet(f"s{number}")
        for (row, column), value in cells.items():
            sheet.write(row, column, value)
    book.save(buffer)
    return buffer.getvalue()


def ods_cell(value, run=1):
    typed = (
        'office:value-type="string"'
        if isinstance(value, str)
        else f'office:value-type="float" office:value="{value}"'
    )
    if value is None:
        return f'<table:table-cell table:number-columns-repeated="{run}"/>'
    shown = f"<text:p>{value}</text:p>"
    return f'<table:table-cell table:number-columns-repeated="{run}" {typed}>{shown}</table:table-cell>'


def ods_row(*cells, run=1):
    return f'<table:table-row table:number-rows-repeated="{run}">{"".join(cells)}</table:table-row>'


def ods(*rows):
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")
    )
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Data">{"".join(rows)}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    return archive(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": content,
        }
    )


def archive(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return buffer.getvalue()


def npz(**arrays):
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)
    return buffer.getvalue()
