"""Splitting rows into cells and numbering each column's spellings, in one pass over the text.

Each column has a hash table with linear probing. Where spellings repeat, as in a history, this takes a third of the
time that Arrow needs to copy out every cell and then hash the copies.
"""

import numpy as np
import pyarrow as pa

from core.jit import njit

_LF, _CR = ord("\n"), ord("\r")
# Positions are unsigned, which spares Numba a test for negative indices at every byte.
_ONE, _BASE, _SHIFT = np.uint64(1), np.uint64(257), np.uint64(32)
_SCATTER = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing


def coded_columns(
    text: bytes, separator: str, rows: int, width: int, most: int
) -> list[pa.DictionaryArray] | None:
    """`text` has `rows` line feeds.

    None if it has quotes, a row that is unfinished or not of `width` cells, or a column with over `most` spellings.
    """
    if b'"' in text or not text.endswith(b"\n") or len(text) >= 2**31:
        return None
    letters = np.frombuffer(text, np.uint8)
    codes, spans = np.empty((width, rows), np.int32), np.empty((width, most, 2), np.uint32)
    slots, counts = np.full((width, 2 << most.bit_length()), -1, np.int32), np.zeros(width, np.int32)
    if not _code_cells(letters, ord(separator), codes, slots, spans, counts):
        return None
    return [
        pa.DictionaryArray.from_arrays(own, _spellings(letters, found[:count]), safe=False)
        for own, found, count in zip(codes, spans, counts, strict=True)
    ]


def _spellings(letters: np.ndarray, spans: np.ndarray) -> pa.Array:
    """spans: (spellings, 2), in the order of the text. As offsets, they also enclose what lies between them."""
    pieces = pa.StringArray.from_buffers(spans.size - 1, pa.py_buffer(spans), pa.py_buffer(letters))
    return pieces.take(np.arange(0, spans.size, 2))


@njit(cache=True, allocates=False)
def _code_cells(
    text: np.ndarray,
    separator: int,
    codes: np.ndarray,
    slots: np.ndarray,
    spans: np.ndarray,
    counts: np.ndarray,
) -> bool:
    """Fills `codes` (width, rows), and `spans` (width, most, 2) with where each spelling first starts and ends."""
    width, rows = codes.shape
    at, last_slot = np.uint64(0), np.uint64(slots.shape[1] - 1)
    for row in range(rows):
        for column in range(width):
            start, hashed = at, np.uint64(0)
            while text[at] != separator and text[at] != _LF and text[at] != _CR:
                hashed = hashed * _BASE + text[at]
                at += _ONE
            end = at
            if text[at] == _CR and text[at + _ONE] == _LF:
                at += _ONE
            if text[at] != (_LF if column == width - 1 else separator):
                return False
            at += _ONE

            slot = (hashed * _SCATTER >> _SHIFT) & last_slot
            while True:
                code = slots[column, slot]
                if code < 0 or _same(text[start:end], text[spans[column, code, 0] : spans[column, code, 1]]):
                    break
                slot = (slot + _ONE) & last_slot
            if code < 0:
                code = counts[column]
                if code == spans.shape[1]:
                    return False
                spans[column, code, 0], spans[column, code, 1] = start, end
                slots[column, slot], counts[column] = code, code + 1
            codes[column, row] = code
    return True


@njit(cache=True, allocates=False)
def _same(one: np.ndarray, other: np.ndarray) -> bool:
    if len(one) != len(other):
        return False
    differences = 0
    for place in range(len(one)):
        differences |= one[place] ^ other[place]
    return differences == 0
