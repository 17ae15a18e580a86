"""The raw cells of one column, before they are parsed as numbers or dates, and tests on Arrow arrays of text."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time
from decimal import Decimal
from functools import cached_property
from typing import SupportsIndex

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Bools, Coded, Floats, Ints, Selection

TEXT = pa.large_string()
MISSING = frozenset(
    {"", "-", "--", "---", "–", "—", "?", ".", "..", "...", "…", "na", "n/a", "n.a.", "n.a", "n/d", "nan"}
    | {"-nan", "nat", "<na>", "null", "(null)", "none", "nil", "missing", "(blank)", "\\n", "k.a.", "k. a."}
    | {"#n/a", "#na", "#nv", "#n/d", "n/e"}
)
THOUSANDS = r"-?[1-9]\d{0,2}\.\d{3}"
_SAMPLE = 200
_SPACES = " \t\r\n\v\f\xa0\u2007\u2009\u202f\u3000\u200b\u200e\u200f\ufeff\x1a"


def trimmed(text: pa.Array) -> pa.Array:
    """Strip outer spaces, and compose accented letters, which macOS may write as two characters."""
    letters = np.frombuffer(text.buffers()[2] or b"", np.uint8)  # most columns hold plain ASCII with no space
    if letters.min(initial=127) > ord(" ") and letters.max(initial=0) < 128:
        return text
    text = pc.utf8_trim(text, _SPACES)
    return text if pc.all(pc.string_is_ascii(text)).as_py() else pc.utf8_normalize(text, "NFC")


def encode_if_repetitive(text: pa.Array) -> pa.Array:
    """Dictionary-encode a column, unless it looks like measurements, which seldom repeat."""
    first = text[:_SAMPLE]
    if 2 * len(first.unique()) > len(first) and shows_decimal_point(first):
        return text
    return text.dictionary_encode()


def mask(flags: pa.Array) -> Bools:
    """Convert Arrow's truth values to NumPy's."""
    return flags.to_numpy(zero_copy_only=False)


def matching(text: pa.Array, pattern: str) -> Bools:
    """Mark the cells that match a regular expression in full."""
    return mask(pc.match_substring_regex(text, f"^(?:{pattern})$"))


def all_match(text: pa.Array, pattern: str) -> bool:
    """Tell whether every cell matches a pattern. A sample is tried first, since it nearly always says no."""
    return bool(matching(text[:_SAMPLE], pattern).all() and matching(text, pattern).all())


def containing(text: pa.Array, part: str) -> Bools:
    return mask(pc.match_substring(text, part))


def shows_decimal_point(text: pa.Array | pa.ChunkedArray) -> bool:
    """Tell whether one of the first cells proves a decimal point, as 2.5 does. 2.500 may mean 2500."""
    first = text[:_SAMPLE]
    return bool((matching(first, r"-?\d*\.\d+") & ~matching(first, THOUSANDS)).any())


def among(text: pa.Array, words: frozenset[str]) -> Bools:
    """Mark the cells that are one of these lower-case words, in any letter case."""
    return mask(pc.is_in(pc.utf8_lower(text), pa.array(words, text.type)))


@dataclass(frozen=True)
class Cells:
    """One column's cells as the file holds them.

    `written` is an Arrow array of numbers, of truth values, or of trimmed text. Text is mostly a dictionary.
    A workbook's column may mix numbers with text. Then `stored` holds the numbers, and NaN for the rest.
    Times that a data frame or Parquet stores with a time zone are local text, with their `utc_offsets` beside it.
    """

    written: pa.Array | pa.ChunkedArray
    stored: Floats | None = None
    utc_offsets: Floats | None = None

    @classmethod
    def of_chunks(cls, chunks: Sequence[pa.Array]) -> "Cells":
        """Join the blocks of one column, each as `encode_if_repetitive` returns it."""
        if all(pa.types.is_dictionary(chunk.type) for chunk in chunks):
            return cls.of_text(pa.chunked_array(chunks))
        return cls(pa.chunked_array(trimmed(chunk.cast(pa.string())) for chunk in chunks))

    @classmethod
    def of_text(cls, text: pa.Array | pa.ChunkedArray) -> "Cells":
        """Make a column of trimmed text, with each distinct spelling stored once."""
        encoded = text.dictionary_encode()
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        spellings = encoded.dictionary.cast(TEXT)
        if (bare := trimmed(spellings)).equals(spellings):
            return cls(pa.DictionaryArray.from_arrays(encoded.indices, spellings, safe=False))
        return cls(bare.dictionary_encode().take(encoded.indices))

    @classmethod
    def of_objects(cls, values: Sequence[object]) -> "Cells":
        """Make a column from Python values, such as a workbook's cells."""
        stored = np.array(
            [value if isinstance(value, float | Decimal) else np.nan for value in values], dtype=float
        )
        text = cls.of_text(pa.array([_as_text(value) for value in values], TEXT))
        return cls(text.written, None if np.isnan(stored).all() else stored)

    @property
    def numeric(self) -> bool:
        return pa.types.is_primitive(self.written.type)

    @property
    def is_dictionary(self) -> bool:
        return pa.types.is_dictionary(self.written.type)

    @property
    def text(self) -> pa.Array:
        return self._encoded.dictionary_decode()

    def at(self, row: SupportsIndex) -> str:
        return (self._encoded if self.numeric else self.written)[int(row)].as_py()

    def holding(self, text: str) -> Bools:
        """Mark the rows of a text column whose cell equals `text`."""
        if not self.is_dictionary:
            return mask(pc.equal(self.written, text))
        return self.codes == self.distinct.index(text).as_py()

    @cached_property
    def filled(self) -> Bools:
        return ~self.holding("")

    @cached_property
    def _encoded(self) -> pa.DictionaryArray:
        if not self.numeric:
            return self.written if self.is_dictionary else self.of_text(self.written).written
        text = self.written.cast(TEXT)
        if pa.types.is_floating(self.written.type):
            # Arrow would write a long whole number, such as a key, with an exponent.
            whole = pc.and_(
                pc.equal(pc.trunc(self.written), self.written), pc.less(pc.abs(self.written), 1e16)
            )
            text = pc.coalesce(pc.if_else(whole, self.written, None).cast(pa.int64()).cast(TEXT), text)
        return pc.fill_null(text, "").dictionary_encode()

    @property
    def distinct(self) -> pa.Array:
        """The distinct texts. Each is on some row."""
        return self._encoded.dictionary

    @property
    def codes(self) -> Ints:
        """(rows,) each row's place in `distinct`."""
        return self._encoded.indices.to_numpy()

    def take(self, rows: Selection) -> "Cells":
        if not self.is_dictionary:
            written = self.written[rows] if isinstance(rows, slice) else self.written.take(rows)
        else:
            used, codes = Coded(np.arange(len(self.distinct)), self.codes[rows]).pruned()
            written = pa.DictionaryArray.from_arrays(codes, self.distinct.take(used), safe=False)
        return Cells(
            written, *(None if part is None else part[rows] for part in (self.stored, self.utc_offsets))
        )


def _as_text(value: object) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e16 else str(value)
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ", "seconds")
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


class Readings(dict[str, Floats]):
    """The values of some cells under each of two conventions, such as the two decimal marks.

    Maps each convention to an array (cells,), which is NaN where a cell is invalid under it.
    """

    @property
    def valid(self) -> Bools:
        one, other = self.values()
        return ~(np.isnan(one) & np.isnan(other))

    @property
    def ambiguous(self) -> Bools:
        one, other = self.values()
        return (one < other) | (one > other)

    @property
    def required(self) -> dict[str, Bools]:
        """For each convention, mark the cells that are valid only under it. One that no cell needs is left out."""
        one, other = (~np.isnan(values) for values in self.values())
        needing = zip(self, (one & ~other, other & ~one), strict=True)
        return {convention: cells for convention, cells in needing if cells.any()}
