"""Warnings about names that can be read, but are probably not what their owner meant."""

from collections.abc import Iterable, Iterator

from core.data.dataset import Dataset
from core.errors import Notice
from core.options.names import similar_pairs


def similar_names(dataset: Dataset, labels: Iterable[str]) -> Iterator[Notice]:
    """Warn of nearly equal names among the items, the categories, and the `labels` of groups or nodes."""
    items = dataset.layout.items
    levels = [one.levels for one in dataset.inputs if one.levels and one.name in dataset.kinds]
    pairs = dict.fromkeys(pair for names in (items, labels, *levels) for pair in similar_pairs(names))
    for pair in list(pairs)[:3]:
        yield Notice(
            "similar_names",
            f"'{pair[0]}' and '{pair[1]}' count as different names. If they are one, spell them alike.",
        )
