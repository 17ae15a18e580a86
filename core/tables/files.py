"""The files of a study, and the choice of a reader for each."""

import io
import zipfile
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import Self

import pandas as pd
from python_calamine import PasswordError

from core.errors import InputError, Location, Notice
from core.options import ENDINGS, limits
from core.tables.decoding import as_utf8
from core.tables.delimited import read_delimited
from core.tables.dialect import Dialect, base_name
from core.tables.grid import cut_table
from core.tables.guessed_encoding import guessed_encoding
from core.tables.sizes import MB, check_unpacked
from core.tables.table import Content, Table
from core.tables.typed import read_frame, read_npz, read_parquet
from core.tables.workbook import Workbook

_ZIP, _OLD_EXCEL, _PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"


class Files:
    """A study's files by name, looked up in `contents` and then in `folder`. With no folder, no disk is touched."""

    def __init__(
        self, folder: Path | None = None, contents: Mapping[str, bytes | pd.DataFrame] | None = None
    ) -> None:
        self.folder = folder
        self.contents = {} if contents is None else contents
        self._tables: dict[tuple[str, str], Table] = {}

    def with_file(self, name: str, content: bytes | pd.DataFrame) -> Self:
        """Return these files and one more, which takes the place of any of that name."""
        more = copy(self)
        more.contents = ChainMap({name: content}, self.contents)  # type: ignore[arg-type]  # it is only read
        more._tables = {key: table for key, table in self._tables.items() if key[0] != name}
        return more

    def read(self, name: str) -> bytes:
        """Return a file's bytes. A data frame is returned as Parquet."""
        if name in self.contents:
            content = self.contents[name]
            if isinstance(content, pd.DataFrame):
                return content.rename(columns=str).to_parquet()
            limits.UPLOAD_MB.check(len(content) / MB, base_name(name))
            return content
        if self.folder is None:
            raise InputError(
                f"The file '{name}' is missing. Add it, or correct its name.", code="missing_file"
            )
        path = Path.home() / name[2:] if name.startswith("~/") else self.folder / name
        try:
            if path.exists() and not path.is_file():
                raise InputError(f"'{name}' is not a file. Correct its name.", code="missing_file")
            limits.UPLOAD_MB.check(path.stat().st_size / MB, base_name(name))
            return path.read_bytes()
        except (FileNotFoundError, ValueError):
            raise InputError(_why_missing(name, path), code="missing_file") from None
        except OSError as error:
            raise InputError(
                f"The file '{name}' cannot be read: {error.strerror}.", code="unreadable_file"
            ) from None

    def text(self, name: str) -> str:
        """Return the content of a text file that is no table, such as a model."""
        if (decoded := as_utf8(self.read(name))) is None:
            raise InputError(
                Location(base_name(name)),
                " is not text. Save it again as plain text.",
                code="unreadable_file",
            )
        return decoded[0].decode()

    def table(self, name: str, dialect: Dialect | None = None) -> Table:
        """Read a file as a table. The result is cached for each dialect."""
        dialect = dialect or Dialect()
        if (key := _key(name, dialect)) not in self._tables:
            given, base = self.contents.get(name), base_name(name)
            if isinstance(given, pd.DataFrame):
                content = read_frame(base, given)
            else:
                content = _read(base, self.read(name), dialect)
            self._tables[key] = Table(base, content, dialect)
        return self._tables[key]

    def notices(self, names: Iterable[str], dialect: Dialect) -> Iterator[Notice]:
        """Warn of each of these files that has already been read with a doubtful guess at its encoding."""
        for name in names:
            if (table := self._tables.get(_key(name, dialect))) is not None:
                yield from guessed_encoding(table)

    def sheets(self, name: str) -> list[str]:
        """List a workbook's visible, non-empty sheets, tables before notes. Any other file has none."""
        if isinstance(self.contents.get(name), pd.DataFrame):
            return []
        data, base = self.read(name), base_name(name)
        if not data.startswith((_ZIP, _OLD_EXCEL)):
            return []
        with _refusing_damage(base):
            return [] if _arrays_in(base, data) else Workbook(base, data).sheets()


def _key(name: str, dialect: Dialect) -> tuple[str, str]:
    return name, repr([getattr(dialect, field) for field in Dialect.model_fields])


def _why_missing(name: str, path: Path) -> str:
    if "://" in name:
        return f"'{name}' is an address, and nothing is downloaded. Save the file, and give its path."
    if not name.isprintable():
        return (
            f"The file {name!r} is missing. In a study file, a backslash starts a special character: write /."
        )
    return f"The file '{name}' is missing: there is no {path}. Correct its name."


def _read(name: str, data: bytes, dialect: Dialect) -> Content:
    """Read a file with the reader that its first bytes call for. Endings mislead: many a `.xls` file is text."""
    if data.startswith(_PARQUET):
        with _refusing_damage(name):
            return read_parquet(name, data)
    if data.startswith((_ZIP, _OLD_EXCEL)):
        with _refusing_damage(name):
            if archive := _arrays_in(name, data):
                return read_npz(name, archive)
            grid = Workbook(name, data).grid(dialect)
    else:
        grid = read_delimited(name, data, dialect)
    return cut_table(name, grid, dialect.header_row_of(name))


def _arrays_in(name: str, data: bytes) -> zipfile.ZipFile | None:
    """Open `data` as a zip of NumPy arrays (.npz). Return None for a workbook, or for what is no zip.

    Any other zip is refused, and so is one that unpacks to more than the limit.
    """
    if not data.startswith(_ZIP):
        return None
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_unpacked(name, sum(member.file_size for member in archive.infolist()))
    members = archive.namelist()
    if members and all(member.endswith(".npy") for member in members):
        return archive
    if "content.xml" not in members and "xl/workbook.xml" not in members:
        raise InputError(
            Location(name),
            f" is an archive or a document, not a table. Use a file ending in {', '.join(ENDINGS)}.",
            code="unreadable_file",
        )
    return None


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    """Report any failure of a library's reader as a damaged or protected file."""
    try:
        yield
    except PasswordError:
        raise InputError(
            Location(name), " is protected by a password. Save a copy without one.", code="unreadable_file"
        ) from None
    except (InputError, MemoryError):
        raise
    # Each library raises its own errors for a damaged file, and a panic in calamine is not an `Exception`.
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise InputError(
            Location(name),
            " is damaged or incomplete. Save it again, or save it as CSV.",
            code="unreadable_file",
        ) from error
