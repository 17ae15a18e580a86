"""Measuring a workbook's sheets before they are loaded.

Calamine lays a sheet out as a full rectangle and copies a shared text into every cell that uses it, so
a file of a few kilobytes can ask for all the memory there is. A failed allocation there ends the process.
"""

import zipfile
from typing import IO
from xml.parsers import expat

from core.errors import InputError
from core.tables.sizes import HEAD_ROWS, check_shape, check_unpacked

_CELL_BYTES = 32  # of one cell in calamine's rectangle


def check_extents(name: str, archive: zipfile.ZipFile) -> None:
    members = archive.namelist()
    if "content.xml" in members:
        _OpenDocument(name).scan(archive.open("content.xml"))
        return
    texts = _SharedTexts(name)
    for member in members:
        if member.lower().endswith("sharedstrings.xml"):
            texts.scan(archive.open(member))
    for member in members:
        if member.lower().endswith(".xml") and "worksheets/" in member.lower():
            _Excel(name, texts.lengths).scan(archive.open(member))


class _Scanner:
    def __init__(self, name: str) -> None:
        self.name = name
        self.row = self.column = self.rows = self.columns = self.characters = 0

    def scan(self, stream: IO[bytes]) -> None:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.CharacterDataHandler = self.start, self.text
        with stream:
            while chunk := stream.read(1 << 20):
                parser.Parse(chunk)
                self.check()

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        raise NotImplementedError

    def text(self, text: str) -> None:
        raise NotImplementedError

    def reach(self) -> None:
        """The current cell has something in it."""
        self.rows, self.columns = max(self.rows, self.row), max(self.columns, self.column)

    def check(self) -> None:
        check_unpacked(self.name, self.characters)
        try:
            check_shape(self.name, max(self.rows - 2 * HEAD_ROWS, 1), self.columns, _CELL_BYTES)
        except InputError as error:
            raise InputError(
                f"{error} A sheet reaches row {self.rows:,} and column {self.columns:,}. If its table is "
                "smaller, delete the stray cells outside it."
            ) from None


class _SharedTexts(_Scanner):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.lengths: list[int] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag.rpartition(":")[2] == "si":
            self.lengths.append(0)
            self.characters += _CELL_BYTES

    def text(self, text: str) -> None:
        if self.lengths:
            self.lengths[-1] += len(text)


class _Excel(_Scanner):
    def __init__(self, name: str, lengths: list[int]) -> None:
        super().__init__(name)
        self.lengths = lengths
        self.shared = False
        self.places: dict[str, int] = {}

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "c":
            self.shared = attributes.get("t") == "s"
            if address := attributes.get("r"):
                letters = address.rstrip("0123456789")
                self.row = int(address[len(letters) :])
                self.column = self.places.get(letters) or self._place(letters)
            else:
                self.column += 1
        elif tag in ("v", "is"):
            self.reach()
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0

    def _place(self, letters: str) -> int:
        place = 0
        for letter in letters.upper()[:8]:
            place = 26 * place + ord(letter) - ord("A") + 1
        self.places[letters] = place
        return place

    def text(self, text: str) -> None:
        if self.shared and text.isdecimal() and int(text) < len(self.lengths):
            self.characters += self.lengths[int(text)]


class _OpenDocument(_Scanner):
    """Runs of equal rows and cells are stored once with a count. Empty runs pad most sheets, and are free."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.row_run = self.cell_run = 1
        self.earlier_cells = 0  # every sheet is loaded at once

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("table:table-cell", "table:covered-table-cell"):
            self.cell_run = int(attributes.get("table:number-columns-repeated", 1))
            self.column += self.cell_run
            if any(key.startswith("office:") or key == "table:formula" for key in attributes):
                self.reach()
                self.text(attributes.get("office:string-value", ""))
        elif tag == "table:table-row":
            self.row_run = int(attributes.get("table:number-rows-repeated", 1))
            self.row, self.column = self.row + self.row_run, 0
        elif tag == "text:s":
            self.characters += int(attributes.get("text:c", 1)) * self.row_run * self.cell_run
        elif tag == "table:table":
            self.check()
            self.earlier_cells += self.rows * self.columns
            check_unpacked(self.name, self.earlier_cells * _CELL_BYTES)
            self.row = self.rows = self.columns = 0

    def text(self, text: str) -> None:
        self.characters += len(text.strip()) * self.row_run * self.cell_run
