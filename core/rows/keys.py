"""Keys name instances and items. They are text, but a date is the same key however it is spelled."""

import re
from collections.abc import Sequence
from functools import reduce

import numpy as np
import pandas as pd

from core.arrays import Coded, Ints, Texts, sorted_distinct
from core.errors import InputError, Key, Location
from core.options.names import folded as folded_name
from core.rows.rows import Rows

JOINT = " / "
_BLOCK_ROWS = 2**16
_NAMED_REPEATS = 8


def folded(texts: Sequence[str] | Texts) -> Texts:
    """Lower each text's case and even out its spaces, for comparing names."""
    codes, distinct = pd.factorize(np.asarray(texts, dtype=object))
    return np.array([folded_name(text) for text in distinct], dtype=object)[codes]


def key_names(rows: Rows, columns: Sequence[str]) -> Texts:
    """Return each row's key, (rows,): its cells in `columns` as they were written, joined by " / "."""
    return coded_keys(rows, columns).expanded()


def coded_keys(rows: Rows, columns: Sequence[str]) -> Coded:
    """Each row's key as it was written, as codes into the distinct spellings."""
    names, codes = rows.coded(columns[0])
    for column in columns[1:]:
        more = rows.coded(column)
        firsts = first_rows(both := combined(codes, more.codes))
        names, codes = names[codes[firsts]] + JOINT + more.values[more.codes[firsts]], both
    return Coded(names, codes)


def standard_keys(rows: Rows, columns: Sequence[str]) -> Texts:
    """Each row's key with its dates in ISO form, so that it can be stored and met again in another file."""
    keys = np.full(len(rows), "", dtype=object)
    for place, column in enumerate(columns):
        values = key_values(rows, column, dated=(dated := rows.look(column) == "date")).expanded()
        spelled = np.datetime_as_string(values, unit="auto").astype(object) if dated else values
        keys = keys + JOINT + spelled if place else spelled
    return keys


def key_codes(sides: Sequence[Rows], columns: Sequence[str], *, fold: bool = False) -> Ints:
    """Number the rows of several tables (`sides`), one table after another, so that equal keys get equal numbers.

    The numbers follow the keys' first appearance. With `fold`, letter case does not count.
    """
    if not columns:
        return np.zeros(sum(map(len, sides)), dtype=np.int64)
    return reduce(combined, (_column_codes(sides, column, fold) for column in columns))


def _column_codes(sides: Sequence[Rows], column: str, fold: bool) -> Ints:
    dated = any(side.look(column) == "date" for side in sides)
    dated = dated and all(side.can_be_dates(column) for side in sides)
    keys = [key_values(side, column, dated=dated) for side in sides]
    # The spellings of each side, in order of first appearance.
    met = [pd.unique(key.codes) for key in keys]
    values = np.concatenate([key.values[spellings] for key, spellings in zip(keys, met, strict=True)])
    numbers, codes = pd.factorize(folded(values) if fold and not dated else values)[0], []
    for key, spellings in zip(keys, met, strict=True):
        number_of = np.empty(len(key.values), np.int64)
        number_of[spellings], numbers = np.split(numbers, [len(spellings)])
        codes.append(number_of[key.codes])
    return codes[0] if len(sides) == 1 else np.concatenate(codes)


def key_values(rows: Rows, column: str, *, dated: bool) -> Coded:
    """Read a key column as text or as dates, and refuse a blank in it."""
    key = rows.coded_dates(column) if dated else rows.coded(column)
    if (blank := np.isnat(key.values) if dated else key.values == "").any():
        rows.refuse_blanks(blank[key.codes], column, "the key")
    return key


def paired(first: Ints, second: Ints) -> Ints:
    """Combine two arrays of codes into one, equal for two rows only if both their codes are. `second` counts from 0."""
    return first * (np.int64(second.max(initial=0)) + 1) + second


def combined(first: Ints, second: Ints) -> Ints:
    """Combine two arrays of codes into one, as `paired` does, and renumber it in order of first appearance."""
    return pd.factorize(paired(first, second))[0]


