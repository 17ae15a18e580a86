"""What the names of columns and files suggest."""

import re
from collections.abc import Iterable, Sequence

INSTANCES = ("instance", "date", "day", "week", "period", "round", "batch", "cohort", "scenario")
PEOPLE = ("person", "patient", "customer", "name", "id")
ITEMS = ("item", "product", "sku", "store", "slot", "edge", "site", "stock", "option", *PEOPLE)
TREATMENTS = ("treatment", "treated", "called", "contacted", "arm")
OUTCOMES = ("outcome", "engaged", "retained", "attended", "response", "converted")
TARGETS = ("target", "actual", "true", "y")
FUTURE = "next"


def words(name: str) -> list[str]:
    return [word.removesuffix("s") for word in re.findall(r"[^\W\d_]+", name.casefold())]


def hinted(names: Iterable[str], hints: Sequence[str]) -> list[str]:
    """The names that hold one of the hints. Those that are little else come first."""
    stems = [hint.casefold().removesuffix("s") for hint in hints]
    ranks = {name: [stems.index(word) for word in words(name) if word in stems] for name in names}
    return sorted(filter(ranks.get, ranks), key=lambda name: (len(words(name)), min(ranks[name])))


def siblings(columns: Sequence[str], first: str) -> list[str]:
    """A column and those that start like it, such as weight_1 and weight_2, in the file's order."""
    return [column for column in columns if words(column)[:1] == words(first)[:1]]


def is_future(column: str) -> bool:
    return words(column)[:1] == [FUTURE]
