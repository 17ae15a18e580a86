"""Boosted trees as plain arrays, so that deciding needs no library but NumPy and Numba."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from core.arrays import Arrays, Floats, Ints, prefixed, unprefixed
from core.data.instances import Features
from core.predictors.network import Network
from core.predictors.policy import Model
from core.predictors.scaling import Scaling

if TYPE_CHECKING:
    from lightgbm import Booster

PRIOR_ROWS = 10  # a level's mean target is shrunk as if it had this many more rows at the overall mean
_REMEMBERED = 3  # sets of features whose sums are kept: those of training and of validation
_STORED = ("centre", "scale", "encoding", "offsets", "roots", "tests", "children", "values")


@dataclass(frozen=True)
class Forest(Model):
    """Trained boosted trees. A category enters as its level's mean target, so one split can separate many levels."""

    encoding: Floats  # (levels + 1, outputs)
    offsets: Ints  # (outputs + 1,) into `roots`
    roots: Ints  # (trees,) into the nodes
    tests: Ints  # (nodes,) the input that a node tests, or -1 at a leaf
    children: Ints  # (nodes, 2) for an input up to the threshold, and above it
    values: Floats  # (nodes,) the threshold, or a leaf's share of the standardised target
    base: Network | None = None  # a linear model that the trees are added to
    # A cache for training, so that each round walks only the new trees: id(features) -> (features, rounds, sums).
    sums: dict[int, tuple[Features, int, Floats]] | None = field(default=None, compare=False)

    @classmethod
    def without_trees(
        cls, features: Features, targets: Floats, scaling: Scaling, base: Network | None
    ) -> Self:
        """Make a forest with no trees yet, in which each category's level is encoded by its shrunk mean target.

        `targets` is (rows, outputs), standardised.
        """
        codes, size, outputs = features.codes.ravel(), features.levels + 1, targets.shape[1]
        totals = np.bincount(codes, np.repeat(targets.mean(axis=1), features.codes.shape[1]), size)
        means = totals / (np.bincount(codes, minlength=size) + PRIOR_ROWS)
        none, encoding = np.zeros(0, np.int64), np.repeat(means[:, None], outputs, axis=1)
        offsets = np.zeros(outputs + 1, np.int64)
        return cls(
            scaling.centre,
            scaling.scale,
            encoding,
            offsets,
            none,
            none,
            none.reshape(0, 2),
            np.zeros(0),
            base,
        )

    def inputs(self, features: Features, output: int = 0) -> Floats:
        """Return what one output's trees split on, (rows, inputs): the numbers, then the encoded categories."""
        return np.hstack([features.numbers, self.encoding[features.codes, output]], dtype=np.float64)

    def after_round(
        self,
        booster: "Booster",
        features: Features,
        slope: Floats,
        shrinkage: float,
        rng: np.random.Generator,
    ) -> Self:
        """Return this forest plus a round of trees that follow the gradient `slope` (rows, outputs), less its mean.

        `booster` is set up on the training `features`, whose weights are the Hessian. If it finds no split, nothing
        is added.
        """
        before, weights = booster.current_iteration(), features.weights
        own = slope - weights * (slope.sum(axis=0) / weights.sum())
        booster.update(fobj=lambda *_: (own.squeeze(), np.broadcast_to(weights, own.shape).squeeze().copy()))
        if booster.current_iteration() == before:
            return self
        dump = booster.dump_model(num_iteration=1, start_iteration=before)
        return self.grown([tree["tree_structure"] for tree in dump["tree_info"]])

    def grown(self, trees: Sequence[Mapping[str, Any]], leaf_entry: str = "leaf_value") -> Self:
        """Return this forest plus one round's trees, each a `tree_structure` of LightGBM's `dump_model`.

        `leaf_entry` names what `values` keeps of each leaf.
        """
        nodes: list[tuple[int, int, int, float]] = []

        def add(node: Mapping[str, Any]) -> int:
            if "leaf_value" in node:
                nodes.append((-1, 0, 0, node[leaf_entry]))
            else:
                below = add(node["left_child"]), add(node["right_child"])
                nodes.append((node["split_feature"], *below, node["threshold"]))
            return len(self.tests) + len(nodes) - 1

        roots = [add(tree) for tree in trees]
        table = np.array(nodes)
        return replace(
            self,
            offsets=self.offsets + np.arange(len(self.offsets)),
            roots=np.insert(self.roots, self.offsets[1:], roots),
            tests=np.append(self.tests, table[:, 0].astype(np.int64)),
            children=np.vstack([self.children, table[:, 1:3].astype(np.int64)]),
            values=np.append(self.values, table[:, 3]),
        )

    def boosted(self, boosters: Sequence["Booster"], rounds: int) -> Self:
        """Advance each output's booster by some rounds, and return this forest plus their new trees.

        A round that finds no split adds no tree, so its place is taken by a leaf of 0.
        """
        added = []
        for booster in boosters:
            before = booster.current_iteration()
            for _ in range(rounds):
                booster.update()
            added.append(
                [tree["tree_structure"] for tree in booster.dump_model(start_iteration=before)["tree_info"]]
            )
        return reduce(type(self).grown, zip_longest(*added, fillvalue={"leaf_value": 0.0}), self)

    def standardised(self, features: Features) -> Floats:
        rounds = int(self.offsets[1])
        _, done, totals = (self.sums or {}).get(id(features), (features, rounds + 1, np.zeros(0)))
        if done > rounds:
            shape = len(features.numbers), len(self.centre)
            done, totals = 0, self.base.standardised(features) if self.base else np.zeros(shape)
        totals = self._plus_trees(totals, features, done)
        if self.sums is not None and (id(features) in self.sums or len(self.sums) < _REMEMBERED):
            self.sums[id(features)] = features, rounds, totals
        return totals

    def _plus_trees(self, totals: Floats, features: Features, first_round: int) -> Floats:
        """Return a copy of `totals` (rows, outputs), with the leaves of the trees from `first_round` on added."""
        from core.predictors.forest_kernel import add_leaves

        totals = totals.T.copy()
        for output, own in enumerate(totals):
            if output == 0 or not np.array_equal(self.encoding[:, output], self.encoding[:, output - 1]):
                inputs = self.inputs(features, output)
            roots = self.roots[self.offsets[output] + first_round : self.offsets[output + 1]]
            add_leaves(own, inputs, roots, self.tests, self.children, self.values)
        return totals.T

    def standardised_contributions(self, features: Features) -> Floats:
        return self._tree_contributions(features) + (
            self.base.standardised_contributions(features) if self.base else 0
        )

    def _tree_contributions(self, features: Features) -> Floats:
        from core.predictors.forest_shapley import add_shapley_values

        added = np.zeros((len(self.centre), len(features.numbers), features.columns))
        average, nodes = features.of_rows(np.arange(1)).average(), (self.tests, self.children, self.values)
        for output, own in enumerate(added):
            roots = self.roots[self.offsets[output] : self.offsets[output + 1]]
            add_shapley_values(
                own, self.inputs(features, output), self.inputs(average, output)[0], roots, *nodes
            )
        return added.transpose(1, 2, 0)

    def arrays(self) -> Arrays:
        return {name: getattr(self, name) for name in _STORED} | prefixed(
            "base_", self.base.arrays() if self.base else {}
        )

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        base = Network.restore(unprefixed("base_", arrays)) if "base_table" in arrays else None
        own: dict[str, Any] = {name: arrays[name] for name in _STORED}
        return cls(**own, base=base)
