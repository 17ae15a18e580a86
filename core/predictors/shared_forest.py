"""Boosted trees that all the outputs share, so that thousands of them cost little more than one.

Each round's tree splits the rows by a random mixture of the outputs' gradients, and each of its leaves holds a value
for every output: SketchBoost with a random projection (Iosipoi and Vakhrushev 2022).
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from core.arrays import Arrays, Floats, Ints
from core.data.instances import Features
from core.predictors.forest import Forest

if TYPE_CHECKING:
    from lightgbm import Booster


@dataclass(frozen=True)
class SharedForest(Forest):
    """A forest with one tree per round. The entry of a leaf in `values` is its row in that tree's table of `leaves`."""

    # For each tree (leaves, outputs). They are millions, so they are rounded to float16, in which they are stored.
    leaves: tuple[Floats, ...] = ()

    @classmethod
    def like(cls, forest: Forest) -> Self:
        """Turn a forest that has no trees yet into one whose trees will be shared."""
        return cls(**vars(replace(forest, encoding=forest.encoding[:, :1], offsets=forest.offsets[:2])))

    def after_round(
        self,
        booster: "Booster",
        features: Features,
        slope: Floats,
        shrinkage: float,
        rng: np.random.Generator,
    ) -> Self:
        from core.predictors.forest_kernel import sum_by_leaf

        weights, before = features.weights[:, 0], booster.current_iteration()
        mixture = slope @ rng.standard_normal(slope.shape[1]) / np.sqrt(slope.shape[1])
        mixture -= weights * mixture.sum() / weights.sum()
        booster.update(fobj=lambda *_: (mixture, weights))
        if booster.current_iteration() == before:
            return self
        (tree,) = booster.dump_model(num_iteration=1, start_iteration=before)["tree_info"]
        grown = self.grown([tree["tree_structure"]], leaf_entry="leaf_index")
        reached = grown._reached(self.inputs(features), len(self.leaves))
        sizes = np.bincount(reached, weights)[:, None].astype(np.float64)
        sums, squares = sum_by_leaf(slope, weights, reached, len(sizes))
        values = -shrinkage * _shrunk_means(sums, squares, sizes, len(slope))
        return replace(grown, leaves=(*self.leaves, values.astype(np.float16).astype(np.float32)))

    def _plus_trees(self, totals: Floats, features: Features, first_round: int) -> Floats:
        from core.predictors.forest_kernel import add_leaf_rows

        totals, inputs = totals.copy(), self.inputs(features)
        for tree in range(first_round, len(self.leaves)):
            add_leaf_rows(totals, self.leaves[tree], self._reached(inputs, tree))
        return totals

    def _reached(self, inputs: Floats, tree: int) -> Ints:
        """Return the number of the leaf that each row of `inputs` reaches in one tree, (rows,)."""
        from core.predictors.forest_kernel import add_leaves

        numbers = np.zeros(len(inputs))
        add_leaves(numbers, inputs, self.roots[tree : tree + 1], self.tests, self.children, self.values)
        return numbers.astype(np.int64)

    def _tree_contributions(self, features: Features) -> Floats:
        """Work out the Shapley values of reaching each leaf, and weigh them by that leaf's value for each output."""
        from core.predictors.forest_shapley import add_shapley_values

        inputs, average = self.inputs(features), self.inputs(features.of_rows(np.arange(1)).average())[0]
        added, is_leaf = np.zeros((inputs.size, len(self.centre))), self.tests < 0
        for tree, table in enumerate(self.leaves):
            by_leaf, root = np.zeros((len(table), *inputs.shape)), self.roots[tree : tree + 1]
            for leaf, own in enumerate(by_leaf):
                marked = np.where(is_leaf, self.values == leaf, self.values)
                add_shapley_values(own, inputs, average, root, self.tests, self.children, marked)
            added += by_leaf.reshape(len(table), -1).T @ table
        return added.reshape(*inputs.shape, len(self.centre))

    def arrays(self) -> Arrays:
        stacked = np.vstack([np.zeros((0, len(self.centre))), *self.leaves], dtype=np.float16)
        ends = np.cumsum([len(table) for table in self.leaves], dtype=np.int64)
        return super().arrays() | {"leaves": stacked, "leaf_ends": ends}

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        leaves = np.split(arrays["leaves"].astype(np.float32), arrays["leaf_ends"])[:-1]
        return replace(super().restore(arrays), leaves=tuple(leaves))


def _shrunk_means(sums: Floats, squares: Floats, sizes: Floats, rows: int) -> Floats:
    """Return how far each leaf's mean gradient is from that of all the rows, (leaves, outputs), less what is chance.

    The tree was not grown for any one output. So each output keeps only the share of its differences between the
    leaves that random leaves would not show (James and Stein 1961). `sums` and `squares` come from `sum_by_leaf`, and
    `sizes` (leaves, 1) are the leaves' total weights.
    """
    overall = sums.sum(axis=0) / sizes.sum()
    means = sums / sizes - overall
    explained = (sizes * means**2).sum(axis=0)
    by_chance = (len(sizes) - 1) * np.maximum(squares - sizes.sum() * overall**2, 0.0) / rows
    return means * np.divide(
        explained - by_chance, explained, np.zeros_like(explained), where=explained > by_chance
    )
