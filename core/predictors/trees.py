"""Gradient-boosted trees (Friedman 2001) on any loss: LightGBM fits each round's trees to the loss's gradient."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from core.arrays import Arrays, Floats, all_finite
from core.data.task import DivergenceError, Task
from core.errors import InputError
from core.options import Range
from core.predictors.descent import BATCH_ROWS, Gradient, Schedule
from core.predictors.forest import Forest
from core.predictors.lightgbm_import import import_lightgbm
from core.predictors.linear import Linear
from core.predictors.network import Network
from core.predictors.policy import Fit, Model
from core.predictors.predictor import GradientPredictor, validation_error
from core.predictors.progress import Progress
from core.predictors.scaling import Scaling
from core.predictors.shared_forest import SharedForest

if TYPE_CHECKING:
    from lightgbm import Booster

MOST_OWN_TREES = 200  # by default, more outputs than this share their trees


class Trees(GradientPredictor):
    """The boosted trees predictor. An epoch is one round, which adds a tree for each output or one for all."""

    name = "trees"
    title = "boosted trees"
    summary = "Gradient-boosted trees, often the most accurate predictor on a table."
    model = Forest
    uses_learning_rate = descends_by_learning_rate = False

    rounds: int = Field(
        300,
        ge=1,
        le=10_000,
        title="Most trees",
        description="For a fit to squared error. Fewer are kept if validation says so. On any other loss, each "
        "epoch adds a tree.",
    )
    shrinkage: Annotated[float, Range(0.02, 0.3)] = Field(
        0.1, gt=0, le=1, title="Shrinkage", description="The share of each tree's correction that is applied."
    )
    leaves: Annotated[int, Range(4, 64)] = Field(
        15, ge=2, le=1_024, title="Leaves per tree", description="More leaves fit finer patterns, and noise."
    )
    leaf_rows: Annotated[int, Range(5, 100)] = Field(
        20,
        ge=1,
        title="Least rows per leaf",
        description="More rows give smoother predictions. Where rows have weights, as the items of a history do, "
        "it is an estimate from those weights, so a leaf of heavy rows may have fewer.",
    )
    base: Literal["mean", "linear"] | None = Field(
        None,
        title="Add the trees to",
        description="The targets' mean, or a linear fit. By default, a fit to squared error starts from the mean, "
        "and training for the decision from the linear fit. Shared trees are fitted from whichever is more accurate.",
    )
    shared: bool | None = Field(
        None,
        title="Share the trees",
        description="Grow one tree a round for all the predicted columns, not one for each. That is far quicker, and "
        "about as accurate if the columns depend on the same inputs. "
        f"By default, more than {MOST_OWN_TREES} columns share.",
    )

    def regress(
        self, train: Task, validation: Task, schedule: Schedule, rng: np.random.Generator, progress: Progress
    ) -> Fit[Model]:
        if self.base is None and self._shares(train):
            return self._with_better_base(train, validation, rng).regress(
                train, validation, schedule, rng, progress
            )
        fit = super().regress(train, validation, replace(schedule, epochs=self.rounds), rng, progress)
        kept = self.model_dump(exclude_none=True) | {
            "name": self.name,
            "rounds": max(fit.chosen["epochs"], 1),
        }
        return Fit(fit.policy, chosen={"predictor": kept})

    def accurate_start(
        self, train: Task, validation: Task, schedule: Schedule, rng: np.random.Generator, progress: Progress
    ) -> Fit[Model]:
        if self.base == "mean":
            return self.regress(train, validation, schedule, rng, progress)
        return Fit(self.on_top_of(Linear().fitted(train), train))

    def untrained(self, train: Task, rng: np.random.Generator) -> Forest:
        return self.on_top_of(Linear().fitted(train) if self.base == "linear" else None, train)

    def on_top_of(self, base: Network | None, train: Task) -> Forest:
        scaling = Scaling.for_model(train)
        forest = Forest.without_trees(train.features, scaling.standardise(train), scaling, base)
        return SharedForest.like(forest) if self._shares(train) else forest

    def restore(self, arrays: Arrays) -> Forest:
        return (SharedForest if "leaves" in arrays else Forest).restore(arrays)

    def descend(
        self, start: Model, train: Task, gradient: Gradient, schedule: Schedule, rng: np.random.Generator
    ) -> Iterator[Model]:
        """Yield the forest at the start and after each round of trees fitted to the loss's gradient, without end.

        A loss has no natural size, so all gradients are scaled by one factor. It gives the first gradient the norm
        of the starting model's errors. The gradient's mean moves the forest's centre, and the trees fit the rest.
        """
        assert isinstance(start, Forest)
        forest, features, weights = replace(start, sums={}), train.features, train.features.weights
        inputs, own_loss = (
            forest.inputs(features),
            {"objective": "none", "num_class": len(forest.offsets) - 1},
        )
        can_split = inputs.size and (np.ptp(inputs, axis=0) > 1e-30).any()
        booster = self.booster(inputs, own_loss) if can_split else None
        del inputs
        count = min(len(train), -(-len(train.targets) // BATCH_ROWS))
        parts = np.array_split(np.arange(len(train)), count)
        batches, cuts = (
            [train.take(part) for part in parts],
            [features.offsets[part[0]] for part in parts[1:]],
        )
        errors = features.transform.apply(train.targets) - features.transform.apply(forest.predict(features))
        wanted, factor = np.abs(weights * errors / forest.scale), 0.0
        unit = features.transform.size * forest.scale
        while True:
            yield forest
            predictions = np.split(forest.predict(features), cuts)
            slope = np.concatenate(list(map(gradient, batches, predictions)), dtype=np.float64)
            if not factor and slope.any():
                factor = float(np.linalg.norm(wanted) / np.linalg.norm(slope * unit))
            slope *= factor * unit
            mean = slope.sum(axis=0) / weights.sum()
            if not (all_finite(mean) and np.isfinite(factor)):
                raise DivergenceError
            forest = replace(forest, centre=forest.centre - self.shrinkage * mean * forest.scale)
            if booster is not None:
                forest = forest.after_round(booster, features, slope, self.shrinkage, rng)

    def warm_up(self) -> None:
        with suppress(InputError):  # `booster` raises it again, for those who need LightGBM
            import_lightgbm()

        from core.predictors.forest_kernel import add_leaf_rows, add_leaves, sum_by_leaf

        none = np.zeros(0, dtype=np.int64)
        add_leaves(np.zeros(0), np.zeros((0, 1)), none, none, none.reshape(0, 2), np.zeros(0))
        add_leaf_rows(np.zeros((0, 1)), np.zeros((0, 1), np.float32), none)
        sum_by_leaf(np.zeros((0, 1)), np.zeros(0), none, 0)

    def booster(
        self,
        inputs: Floats,
        loss: Mapping[str, Any],
        targets: Floats | None = None,
        weights: Floats | None = None,
    ) -> "Booster":
        """Set up LightGBM on `inputs`, with this predictor's options and LightGBM's own options for the `loss`."""
        lightgbm = import_lightgbm()
        options = {
            "learning_rate": self.shrinkage,
            "num_leaves": self.leaves,
            "min_data_in_leaf": self.leaf_rows,
            "min_data_in_bin": 1,
            "feature_pre_filter": False,
            "use_missing": False,
            "force_col_wise": True,
            "deterministic": True,
            "num_threads": 1,
            "verbosity": -1,
            **loss,
        }
        return lightgbm.Booster(options, lightgbm.Dataset(inputs, targets, weight=weights, params=options))

    def _shares(self, train: Task) -> bool:
        return train.instances.outputs > MOST_OWN_TREES if self.shared is None else self.shared

    def _with_better_base(self, train: Task, validation: Task, rng: np.random.Generator) -> Self:
        """Return these options with the `base` that is the more accurate by itself on `validation`.

        Shared trees are slow to learn each output's own trend, but a linear fit to many inputs may be mostly noise.
        """
        error = validation_error(validation, Scaling.for_model(train).scale)
        both = (self.model_copy(update={"base": base}) for base in ("mean", "linear"))
        return min(both, key=lambda trees: error(trees.untrained(train, rng)))
