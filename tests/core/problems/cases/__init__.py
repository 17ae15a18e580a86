"""Seeded instances for the contract suite. Each template has a module here whose `cases(rng)` yields `Case`s."""

import numpy as np

from core.arrays import offsets_of
from dflboard.testing import Case, batch

__all__ = ["LABELS", "Case", "batch", "numbers", "side_constraints"]


def numbers(rng, size):
    """Awkward values in turn: real, tied with zeros and negatives, tiny, and huge."""
    yield rng.normal(1, 1, size)
    yield rng.integers(-1, 4, size).astype(float)
    yield rng.normal(1, 1, size) * 1e-9
    yield rng.normal(1, 1, size) * 1e9


LABELS = ("North ", "south", "east")


def side_constraints(rng, sizes, required=True):
    """Side constraints on a choice of items: the template's keys, and the parameters per item."""
    items = int(np.sum(sizes))
    per_item = {
        "eligible": (rng.random(items) < 0.9).astype(float),
        "most": (rng.random(items) < 0.9).astype(float),
        "groups": rng.integers(0, len(LABELS), items),
    }
    if required:
        per_item["least"] = np.zeros(items)
        firsts = offsets_of(np.asarray(sizes))[:-1]
        per_item["least"][firsts] = per_item["most"][firsts]
    return {name: name for name in per_item} | {"group_limits": {"north": 1, "South": 2}}, per_item
