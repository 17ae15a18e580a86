"""The warning about an encoding that was guessed. Western accents can pass for the letters of another script."""

from collections.abc import Iterable, Iterator

from core.errors import Key, Location, Notice
from core.tables.table import Table

_SCRIPTS = {"cp1251": "Cyrillic", "cp932": "Japanese", "gbk": "Chinese"}
_SHOWN_LETTERS = 60


def guessed_encoding(table: Table, columns: Iterable[str] | None = None) -> Iterator[Notice]:
    """Warn if a table's encoding was a doubtful guess, and quote a cell of `columns` as it was read."""
    if (encoding := table.doubtful_encoding) is None:
        return
    script = f" ({_SCRIPTS[encoding]})" if encoding in _SCRIPTS else ""
    cell = next(filter(None, map(table.non_ascii_cell, table.columns if columns is None else columns)), None)
    shown = f"One cell then reads '{_excerpt(cell)}'." if cell else "No cell that is used depends on it."
    yield Notice(
        "guessed_encoding",
        Location(table.name),
        f" is not UTF-8, and its encoding was guessed to be {encoding}{script}. {shown} State the encoding to "
        "correct or confirm this: ",
        Key("encoding", "cp1252", "data"),
        " is for Western European text, as is --encoding cp1252 on the command line. If rows were added in "
        "another encoding than the rest, export the whole file again as CSV (UTF-8).",
    )


def _excerpt(cell: str) -> str:
    """Shorten a long cell to the part around its first letter that is not ASCII."""
    first = next(place for place, letter in enumerate(cell) if not letter.isascii())
    start = max(min(first - 10, len(cell) - _SHOWN_LETTERS), 0)
    end = start + _SHOWN_LETTERS
    return "…" * (start > 0) + " ".join(cell[start:end].splitlines()) + "…" * (end < len(cell))