def first_rows(codes: Ints) -> Ints:
    """Return the first row of each code that occurs, in ascending order of the codes."""
    least, most = (int(codes.min()), int(codes.max())) if len(codes) else (0, 0)
    firsts = np.full(most - least + 1, len(codes), np.int32)
    size = max(_BLOCK_ROWS, len(firsts))
    for start in range(0, len(codes), size):
        block = codes[start : start + size].astype(np.intp) - least
        np.minimum.at(firsts, block, np.arange(start, start + len(block), dtype=np.int32))
        if firsts.max() < len(codes):  # a long file often names all its items early on
            break
    return firsts[firsts < len(codes)].astype(np.int64)


def instance_and_item_codes(rows: Rows, instance: Sequence[str], item: Sequence[str]) -> tuple[Ints, Ints]:
    """Number each row's instance and its item, by the `instance` and `item` columns. Returns two arrays (rows,).

    'Bread' and 'bread' are one name, unless that would make two rows of an instance the same item. Without
    `item` columns, letter case counts.
    """
    exact = key_codes([rows], instance), key_codes([rows], item)
    if not item:
        return exact
    loose = key_codes([rows], instance, fold=True), key_codes([rows], item, fold=True)
    if all(map(np.array_equal, loose, exact)):
        return exact
    return loose if combined(*loose).max() == combined(*exact).max() else exact


def refuse_repeats(rows: Rows, columns: Sequence[str], codes: Ints, *advice: str | Key) -> None:
    """Refuse two rows with the same code, naming their lines and their key in `columns`."""
    if len(sorted_distinct(codes)) < len(codes):
        repeats = np.flatnonzero(pd.Index(codes).duplicated())
        second = int(repeats[0])
        first = int((codes == codes[second]).argmax())
        earlier, key = key_names(rows.take(np.array([first, second])), columns)
        alike = "" if earlier == key else f", since '{earlier}' counts as the same"
        lines = ", ".join(str(rows.line(int(row))) for row in repeats[:_NAMED_REPEATS])
        more = f" and {len(repeats) - _NAMED_REPEATS:,} more" if len(repeats) > _NAMED_REPEATS else ""
        every = (
            f"In all, {len(repeats):,} rows repeat an earlier one: {lines}{more}. "
            if len(repeats) > 1
            else ""
        )
        raise InputError(
            Location(rows.file()),
            f", rows {rows.line(first)} and {rows.line(second)}: the key '{key}' ({JOINT.join(columns)}) is "
            f"repeated{alike}. {every}",
            *advice,
            code="repeated_key",
        )


def loose(keys: Texts) -> Texts:
    """Remove from keys what a spreadsheet may change: their letter case and their leading zeros."""
    return np.array([re.sub(r"(?<![^ ])0+(?=\d)", "", key) for key in folded(keys)], dtype=object)


def with_leading_zeros(rows: Rows, columns: Sequence[str], known: Sequence[str]) -> Rows:
    """Give the key `columns` back the leading zeros that they have in the `known` keys, which are folded.

    A value stays as it is if it could stand for two of them, or if the rows have both spellings.
    """
    parts = [own for key in known if len(own := key.split(JOINT)) == len(columns)]
    for column, values in zip(columns, zip(*parts, strict=True), strict=False):
        written, names = rows.coded(column), pd.unique(np.array(values, dtype=object))
        if not (lacking := ~pd.Index(names).isin(folded(written.values))).any():
            continue
        short = pd.Index(loose(names))
        full = pd.Series(names, short)[lacking & ~short.duplicated(keep=False)].reindex(loose(written.values))
        if full.notna().any():
            restored = np.where(full.notna(), full.to_numpy(object), written.values)
            rows = rows.with_made(rows.column(column), restored[written.codes], rows.sources([column]))
    return rows


def positions(names: Sequence[str] | Texts, among: Sequence[str] | Texts) -> Ints:
    """Return the index of each of `names` in `among`, whose entries are distinct, or -1 if it is absent.

    Letter case and stray spaces are ignored, unless they tell two of `among` apart.
    """
    found = pd.Index(among, dtype=object).get_indexer(pd.Index(names, dtype=object))
    if (found < 0).any() and (loose := pd.Index(folded(among), dtype=object)).is_unique:
        return loose.get_indexer(pd.Index(folded(names), dtype=object))
    return found
