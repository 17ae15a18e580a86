"""Splitting UTF-8 text into cells.

Arrow splits a block of equally long rows several times as fast as Python does. Python's `csv` takes what Arrow
cannot: a block with titles or other short rows in it, and a file with stray quotes or cells of several lines.
"""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from core.arrays import Ints
from core.errors import InputError, Location
from core.options import limits
from core.tables.cells import Cells, encode_if_repetitive
from core.tables.sizes import check_shape

BLOCK_ROWS = 2**16  # about
_MOST_BLOCK_BYTES, _SAMPLE_BYTES = 2**28, 2**18
_BATCH_ROWS = 200


@dataclass(frozen=True)
class _Block:
    """Some consecutive rows of a file, split into columns."""

    columns: list[pa.Array]  # each of them from `encode_if_repetitive`
    sizes: Ints  # (rows,) the number of cells in each

    def column(self, place: int) -> pa.Array:
        if place < len(self.columns):
            return self.columns[place]
        return encode_if_repetitive(pa.repeat("", len(self.sizes)))


def split_cells(name: str, text: bytes, separator: str) -> tuple[list[Cells], Ints]:
    """Split text into columns. Return them, and the number of cells in each row before short ones were padded."""
    blocks, count, width = [], 0, 0
    try:
        for block in _blocks(name, text, separator):
            count, width = count + len(block.sizes), max(width, len(block.columns))
            check_shape(name, count - 1, width)
            if any(_longest(cells) > csv.field_size_limit() for cells in block.columns):
                _refuse_open_quote(name, text, separator)
            blocks.append(block)
    except csv.Error:
        _refuse_open_quote(name, text, separator)
        raise
    columns = [Cells.of_chunks([one.column(place) for one in blocks]) for place in range(width)]
    return columns, np.concatenate([block.sizes for block in blocks])


def count_lines(text: bytes) -> int:
    """Count the line feeds, in a fifth of the time that `bytes.count` takes."""
    parts = np.array_split(np.frombuffer(text, np.uint8), 1 + len(text) // 2**18)
    return sum(int(np.count_nonzero(part == ord("\n"))) for part in parts)


def read_lines(name: str, text: bytes) -> Iterator[str]:
    longest = 100 * limits.COLUMNS.value
    for line in io.TextIOWrapper(io.BytesIO(text), "utf-8", newline=""):
        if len(line) > longest:  # splitting an endless line would take eight bytes of memory for each cell
            limits.COLUMNS.check(max(map(line.count, "\t;|,")), name)
        yield line


def _longest(cells: pa.Array) -> int:
    spellings = cells.dictionary if pa.types.is_dictionary(cells.type) else cells
    return pc.max(pc.binary_length(spellings)).as_py()


def _blocks(name: str, text: bytes, separator: str) -> Iterator[_Block]:
    if not _has_simple_rows(text, separator):
        yield _split_by_python(name, text, separator)
        return
    sample, start = text[:_SAMPLE_BYTES], 0
    size = min(BLOCK_ROWS * len(sample) // (count_lines(sample) + 1), _MOST_BLOCK_BYTES)
    while start < len(text):
        end = text.find(b"\n", start + size) + 1 or len(text)
        lines, start = text[start:end], end
        yield _split_by_arrow(name, lines, separator) or _split_by_python(name, lines, separator)


def _has_simple_rows(text: bytes, separator: str) -> bool:
    """Tell whether Arrow can split the text: a row per line, a one-byte separator, and no stray quotes."""
    if separator == " " or not separator.isascii():  # several spaces count as one
        return False
    if b'"' not in text:
        return True
    ends = rf"\x{ord(separator):02x}\r\n"
    cell = rf'(?:[^"{ends}]*|"(?:[^"\r\n]|"")*")'
    whole = pa.array([text], pa.large_binary())
    return pc.match_substring_regex(whole, rf"^{cell}(?:[{ends}]{cell})*$")[0].as_py()


def _split_by_arrow(name: str, text: bytes, separator: str) -> _Block | None:
    """Split a block with Arrow's fast reader. Return None if its rows differ in length."""
    width = len(next(csv.reader(read_lines(name, text), delimiter=separator))) or 1
    limits.COLUMNS.check(width, name)
    names = [str(place) for place in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(text),
            arrow_csv.ReadOptions(
                use_threads=False, block_size=min(len(text) + 1, 2 * _MOST_BLOCK_BYTES), column_names=names
            ),
            arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=not text.isascii()
            ),
        )
    except pa.ArrowInvalid:
        return None
    # In a single column, an empty line differs from an empty cell in quotes, and Arrow reads both alike.
    if width == 1 and pc.any(pc.equal(table[0], "")).as_py():
        return None
    columns = [one.chunk(0) if one.num_chunks == 1 else one.combine_chunks() for one in table.columns]
    return _Block([encode_if_repetitive(cells) for cells in columns], np.full(len(table), width, np.int32))


def _split_by_python(name: str, text: bytes, separator: str) -> _Block:
    """Split a block with the `csv` module, which is slower than Arrow but takes any rows."""
    reader = csv.reader(read_lines(name, text), delimiter=separator, skipinitialspace=True)
    rows = pa.concat_arrays(list(_batches(name, reader)))
    if reader.line_num > len(rows):
        _refuse_open_quote(name, text, separator)
    starts, sizes = rows.offsets[:-1].to_numpy(), pc.list_value_length(rows).to_numpy().astype(np.int32)
    places = (pa.array(starts + place, mask=place >= sizes) for place in range(sizes.max()))
    return _Block(
        [encode_if_repetitive(pc.fill_null(rows.values.take(cells), "")) for cells in places], sizes
    )


def _batches(name: str, reader: Iterable[list[str]]) -> Iterator[pa.Array]:
    """Move rows into Arrow a few at a time, since Python's strings take several times the memory."""
    count = width = 0
    while rows := list(islice(reader, _BATCH_ROWS)):
        count, width = count + len(rows), max(width, *map(len, rows))
        check_shape(name, count - 1, width)
        yield pa.array(rows, pa.large_list(pa.string()))


def _refuse_open_quote(name: str, text: bytes, separator: str) -> None:
    """Refuse text in which a quotation mark is never closed, and so swallows the rows after it."""
    row = 1
    try:
        for _ in csv.reader(read_lines(name, text), delimiter=separator, skipinitialspace=True, strict=True):
            row += 1
    except csv.Error as error:
        fault = (
            f"a cell runs on for more than {csv.field_size_limit():,} characters. "
            "Look for a quotation mark that is never closed."
            if "field limit" in str(error)
            else "a quotation mark opens a cell but does not close it. Close it, or remove it."
        )
        raise InputError(Location(name, row), f": {fault}", code="bad_table") from None
