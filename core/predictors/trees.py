"""Gradient-boosted trees (Friedman 2001) on any loss: LightGBM fits each round's trees to the loss's gradient."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from pydantic import Field

from core.arrays import Floats
from core.data.task import DivergenceError, Task
from core.errors import InputError
from core.options import Range
from core.predictors.descent import BATCH_ROWS, Gradient, Schedule
from core.predictors.forest import Forest
from core.predictors.linear import Linear
from core.predictors.network import Network
from core.predictors.policy import Fit, Model
from core.predictors.predictor import GradientPredictor
from core.predictors.progress import Progress
from core.predictors.scaling import Scaling

if TYPE_CHECKING:
    from lightgbm import Booster


class Trees(GradientPredictor):
    """The boosted trees predictor. An epoch is one round, which adds a tree for each output."""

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
        "and training for the decision from the linear fit.",
    )

    def regress(
        self, train: Task, validation: Task, schedule: Schedule, rng: np.random.Generator, progress: Progress
    ) -> Fit[Model]:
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
        return Forest.without_trees(train.features, scaling.standardise(train), scaling, base)

    def descend(
        self, start: Model, train: Task, gradient: Gradient, schedule: Schedule, rng: np.random.Generator
    ) -> Iterator[Model]:
        """Yield the forest at the start and after each round of trees fitted to the loss's gradient, without end.

        A loss has no natural size, so all gradients are scaled by one factor. It gives the first gradient the norm
        of the starting model's errors.
        """
        assert isinstance(start, Forest)
        forest, features, weights = replace(start, sums={}), train.features, train.features.weights
        inputs, own_loss = forest.inputs(features), {"objective": "none", "num_class": len(forest.centre)}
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
        while True:
            yield forest
            predictions = np.split(forest.predict(features), cuts)
            slope = (
                np.vstack(list(map(gradient, batches, predictions))) * features.transform.size * forest.scale
            )
            if not np.isfinite(slope).all():
                raise DivergenceError
            if not factor and slope.any():
                factor = float(np.linalg.norm(wanted) / np.linalg.norm(slope))
            forest = self._round(forest, booster, factor * slope, weights)

    def warm_up(self) -> None:
        with suppress(OSError):  # `booster` explains it, to those who need LightGBM
            import lightgbm  # noqa: F401

        from core.predictors.forest_kernel import add_leaves

        none = np.zeros(0, dtype=np.int64)
        add_leaves(np.zeros(0), np.zeros((0, 1)), none, none, none.reshape(0, 2), np.zeros(0))

    def booster(
        self,
        inputs: Floats,
        loss: Mapping[str, Any],
        targets: Floats | None = None,
        weights: Floats | None = None,
    ) -> "Booster":
        """Set up LightGBM on `inputs`, with this predictor's options and LightGBM's own options for the `loss`."""
        try:
            import lightgbm
        except OSError as error:
            raise InputError(
                "Boosted trees need the system's OpenMP library. Install it, as with `apt-get install libgomp1` or "
                f"`brew install libomp`. LightGBM could not be loaded: {error}",
                code="unavailable",
            ) from None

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

    def _round(self, forest: Forest, booster: "Booster | None", slope: Floats, weights: Floats) -> Forest:
        """Return the forest after one more round of trees: a Newton step for the gradient `slope` (rows, outputs).

        The rows' `weights` are the Hessian. The gradient's mean moves the forest's centre, and the trees fit the
        rest. Without a `booster`, or if no split is found, only the centre moves.
        """
        shared = slope.sum(axis=0) / weights.sum()
        forest = replace(forest, centre=forest.centre - self.shrinkage * shared * forest.scale)
        if booster is None:
            return forest
        rounds, own = booster.current_iteration(), slope - weights * shared
        booster.update(fobj=lambda *_: (own.squeeze(), np.broadcast_to(weights, own.shape).squeeze().copy()))
        if booster.current_iteration() == rounds:
            return forest
        dump = booster.dump_model(num_iteration=1, start_iteration=rounds)
        return forest.grown([tree["tree_structure"] for tree in dump["tree_info"]])
