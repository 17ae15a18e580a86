"""All that is known about the items of a batch, counted in packs."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.problems.batch import Parameters
from core.problems.side_constraints.limits import SLACK, GroupRules, Limits


@dataclass(frozen=True)
class Goods:
    """A batch's items, with their pack sizes and limits.

    An item with no pack size has packs of 1, which need not be whole.
    """

    offsets: Ints
    pack: Floats  # (items,)
    whole: Bools  # (items,)
    fewest: Floats  # (items,) packs
    most: Floats  # (items,) packs
    sizes: Floats  # (items,) per unit
    capacity: Floats  # (instances,) infinite if there is none
    limits: Limits  # in units, with the bounds moved inwards to whole packs

    @classmethod
    def of(cls, parameters: Parameters, rules: GroupRules) -> Self:
        limits = rules.limits(parameters)
        fewest, most = limits.lower, limits.upper
        pack, whole = np.ones(len(most)), np.zeros(len(most), dtype=bool)
        if "step" in parameters:
            whole = parameters["step"] > 0
            pack = np.where(whole, parameters["step"], 1.0)
        if "step" in parameters and ("least" in parameters or "most" in parameters):
            fewest = np.where(whole, np.ceil(fewest / pack * (1 - SLACK)), fewest)
            most = np.where(whole, np.floor(most / pack * (1 + SLACK)), most)
            limits = limits._replace(lower=fewest * pack, upper=most * pack)
        sizes = parameters["sizes"] if "sizes" in parameters else np.ones(len(most))
        capacity = parameters["capacity"] if "capacity" in parameters else np.full(len(parameters), np.inf)
        return cls(parameters.offsets, pack, whole, fewest, most, sizes, capacity, limits)

    def orders(self, packs: Floats) -> Floats:
        """Convert each item's number of packs to units, (items,), rounded so that three packs of 0.1 are 0.3."""
        if (self.pack == 1).all():
            return packs
        exact = packs * self.pack
        rounded = np.round(exact, 9)
        return np.where(self.whole & (np.abs(rounded - exact) <= 1e-15 * exact), rounded, exact)
