"""Recognising a row when it comes again in a later file: by its keys or, if it has none, by its inputs."""

import hashlib
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from core.arrays import Ints, Texts
from core.rows.encoding import Input, Kind, read_inputs
from core.rows.keys import JOINT
from core.rows.rows import Rows


def hashed(contents: Iterable[bytes]) -> Ints:
    """Return a 64-bit hash of each content. It is the same on every machine and in every release."""
    digests = b"".join(hashlib.blake2b(content, digest_size=8).digest() for content in contents)
    return np.frombuffer(digests, dtype="<i8")


def fingerprints(rows: Rows, kinds: Mapping[str, Kind]) -> Ints:
    """(rows,) Hash each row's inputs. Numbers count to seven digits, since a spreadsheet may round them."""
    own = {name: kinds[name] for name in sorted(kinds) if rows.anchor.table.find(name)}
    return hashed_inputs(read_inputs(rows, own), len(rows))


def hashed_inputs(inputs: Iterable[Input], count: int) -> Ints:
    """(count,) A hash of each row's values."""
    columns = [np.zeros(count, np.int64)]
    for one in inputs:
        if one.levels is None:
            mantissa, exponent = np.frexp(np.nan_to_num(one.values, nan=np.pi * 1e200))
            columns += [np.round(mantissa * 2**23).astype(np.int64), exponent]
        else:
            columns.append(hashed(level.encode() for level in one.levels)[one.values])
    return hashed(row.tobytes() for row in np.column_stack(columns).astype("<i8"))


def row_keys(written: Texts, prints: Ints, *, complete: bool) -> Texts:
    """Return a unique text key for each row, (rows,), from the values of its key columns, `written`.

    Unless those identify a row (`complete`), the hash of its inputs from `prints` is added. A key that still
    repeats gets " #2", " #3" and so on.
    """
    keys = written if complete else written + JOINT + prints.astype(str).astype(object)
    # Two rows may have the same inputs, and an hour comes twice when the clocks go back.
    earlier = pd.Series(keys).groupby(keys).cumcount().to_numpy()
    return np.where(earlier > 0, keys + " #" + (earlier + 1).astype(str).astype(object), keys)


def whole_rows(keys: Texts, prints: Ints) -> Ints:
    """Return one hash for each row, (rows,), of its key and of `prints`, the hash of its inputs."""
    return hashed(f"{key} {one}".encode() for key, one in zip(keys, prints.tolist(), strict=True))


def digest(rows: Ints) -> str:
    """Return one hash for a whole list, from the hashes of its rows in any order."""
    return hashlib.blake2b(np.sort(rows).tobytes(), digest_size=16).hexdigest()
