"""Checks for reading options that would have no effect: they name nothing in the study, or a file overrules them."""

from collections.abc import Iterator, Sequence

from core.errors import InputError, Key, Location, Notice, suggestion
from core.rows.options import Data
from core.rows.rows import Rows
from core.tables import Dialect, Files
from core.tables.dialect import base_name


def check_categories(files: Files, data: Data) -> None:
    """Refuse a name under `categories` that is no column, since its codes would be read as amounts."""
    tables = [files.table(name, data) for name in (data.features, data.targets, data.items) if name]
    for name in data.categories:
        if not any(table.find(name) for table in tables):
            columns = [column for table in tables for column in table.columns]
            raise InputError(
                f"there is no column '{name}'. {suggestion(name, columns)}",
                code="missing_column",
                at=("data", "categories"),
            )


def check_file_names(data: Data, names: Sequence[str]) -> None:
    """Refuse a `sheet` or `header_row` that is set for a file which is not among the study's file `names`."""
    known = [base_name(name) for name in names]
    for key, given in data.by_file().items():
        for name in given:
            if base_name(name) not in known:
                message = f"'{name}' is no file of the study. {suggestion(name, known)}"
                raise InputError(message, code="unknown_name", at=("data", key))


def overruled_options(rows: Rows, stated: Dialect | None) -> Iterator[Notice]:
    """Warn of each column that was read with its file's decimal mark or date order, and not the option's.

    Refuse instead if that option was `stated` for this very file. Call this after the columns have been read.
    """
    for table in rows.tables:
        for column, (key, given, used) in table.overruled.items():
            if getattr(stated, key, None) == given:
                raise InputError(
                    Location(table.name),
                    f": '{column}' can be read in two ways. If it is written as the other columns are, choose ",
                    Key(key, used),
                    " in place of ",
                    Key(key, given),
                    ". Otherwise save the file with all its columns written in one way.",
                    code="ambiguous",
                )
            yield Notice(
                "option_overruled",
                Location(table.name),
                f": '{column}' can be read in two ways. It is read with ",
                Key(key, used),
                ", as the file's other columns are written, and not with ",
                Key(key, given),
                ". If that is wrong, save the file with all its columns written in one way.",
            )
