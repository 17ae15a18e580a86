"""Cuts orders down to a shared capacity and to the limits of their groups."""

import numpy as np

from core.arrays import Bools, Floats, Ints, offsets_of, owners, sums
from core.problems.knapsack.kernel import pack_batch, usable_capacity
from core.problems.newsvendor.goods import Goods
from core.problems.newsvendor.kernel import Pieces, binary_split, fractional_knapsack, largest_remainders
from core.problems.side_constraints.limits import SLACK
from core.problems.solvers.branch_and_bound import minimise

NUDGE = 2e-14  # of a saving: more than its rounding error, and less than the knapsack kernel counts as a gain


class SharedLimits:
    """A solver that cuts orders down to a shared capacity and to their groups' limits, at the least cost.

    It chooses among `pieces`, the linear segments of each item's cost. The capacity alone, or the groups'
    limits alone, make a knapsack. Where both bind, it takes branch and bound.
    """

    def __init__(self, goods: Goods, pieces: Pieces) -> None:
        self._pieces = pieces
        self._instance = owners(goods.offsets)[pieces.item]
        self._group = goods.limits.group[pieces.item]
        self._whole = goods.whole[pieces.item]
        self._units = goods.pack[pieces.item]
        self._space = self._units * goods.sizes[pieces.item]
        lower = goods.limits.lower
        self._capacity = np.maximum(goods.capacity - sums(lower * goods.sizes, goods.offsets), 0.0)
        self._most = np.maximum(goods.limits.most - goods.limits.totals(lower, goods.offsets), 0.0)

    def solve(self) -> tuple[Floats, Bools]:
        """Return the packs to order of each linear segment of the items' costs, (pieces,).

        Also returns whether each instance's choice is proven optimal, (instances,).
        """
        instances, groups = self._most.shape
        taken, proven = self._fill(self._instance, self._space, self._capacity)
        if groups > 1:
            cells = self._instance * groups + self._group
            proven &= _fits(cells, taken * self._units, self._most.ravel()).reshape(-1, groups).all(axis=1)
            if not proven.all():
                by_group, exact = self._fill(cells, self._units, self._most.ravel())
                taken = np.where(proven[self._instance], taken, by_group)
                fits = _fits(self._instance, by_group * self._space, self._capacity)
                proven |= exact.reshape(-1, groups).all(axis=1) & fits
        starts = np.searchsorted(self._instance, np.arange(instances + 1))
        for instance in np.flatnonzero(~proven).tolist():
            own = slice(starts[instance], starts[instance + 1])
            proven[instance] = self._branch(instance, own, taken[own])
        return taken, proven

    def _fill(self, bins: Ints, weights: Floats, rooms: Floats) -> tuple[Floats, Bools]:
        """Solve one knapsack for each capacity in `rooms`, which is an instance's or one of its groups'.

        The candidates are the linear segments of the items' costs (pieces). `bins` gives each one's knapsack,
        and `weights` its weight per pack. Returns the packs taken, (pieces,), and which knapsacks are proven
        best, (rooms,).
        """
        _, packs, saving = self._pieces
        taken, roomy = packs.copy(), _fits(bins, packs * weights, rooms)
        crowded = np.flatnonzero(~roomy[bins] & (weights > 0))
        crowded = crowded[np.argsort(bins[crowded], kind="stable")]
        whole = self._whole[crowded]
        real, packed = crowded[~whole], crowded[whole]
        proven = np.ones(len(rooms), dtype=bool)
        if real.size:
            offsets = offsets_of(np.bincount(bins[real], minlength=len(rooms)))
            taken[real] = fractional_knapsack(packs[real], saving[real], weights[real], rooms, offsets)
        if packed.size:
            taken[packed], proven = _whole_knapsack(
                packs[packed], saving[packed], weights[packed], bins[packed], rooms
            )
            # Where both kinds of item filled the same room, it is overfull.
            proven[np.intersect1d(bins[real], bins[packed])] = False
        return taken, proven

    def _branch(self, instance: int, own: slice, taken: Floats) -> bool:
        groups = np.arange(self._most.shape[1])[:, None]
        rows = np.vstack([self._space[own], self._units[own] * (self._group[own] == groups)])
        rooms = np.append(self._capacity[instance], self._most[instance])
        binding = rows @ self._pieces.packs[own] > rooms
        rows, rooms, whole = rows[binding], rooms[binding], self._whole[own]
        for row, weights in enumerate(rows):
            if whole[weights > 0].all():
                rooms[row] = usable_capacity(rooms[row] * (1 + SLACK), weights, np.arange(len(weights))) / (
                    1 + SLACK / 2
                )
        # Real pieces are counted as shares of themselves, so that the tolerances hold at any scale.
        counts = np.where(whole, 1.0, self._pieces.packs[own])
        rows, costs = rows * counts, -self._pieces.saving[own] * counts
        scale = rows.max(axis=1, initial=0.0)
        proven = minimise(
            costs, -rows / scale[:, None], -rooms / scale, self._pieces.packs[own] / counts, whole, taken
        )
        taken *= counts
        return proven


def _whole_knapsack(
    packs: Floats, savings: Floats, weights: Floats, bins: Ints, rooms: Floats
) -> tuple[Floats, Bools]:
    """Solve an integer knapsack for each capacity in `rooms`. An entry offers up to `packs` whole packs.

    `bins` is sorted, and gives each entry's knapsack. Returns the packs taken, (entries,), and which
    knapsacks are proven best, (rooms,). Rounding the fractional solution is exact where all packs weigh the
    same. Elsewhere the exact search starts from it, so that entries that tie still share the capacity.
    """
    offsets = offsets_of(np.bincount(bins, minlength=len(rooms)))
    shares = fractional_knapsack(packs, savings, weights, rooms, offsets)
    taken = largest_remainders(shares, weights, rooms, offsets)
    uneven = np.flatnonzero(np.bincount(bins, weights != weights[offsets[bins]])[bins])
    if not uneven.size:
        return taken, np.ones(len(rooms), dtype=bool)
    places, sizes = binary_split(np.column_stack([taken, packs - taken])[uneven].ravel())
    piece, nudges = uneven[places // 2], np.where(places % 2, 1.0, 1 + NUDGE)
    chosen, proven = pack_batch(
        sizes * savings[piece] * nudges,
        sizes * weights[piece],
        rooms,
        offsets_of(np.bincount(bins[piece], minlength=len(rooms))),
        np.zeros(len(sizes)),
        np.ones(len(sizes)),
    )
    taken[uneven] = np.bincount(places // 2, sizes * chosen)
    return taken, proven


def _fits(bins: Ints, loads: Floats, rooms: Floats) -> Bools:
    return np.bincount(bins, loads, len(rooms)) <= rooms * (1 + SLACK)
