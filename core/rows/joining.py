"""Putting the features, the targets and the items' constants side by side."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from core.arrays import Ints
from core.errors import InputError, Key, Location, listing
from core.rows.keys import JOINT, combined, key_codes, key_names, refuse_repeats
from core.rows.rows import Rows
from core.tables import Table


def join_targets(
    features: Table, targets: Table, instance: Sequence[str], item: Sequence[str], predicted: Collection[str]
) -> Rows:
    """Join a targets file to the features by their keys, or row by row if they share none.

    A column that both files have is read from the targets if it is `predicted`, and else from the features.
    """
    left, right = Rows.of(features), Rows.of(targets)
    shared = [key for key in (*instance, *item) if left.find(key) and right.find(key)]
    if not shared:
        if len(left) != len(right):
            raise InputError(
                Location(features.name),
                f" has {len(left):,} rows and {targets.name} has {len(right):,}. With no key column in both files "
                "they are joined row by row, so they must be equally long.",
                code="mismatch",
            )
    elif item and not any(map(left.find, item)) and len(left) < len(right):
        left = replace(left.take(_one_row_each(left, right, shared)), anchor=right.anchor)
    else:
        right = right.take(match(left, right, shared))
    from_targets = {targets.find(name) for name in predicted}
    if not shared or key_codes([right], shared).max() + 1 < len(right):
        _refuse_other_order(left, right, [name for name in right.views if name not in from_targets])
    hidden = {features.find(column) for column in from_targets if column}
    views = {name: view for name, view in left.views.items() if name not in hidden}
    views |= {name: view for name, view in right.views.items() if name in from_targets or not left.find(name)}
    return replace(left, views=views)


def check_same_names(features: Table, targets: Table, predicted: Collection[str]) -> None:
    """Refuse columns of `features` that are named like a target but hold other values. They would not be read."""
    both = [name for name in predicted if features.find(name) and targets.find(name)]
    if differing := [name for name in both if _values(features, name) not in (set(), _values(targets, name))]:
        raise InputError(
            Location(features.name),
            f" and {targets.name} hold different values under the same names: {listing(differing)}. To predict "
            f"from those of {features.name}, rename them. To do without them, name them in ",
            Key("exclude"),
            ".",
            code="mismatch",
        )


def _values(table: Table, name: str) -> set[str | float]:
    """Return a column's distinct values, without blanks. 12 and 12.0 count as the same."""
    column = table.column(name)
    if table.look(column) == "number":
        return set(pd.Series(table.numbers(column)).dropna().unique())
    return set(table.text(column)) - {""} if table.look(column) != "empty" else set()


def match(left: Rows, right: Rows, keys: Sequence[str]) -> Ints:
    """For each row of `left`, return the index of the row of `right` with the same values in the `keys` columns.

    Rows that share a key are paired in order. A row of either side that is left over is refused.
    """
    left_codes, right_codes = _codes(left, right, keys)
    occurrences = np.concatenate([_occurrences(left_codes), _occurrences(right_codes)])
    left_pairs, right_pairs = np.split(
        combined(np.concatenate([left_codes, right_codes]), occurrences), [len(left)]
    )
    for one, codes, pairs, other, others in (
        (left, left_codes, left_pairs, right, right_pairs),
        (right, right_codes, right_pairs, left, left_pairs),
    ):
        unpaired = ~np.isin(pairs, others)
        _refuse_missing(one, other, keys, unpaired & (_occurrences(codes) == 0))
        if unpaired.any():
            same = np.flatnonzero(codes == codes[unpaired.argmax()])
            advice = (
                f"It is on {len(same):,} rows here, and on {(~unpaired[same]).sum():,} of {other.file()}."
            )
            refuse_repeats(one.take(same), keys, codes[same], advice)
    return pd.Index(right_pairs).get_indexer(left_pairs)


def _refuse_other_order(left: Rows, right: Rows, columns: Sequence[str]) -> None:
    """Refuse rows that were paired by their order, if a column of both files shows that the orders differ."""
    for column in filter(left.find, columns):
        ours, theirs = left.text(column), right.text(column)
        if (apart := ours != theirs).any() and np.array_equal(np.sort(ours), np.sort(theirs)):
            row = int(apart.argmax())
            raise InputError(
                left.place(row, column),
                f" is '{ours[row]}', but would be joined to '{theirs[row]}' in {right.file()}, row "
                f"{right.line(row)}. Name '{column}' in ",
                Key("instance"),
                " or ",
                Key("item", table="data"),
                ", or put both files in the same order.",
                code="mismatch",
            )


def _one_row_each(features: Rows, targets: Rows, keys: Sequence[str]) -> Ints:
    """For each row of `targets`, return the index of the row of `features` with the same `keys`.

    The features have one row per instance, and the targets several. An unmatched row is refused.
    """
    feature_codes, target_codes = _codes(features, targets, keys)
    refuse_repeats(features, keys, feature_codes, "Give each one row, or add the item's column to this file.")
    _refuse_missing(features, targets, keys, ~np.isin(feature_codes, target_codes))
    _refuse_missing(targets, features, keys, ~np.isin(target_codes, feature_codes))
    return pd.Index(feature_codes).get_indexer(target_codes)


def _codes(left: Rows, right: Rows, keys: Sequence[str]) -> list[Ints]:
    codes = np.split(key_codes([left, right], keys), [len(left)])
    if np.array_equal(np.sort(codes[0]), np.sort(codes[1])):
        return codes
    return np.split(key_codes([left, right], keys, fold=True), [len(left)])


def _occurrences(codes: Ints) -> Ints:
    """How many earlier rows have each row's code."""
    return pd.Series(codes).groupby(codes).cumcount().to_numpy()


def _refuse_missing(one: Rows, other: Rows, keys: Sequence[str], missing: np.ndarray) -> None:
    if missing.any():
        row = int(missing.argmax())
        key = key_names(one.take(np.array([row])), keys)[0]
        more = f", nor for {missing.sum() - 1:,} more" if missing.sum() > 1 else ""
        raise InputError(
            Location(other.file()),
            f" has no row for the key '{key}' ({JOINT.join(keys)}) of {one.file()}, row {one.line(row)}{more}. "
            "Both files must hold the same keys.",
            code="missing_rows",
        )
