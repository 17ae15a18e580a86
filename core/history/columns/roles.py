"""Which of a history's other columns are known before a period is decided, and which only afterwards."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, TypeAlias

import numpy as np

from core.arrays import Ints
from core.errors import Key, Notice, listing
from core.history.columns.calendar_rules import calendar_rule
from core.history.dates.stamps import read_clock
from core.history.entries.entries import constant_within
from core.history.entries.reading import varies_within_keys
from core.history.exports.shapes import with_joined_times
from core.history.request import HistoryRequest, Quantity
from core.problems.template import Template
from core.rows.keys import key_codes
from core.rows.options import Data, History
from core.rows.rows import Rows

Role: TypeAlias = Literal["constant", "calendar", "ahead", "past", "unused"]
KNOWN_AHEAD: tuple[Role, ...] = ("constant", "calendar", "ahead")
MOST_BLANKS = 0.1  # the share of its rows on which a constant, such as a list price, may have been forgotten

_TAKEN_AS: dict[Role, str] = {
    "ahead": "Known ahead, being filled in for the periods to come: {}.",
    "calendar": "Known from the date: {}.",
    "past": "Known only afterwards, so only earlier values are used: {}.",
    "unused": "Known only afterwards, and left out for holding no numbers: {}.",
}


def guessed_roles(rows: Rows, data: Data, targets: Sequence[str], columns: Sequence[str]) -> dict[str, Role]:
    """Guess the role of each of `columns`. `rows` include those whose `targets` are still blank.

    constant: it has one value for each item. calendar: it follows from the date. ahead: it is filled in after the
    last target. Any other column is known only afterwards: past if it holds numbers, and otherwise unused.
    """
    if not columns or not data.instance:
        return dict.fromkeys(columns, "constant")
    if len(data.instance) == 2:
        rows, data = with_joined_times(rows, data)
    clock, periods = read_clock(rows, data, data.history or History())
    items, last = key_codes([rows], data.item, fold=True), periods.max()
    if targets:
        has_target = np.any([_have_values(rows, column) for column in targets], axis=0)
        last = periods.max(where=has_target, initial=periods.min())
    coming = periods > last
    past = rows.take(np.flatnonzero(~coming)) if coming.any() else rows

    def role(column: str) -> Role:
        if rows_with_constant(rows, column, items) is not None:
            return "constant"
        if calendar_rule(past, column, clock, periods[~coming]):
            return "calendar"
        if are_filled(rows, column)[coming].any():
            return "ahead"
        return "past" if rows.look(column) == "number" else "unused"

    return {column: role(column) for column in columns}


def usable_columns(rows: Rows, data: Data, columns: Sequence[str]) -> list[str]:
    """Return those of `columns` that can be inputs: all but those that differ among the rows of one item and period."""
    varying = varies_within_keys(rows, data, data.history or History(), columns)
    return [column for column in columns if column not in varying]


def with_roles(request: HistoryRequest, spare: Sequence[str]) -> tuple[Data, list[Notice]]:
    """Guess which `spare` columns are known ahead (`inputs`) and which only afterwards (`past_inputs`).

    This is for a study that names no inputs. Returns its `[data]` table with both filled in, and notices of
    the guesses.
    """
    rows, data, template = request.rows, request.data, request.template
    known, stated = known_columns(rows, template, request.quantity), set(map(rows.find, data.past_inputs))
    spare = [column for column in spare if column not in stated]
    awaited = request.quantity.awaited_columns
    roles = guessed_roles(rows, data, awaited, [name for name in spare if name not in known])
    inputs = tuple(column for column in spare if column in known or roles[column] in KNOWN_AHEAD)
    past = (*data.past_inputs, *(column for column, role in roles.items() if role == "past"))
    return data.model_copy(update={"inputs": inputs, "past_inputs": past}), list(_notices(roles))


def known_columns(rows: Rows, template: Template, quantity: Quantity | None) -> set[str | None]:
    """Return the columns that must be known when deciding: the problem's own numbers, and the reasons for treating."""
    reasons = quantity.treatment.reasons if quantity and quantity.treatment else ()
    return set(map(rows.find, (*template.known_columns(), *reasons)))


def _notices(roles: Mapping[str, Role]) -> Iterator[Notice]:
    said = [
        sentence.format(listing(columns))
        for role, sentence in _TAKEN_AS.items()
        if (columns := [column for column in roles if roles[column] == role])
    ]
    if said:
        yield Notice(
            "column_roles",
            f"Some columns change over time. {' '.join(said)} To say so yourself, list those that are known before "
            "deciding, such as a planned promotion, under ",
            Key("inputs"),
            ", and the others under ",
            Key("past_inputs"),
            ".",
        )


def _have_values(rows: Rows, column: str) -> np.ndarray:
    is_text = rows.find(column) not in rows.made and rows.look(column) == "text"
    return are_filled(rows, column) if is_text else ~np.isnan(rows.numbers(column))


def are_filled(rows: Rows, column: str) -> np.ndarray:
    """(rows,) Whether each cell of a column holds a value."""
    spellings, codes = rows.coded(column, blank_missing=True)
    return np.asarray((spellings != "")[codes])


def rows_with_constant(rows: Rows, column: str, items: Ints) -> Ints | None:
    """For a column with one value per item, return for each row a row that holds its item's value, (rows,).

    Returns None if the column changes over time. A few blanks are no change, except in a column of marks such as 1 or
    x, where a blank means no.
    """
    filled, is_number = np.flatnonzero(are_filled(rows, column)), rows.look(column) == "number"
    codes = rows.coded(column).codes
    if constant_within(items, codes):
        return np.arange(len(rows))
    if len(filled) < (1 - MOST_BLANKS) * len(rows):
        return None
    values = (rows.numbers(column) if is_number else codes)[filled]
    if (values == (1 if is_number else values[0])).all() or not constant_within(items[filled], values):
        return None
    holders = np.empty(items.max() + 1, np.int64)
    holders[items] = np.arange(len(rows))  # for an item that is blank throughout
    holders[items[filled]] = filled
    return holders[items]
