"""Gradient-boosted trees: grown by scikit-learn, one model per output, and kept as plain arrays."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from core.arrays import Arrays, Floats, Ints, offsets_of
from core.data.instances import Features
from core.methods.method import Progress, Step
from core.methods.predictors import Trees
from core.methods.scaling import Scaling
from core.methods.task import Task

PRIOR_ROWS = 10  # a level's mean target is shrunk as if it had this many more rows at the overall mean


@dataclass(frozen=True)
class Forest:
    """A category enters as its level's mean target, so that one split can separate many levels."""

    encoding: Floats  # (levels + 1, outputs)
    offsets: Ints  # (outputs + 1,) into `roots`
    roots: Ints  # (trees,) into the nodes
    tests: Ints  # (nodes,) the input that a node tests, or -1 at a leaf
    children: Ints  # (nodes, 2) for an input up to the threshold, and above it
    values: Floats  # (nodes,) the threshold, or a leaf's share of the standardised target
    centre: Floats  # (outputs,)
    scale: Floats  # (outputs,)

    def predict(self, features: Features) -> Floats:
        from core.methods.forest_kernel import leaf_sums

        totals = np.empty((len(features.numbers), len(self.centre)))
        for output, encoding in enumerate(self.encoding.T):
            roots = self.roots[self.offsets[output] : self.offsets[output + 1]]
            inputs = _inputs(features, encoding)
            totals[:, output] = leaf_sums(inputs, roots, self.tests, self.children, self.values)
        return self.centre + self.scale * totals

    def arrays(self) -> Arrays:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        return cls(**{field.name: arrays[field.name] for field in fields(cls)})


def grow(
    options: Trees, train: Task, validation: Task, scaling: Scaling, patience: int, progress: Progress
) -> tuple[Forest, int]:
    """Each output's trees up to its least validation error, and the median number of them."""
    from sklearn.ensemble import HistGradientBoostingRegressor

    targets, held_out = scaling.standardise(train.targets), scaling.standardise(validation.targets)
    encoding = np.column_stack([_level_means(train.features, column) for column in targets.T])
    trees, counts = [], []
    for output, means in enumerate(encoding.T):
        progress(Step("growing trees", output / encoding.shape[1]))
        model = HistGradientBoostingRegressor(
            learning_rate=options.shrinkage,
            max_iter=options.rounds,
            max_leaf_nodes=options.leaves,
            min_samples_leaf=options.leaf_rows,
            early_stopping=True,
            n_iter_no_change=patience,
            random_state=0,  # it only picks the rows from which a large table's bins are found
        )
        model.fit(
            _inputs(train.features, means),
            targets[:, output],
            X_val=_inputs(validation.features, means),
            y_val=held_out[:, output],
        )
        counts.append(1 + int(np.argmax(model.validation_score_[1:])))
        # scikit-learn has no public view of these trees. Their intercept, the targets' mean, is 0 here.
        trees += [predictors[0].nodes for predictors in model._predictors[: counts[-1]]]
    return _exported(trees, np.array(counts), encoding, scaling), int(np.median(counts))


def warm_up() -> None:
    import sklearn.ensemble  # noqa: F401

    from core.methods.forest_kernel import leaf_sums

    nothing = np.zeros(0, dtype=np.int64)
    leaf_sums(np.zeros((0, 1)), nothing, nothing, nothing.reshape(0, 2), np.zeros(0))


def _exported(trees: list[np.ndarray], counts: Ints, encoding: Floats, scaling: Scaling) -> Forest:
    nodes, sizes = np.concatenate(trees), np.array([len(tree) for tree in trees])
    roots = offsets_of(sizes)[:-1]
    children = np.column_stack([nodes["left"], nodes["right"]]) + np.repeat(roots, sizes)[:, None]
    tests = np.where(nodes["is_leaf"], -1, nodes["feature_idx"])
    values = np.where(nodes["is_leaf"], nodes["value"], nodes["num_threshold"])
    return Forest(encoding, offsets_of(counts), roots, tests, children, values, scaling.centre, scaling.scale)


def _level_means(features: Features, targets: Floats) -> Floats:
    codes, size = features.codes.ravel(), features.levels + 1
    totals = np.bincount(codes, np.repeat(targets, features.codes.shape[1]), size)
    return totals / (np.bincount(codes, minlength=size) + PRIOR_ROWS)


def _inputs(features: Features, encoding: Floats) -> Floats:
    return np.ascontiguousarray(np.hstack([features.numbers, encoding[features.codes]]), dtype=np.float64)
