"""The user's own scikit-learn regressor as a predictor. It sees our encoded inputs, and the targets as they are."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from pydantic import Field, PrivateAttr
from sklearn.base import clone, is_classifier
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from core.arrays import Arrays, Floats
from core.data.instances import Features
from core.data.task import Task
from core.errors import InputError
from core.library.user_input import dense_inputs, finite_numbers, user_code
from core.predictors.descent import Schedule
from core.predictors.policy import Fit, Model
from core.predictors.predictor import Predictor
from core.predictors.progress import Progress


@dataclass(frozen=True)
class RegressorModel(Model):
    """Fitted regressors behind the `Model` interface: one for all the outputs, or one for each."""

    regressors: tuple[Any, ...]
    number: int  # among the models that its predictor keeps

    def standardised(self, features: Features) -> Floats:
        inputs = dense_inputs(features)
        with user_code("Your regressor's predict"):
            columns = [regressor.predict(inputs) for regressor in self.regressors]
        return np.column_stack([finite_numbers(one, "Your regressor's prediction") for one in columns])

    def arrays(self) -> Arrays:
        return {"number": np.array(self.number)}


class OwnRegressor(Predictor):
    name = "regressor"
    title = "your own regressor"
    summary = "A scikit-learn regressor of your own."
    model = RegressorModel
    uses_learning_rate = False

    build: Callable[[], Any] = Field(title="Regressor", description="Returns an unfitted regressor.")
    # A regressor has no form as plain arrays, and such a study never leaves its process. So the fits stay here.
    _models: list[RegressorModel] = PrivateAttr(default_factory=list)

    @classmethod
    def of(cls, regressor: Any) -> Self:
        """Wrap a regressor. Every fit takes an unfitted copy, so that nothing it has seen can leak into the test."""
        with user_code("Copying your regressor", "It must be a scikit-learn estimator."):
            if is_classifier(unfitted := clone(regressor)):
                raise InputError(
                    f"{type(regressor).__name__} is a classifier. Give a regressor.", code="own_code"
                )

        def build() -> Any:
            return clone(unfitted)

        build.__name__ = type(regressor).__name__  # which tells two of them apart in a table
        return cls(build=build)

    def regress(
        self, train: Task, validation: Task, schedule: Schedule, rng: np.random.Generator, progress: Progress
    ) -> Fit[Model]:
        inputs, targets = dense_inputs(train.features), train.features.transform.apply(train.targets)
        outputs, weights = targets.shape[1], train.features.weights.ravel()
        together = outputs > 1 and get_tags(self.build()).target_tags.multi_output
        regressors = tuple(
            self._fit(inputs, own, weights, rng) for own in ([targets] if together else targets.T)
        )
        self._models.append(
            RegressorModel(np.zeros(outputs), np.ones(outputs), regressors, len(self._models))
        )
        return Fit(self._models[-1])

    def restore(self, arrays: Arrays) -> RegressorModel:
        return self._models[int(arrays["number"])]

    def _fit(self, inputs: Floats, targets: Floats, weights: Floats, rng: np.random.Generator) -> Any:
        """Fit a copy of the regressor. Any `random_state` that the user left open follows the run's seed."""
        regressor = self.build()
        unseeded = [
            key
            for key, held in regressor.get_params().items()
            if key.endswith("random_state") and held is None
        ]
        regressor.set_params(**{key: int(rng.integers(2**31)) for key in unseeded})
        is_weighted = np.ptp(weights) > 0 and has_fit_parameter(regressor, "sample_weight")
        with user_code("Your regressor's fit"):
            regressor.fit(inputs, targets, **({"sample_weight": weights} if is_weighted else {}))
        return regressor
