"""Formulas that failed, or that have no saved result.

Calamine hands both over as empty cells, which would pass for missing values. So they are rewritten as text
cells in the workbook's XML before calamine reads it. A failed one shows its error, such as #DIV/0!.
"""

import io
import re
import zipfile

UNSAVED = "dflboard: formula with no saved result"

# Some programs put a prefix on every tag, as in <x:c>.
_EXCEL_FORMULA = re.compile(
    rb"(?P<cell><(?:\w+:)?c\b[^<>]*>)\s*"
    rb"<(?:\w+:)?f\b[^<>]*(?:/>|(?<!/)>[^<]*</[\w:]+>)\s*"
    rb"(?:<(?:\w+:)?v\b[^<>]*(?:/>|(?<!/)>(?P<result>[^<]*)</[\w:]+>)\s*)?(?=</)"
)
_EXCEL_ERROR_TYPE = re.compile(rb"""t=["']e["'](?=[^<>]{0,200}>\s*<(?:\w+:)?[fv]\b)""")
_ODS_UNSAVED = re.compile(
    rb"<table:table-cell (?![^<>]*office:)(?=[^<>]*table:formula=)([^<>]*?)(?:/>|></table:table-cell>)"
)
_ODS_ERROR = re.compile(rb'<table:table-cell( (?=[^<>]*calcext:value-type="error")[^<>]*>)')
_ODS_TEXT = b'<table:table-cell office:value-type="string"'


def with_faults_as_text(archive: zipfile.ZipFile) -> bytes | None:
    """Rewrite a workbook's failed and unsaved formulas as text cells. Return None if it has none."""
    # Reading no further than a member's declared size, which is within the limit, also proves that size.
    members = {info.filename: archive.open(info).read(info.file_size + 1) for info in archive.infolist()}
    uncalculated = b'fullCalcOnLoad="1"' in members.get("xl/workbook.xml", b"")
    rewritten = {
        name: _rewrite_ods(xml) if name == "content.xml" else _rewrite_excel(xml, uncalculated)
        for name, xml in members.items()
    }
    if rewritten == members:
        return None
    with zipfile.ZipFile(copy := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for name, xml in rewritten.items():
            packed.writestr(name, xml)
    return copy.getvalue()


def _rewrite_excel(xml: bytes, uncalculated: bool) -> bytes:
    # XlsxWriter saves 0 as the result of every formula, and asks Excel to calculate them on opening.
    placeholders = uncalculated and all(found["result"] == b"0" for found in _EXCEL_FORMULA.finditer(xml))
    unsaved = f"<is><t>{UNSAVED}</t></is>".encode()

    def marked(formula: re.Match[bytes]) -> bytes:
        saved = formula["result"] or b't="str"' in formula["cell"]  # an empty text is a result too
        return formula[0] if saved and not placeholders else formula["cell"] + unsaved

    return _EXCEL_ERROR_TYPE.sub(b't="str"', _EXCEL_FORMULA.sub(marked, xml))


def _rewrite_ods(xml: bytes) -> bytes:
    # Without the attributes that hold its value, a cell is read as the text that it shows.
    xml = _ODS_ERROR.sub(
        lambda cell: _ODS_TEXT + re.sub(rb' (office|calcext):[\w-]+="[^"]*"', b"", cell[1]), xml
    )
    return _ODS_UNSAVED.sub(_ODS_TEXT + rf" \1><text:p>{UNSAVED}</text:p></table:table-cell>".encode(), xml)
