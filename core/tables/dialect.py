"""The options that say how to read a file, for what cannot be detected from the file itself."""

from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Annotated, Literal, TypeVar

from pydantic import BeforeValidator, Field, NonNegativeInt, field_validator

from core.options import Options, one_or_many

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
T = TypeVar("T", str, int)


class Dialect(Options):
    decimal: Literal[".", ","] | None = Field(
        None,
        title="Decimal mark",
        description="Settles numbers such as 1,234 when nothing else in the file does.",
    )
    date_order: Literal["day-first", "month-first"] | None = Field(
        None,
        title="Date order",
        description="Settles dates such as 03/04/2024 when nothing else in the file does.",
    )
    separator: str | None = Field(
        None,
        title="Separator",
        description="The character between the cells of a text file, or 'tab' or 'space'. Usually detected.",
    )
    encoding: str | None = Field(
        None,
        title="Encoding",
        description="The encoding of text files whose letters come out wrong, such as cp1250 or shift_jis.",
    )
    sheet: str | dict[str, str] | None = Field(
        None,
        title="Sheet",
        description="The sheet to read from a workbook that has several: one name, or a name for each file.",
    )
    header_row: NonNegativeInt | dict[str, NonNegativeInt] | None = Field(
        None,
        title="Header row",
        description="The row with the column names, or 0 if there is none: one number, or a number for each "
        "file. Usually detected.",
    )
    categories: Annotated[tuple[str, ...], BeforeValidator(one_or_many)] = Field(
        (),
        title="Category columns",
        description="Columns to treat as text whatever they look like, such as numeric codes.",
    )

    @field_validator("separator")
    @classmethod
    def _one_character(cls, given: str | None) -> str | None:
        if given is None:
            return None
        separator = (SEPARATORS | {"\\t": "\t"}).get(given.lower(), given)
        if len(separator) != 1 or separator in '"\r\n':
            raise ValueError("must be one character, such as ';', or the word 'tab' or 'space'")
        return separator

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, given: str | None) -> str | None:
        if given is not None:
            try:
                "a".encode(given)
            except (LookupError, ValueError):
                raise ValueError(f"'{given}' is not an encoding. Try utf-8, cp1250 or shift_jis") from None
        return given

    def by_file(self) -> dict[str, Mapping[str, str | int]]:
        """Return those of `sheet` and `header_row` that are set for each file apart, as {option: {file: value}}."""
        given = {"sheet": self.sheet, "header_row": self.header_row}
        return {key: table for key, table in given.items() if isinstance(table, dict)}

    def sheet_of(self, file: str) -> str | None:
        return _for_file(self.sheet, file)

    def header_row_of(self, file: str) -> int | None:
        return _for_file(self.header_row, file)


def base_name(name: str) -> str:
    return PureWindowsPath(name).name or name  # which splits at either kind of slash


def _for_file(option: T | dict[str, T] | None, file: str) -> T | None:
    """Return an option's value for one file, or None. The option is one value for all, or a dict by name or path."""
    if not isinstance(option, dict):
        return option
    return option.get(file, next((option[name] for name in option if base_name(name) == file), None))
