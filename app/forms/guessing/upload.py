"""The uploaded tables, and the keys that they seem to have."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import pandas as pd

from app.forms.guessing import timing
from app.forms.guessing.names import COUNTS, INSTANCES, ITEMS, NEWCOMERS, PERSONS, hinted, is_id, words
from core.data.splits import PARTS, SPELLINGS
from core.history.dates.stamps import is_time_of_day
from core.rows.keys import folded
from core.tables import Dialect, Files, Table

FEWEST = 10  # a column with fewer different values is a category, and does not name the instances
FEWEST_NEWCOMERS = 5  # with fewer people for each date, there is little to choose among
FEWEST_RETURNS = 3  # rows for each item, in a log of the same people over time
CANDIDATES = 6  # the most columns that are tried as the item's key
MOST_TIMES = 96  # a column with more times of day holds those of transactions, not of periods
REPEATED = 0.05  # a key may be repeated on this share of the rows, which the launch then refuses by name


@dataclass(frozen=True)
class Upload:
    files: Files
    names: Mapping[str, str]  # the file under each of the keys features, targets and items that has one
    dialect: Dialect

    @cached_property
    def by_key(self) -> dict[str, Table]:
        """The tables by their role, such as "features". Raises InputError if a file cannot be read at all."""
        return {key: self.files.table(name, self.dialect) for key, name in self.names.items()}

    @property
    def tables(self) -> list[Table]:
        return list(self.by_key.values())

    @property
    def features(self) -> Table:
        return self.by_key["features"]

    @property
    def targets(self) -> Table | None:
        return self.by_key.get("targets")

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(column for table in self.tables for column in table.columns))

    def table_with(self, column: str) -> Table | None:
        return next((table for table in self.tables if table.find(column)), None)

    @cached_property
    def longest(self) -> Table:
        """The targets table if it has more rows than the features table, and otherwise the features table."""
        return self.targets if self.targets and len(self.targets) > len(self.features) else self.features

    @cached_property
    def split_column(self) -> str | None:
        """The name of the column that labels each row as train, validation or test, or None."""
        for column in self._columns_of_kind("text"):
            spelled = folded(pd.unique(self.longest.text(column)))
            if {SPELLINGS.get(word, word) for word in spelled} == set(PARTS):
                return column
        return None

    @cached_property
    def keys(self) -> tuple[list[str], list[str]]:
        """Two lists of column names: those that seem to identify an instance, and an item. Either may be empty."""
        if self.has_column_per_date:
            return [], [column for column in self._columns_of_kind("text") if self._is_unique(column)][
                :1
            ] or [self.features.columns[0]]
        columns = [column for column in self.longest.columns if column != self.split_column]
        dates = self._columns_of_kind("date") or list(filter(self._numbers_periods, columns))[:1]
        # A plan stores the key, so it should be an id rather than a name, which two people may also share.
        ids = list(filter(is_id, columns))
        if self.intakes:
            return [self.intakes[0]], [self.intakes[1]]
        # Otherwise, where everyone comes once, a date is a fact about a person, such as when they enrolled.
        if dates and (persons := list(filter(self._is_key, self._named_only(PERSONS)))):
            return [], [max([*persons, *filter(self._is_key, ids)], key=is_id)]
        named = [column for column in hinted(columns, INSTANCES) if set(words(column)) <= {*INSTANCES, "id"}]
        shared = [
            column
            for column in columns
            if self.targets and self.targets.find(column) and self.features.find(column)
        ]
        itemlike = _itemlike(columns)
        texts = [column for column in self._columns_of_kind("text") if column != self.split_column]
        others = list(dict.fromkeys([*shared, *itemlike, *texts]))
        if dates and self.targets is None:
            times = [column for column in columns if is_time_of_day(self.features.text(column), column)]
            others = [column for column in others if column not in (*times, *self._receipts(dates[0]))]
            if (
                times
                and self.distinct(times[0]) <= MOST_TIMES
                and not timing.has_times(self.features, dates[0])
            ):
                stamp = [dates[0], times[0]]
                return stamp, [] if self._is_key(*stamp) else [
                    one for one in others if self._is_key(*stamp, one)
                ][:1]
        leading = [column for column in columns[:1] if column not in itemlike and self._is_grouped(column)]
        for instance in dict.fromkeys([*dates, *named, *shared, *leading]):
            # Beside a column of products, a few shared time stamps are transactions and no fault.
            exact = instance in dates and bool(itemlike)
            if exact and self._are_transactions(instance):
                return [instance], self._item_within(instance, others)
            if self._is_unique(instance) if exact else self._is_key(instance):
                if instance in (*dates, *named) or len(self.possible_targets(instance)) > 1:
                    return [instance], []
            elif self.distinct(instance) >= FEWEST:
                item = self._item_within(instance, [column for column in others if column != instance])
                if item or instance not in shared:
                    return [instance], item
        # One long list. An id comes first, then a column that is named like a key, and then one with no repeats.
        keys = list(filter(self._is_key, dict.fromkeys([*others, *ids])))
        ids = [column for column in ids if column in shared or not shared]
        keys.sort(key=lambda key: (key not in ids, key not in (*shared, *itemlike), not self._is_unique(key)))
        return [], keys[:1]

    @cached_property
    def intakes(self) -> tuple[str, str] | None:
        """The names of the date and person columns if each date brings new people, such as leads. Else None."""
        dates = [
            column
            for column in self._columns_of_kind("date")
            if set(words(column)) <= {*INSTANCES, "of", "start", "starting"}
            and FEWEST <= self.distinct(column) <= len(self.longest) / FEWEST_NEWCOMERS
        ]
        if not dates or hinted(self.longest.columns, COUNTS):  # with quantities, the rows are sales
            return None
        people = list(filter(self._is_key, self._named_only(NEWCOMERS)))
        if not people or not self.possible_targets(*people):  # with no numbers, the rows are arrivals
            return None
        return dates[0], max(people, key=is_id)

    @property
    def is_history(self) -> bool:
        """Whether the rows are dated, other than lists of new people for each date (`intakes`)."""
        return self.dated and not self.intakes

    @property
    def dated(self) -> bool:
        return self.has_column_per_date or any(map(self._is_dated, self.keys[0]))

    @cached_property
    def has_column_per_date(self) -> bool:
        # A header such as 2019 or 1024 is as likely an item's number as a year.
        dated = [column for column in self.features.dated_columns() if len(column) > 4]
        return self.targets is None and len(dated) >= max(FEWEST, len(self.features.columns) / 2)

    @cached_property
    def is_time_series(self) -> bool:
        """Whether the rows are regular periods shorter than a day."""
        instance = self.keys[0]
        if not (self.dated and instance and self.targets is None):
            return False
        return len(instance) == 2 or timing.is_regular_within_days(self.features, instance[0])

    @cached_property
    def receipts(self) -> list[str]:
        """The columns that seem to hold receipt numbers, in a file of dated sales. Empty for any other file."""
        return self._receipts(self.keys[0][0]) if self.dated and self.keys[0] and self.targets is None else []

    @cached_property
    def recur(self) -> bool:
        """Whether the rows are of dates or numbered weeks, and the same items keep coming back."""
        instance, item = self.keys
        if not (
            (self.dated or hinted(instance, ("week", "month")))
            and len(instance) == 1
            and item
            and self.targets is None
        ):
            return False
        return len(self.longest) >= FEWEST_RETURNS * self.distinct(*item)

    @cached_property
    def mostly_blank(self) -> list[str]:
        """In rows that `recur`, the columns that are blank on most, such as how long a call took."""
        table = self.features
        return [one for one in table.columns if self.recur and (table.text(one) == "").mean() > 0.5]

    @cached_property
    def rows_per_instance(self) -> float:
        instance, item = self.keys
        if not instance or (not item and self._is_key(*instance)):
            return 1.0
        rows = len(self.longest) / self.distinct(*instance)
        return (
            1.0 if not (item or self.dated) and rows < 1.5 else rows
        )  # mostly single rows, and some repeats

    def distinct(self, *columns: str) -> int:
        return len(pd.DataFrame({column: self.longest.text(column) for column in columns}).drop_duplicates())

    def possible_targets(self, *keys: str) -> list[str]:
        """Return the columns that could be the one to predict: those with numbers, other than these key columns."""
        table = self.targets or self.features
        taken = set(map(table.find, keys))
        return [column for column in table.columns if column not in taken and table.look(column) == "number"]

    def _item_within(self, instance: str, candidates: Sequence[str]) -> list[str]:
        # A receipt's number tells every row apart, but it is no item: items come back in other instances.
        recurring = [
            column for column in candidates[:CANDIDATES] if self.distinct(column) <= len(self.longest) / 2
        ]
        for item in (*combinations(recurring, 1), *combinations(recurring, 2)):
            if self._is_key(instance, *item):
                return list(item)
        if self._is_dated(instance) and self.targets is None and recurring:
            return recurring[:1]  # transactions
        # A column that is named like an item is the key even with many repeats, which the launch then refuses.
        named = [one for one in _itemlike(recurring) if self.distinct(instance, one) >= len(self.longest) / 2]
        return [column for column in candidates[:1] if self._is_key(instance, column)] or named[:1]

    def _receipts(self, date: str) -> list[str]:
        return [
            one
            for one in self._columns_of_kind("number")
            if timing.numbers_receipts(self.features, one, date)
        ]

    def _are_transactions(self, date: str) -> bool:
        table = self.longest
        return (
            self.targets is None
            and timing.has_times(table, date)
            and not timing.is_regular_within_days(table, date)
        )

    def _named_only(self, hints: Sequence[str]) -> list[str]:
        """Return the columns whose name is only words in `hints` and "ID", "name" or "number", such as "patient ID"."""
        spelled = {*words(" ".join(hints)), "id", "name", "number", "no"}
        return [column for column in hinted(self.longest.columns, hints) if set(words(column)) <= spelled]

    def _is_dated(self, column: str) -> bool:
        return self.longest.look(column) == "date" or self._numbers_periods(column)

    def _numbers_periods(self, column: str) -> bool:
        """Whether a column holds months or weeks such as 202411, and not ids that look like them."""
        return not is_id(column) and self.longest.numbers_periods(column) and self.distinct(column) >= FEWEST

    def _columns_of_kind(self, kind: str) -> list[str]:
        return [column for column in self.longest.columns if self.longest.look(column) == kind]

    def _is_key(self, *columns: str) -> bool:
        """Whether the columns together tell the rows apart, allowing repeats on a share of `REPEATED` of the rows."""
        return len(self.longest) - self.distinct(*columns) <= math.ceil(REPEATED * len(self.longest))

    def _is_unique(self, *columns: str) -> bool:
        return self.distinct(*columns) == len(self.longest)

    def _is_grouped(self, column: str) -> bool:
        """Whether rows with the same value in this column are adjacent, in blocks of three or more on average."""
        text = self.longest.text(column)
        return (text[1:] != text[:-1]).sum() + 1 == self.distinct(column) <= len(text) / 3


def _itemlike(columns: Sequence[str]) -> list[str]:
    """Find the columns that seem to name an item, such as "product" and "customer ID", but not "product price"."""
    return [column for column in hinted(columns, ITEMS) if words(column)[-1] in ITEMS]
