"""What a template may ask of the study's files. `core.tables` provides it, and problems do not import that."""

from typing import Any, Protocol

from core.arrays import Floats, Ints, Texts
from core.errors import InputError


class Table(Protocol):
    name: str
    columns: tuple[str, ...]
    lines: Ints  # each row's number in the file

    def column(self, name: str) -> str: ...
    def text(self, column: str) -> Texts: ...
    def numbers(self, column: str) -> Floats: ...
    def look(self, column: str) -> str: ...


class Files(Protocol):
    def read(self, name: str) -> bytes: ...
    def text(self, name: str) -> str: ...
    def table(self, name: str, dialect: Any = None) -> Table: ...


class NoFiles:
    def read(self, name: str, dialect: Any = None) -> Any:
        raise InputError(f"The file '{name}' is missing. Add it, or correct its name.", code="missing_file")

    text = table = read
