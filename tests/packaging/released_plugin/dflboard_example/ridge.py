"""A new method: ridge regression, with the strength that makes the best decisions on the validation part."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from dflboard import Fit, Method


def design(features):
    """(rows, 1 + numbers + levels) An intercept, the standardised numbers and the one-hot categories."""
    categories = (features.codes[:, :, None] == np.arange(features.levels)).sum(axis=1)
    return np.column_stack([np.ones(len(features.numbers)), features.numbers, categories])


@dataclass(frozen=True)
class RidgePolicy:
    weights: np.ndarray  # (columns of the design, outputs)

    def predict(self, features):
        return design(features) @ self.weights

    def arrays(self):
        return {"weights": self.weights}


class Ridge(Method):
    name = "ridge"
    title = "Cautious straight line"
    summary = "Ridge regression, whose strength is chosen by regret on the validation part."
    approach = "prediction-focused"

    strengths: tuple[float, ...] = Field(
        (0.01, 1.0, 100.0), min_length=1, title="Strengths", description="The penalties to try."
    )

    def fit(self, train, validation, seed, progress):
        inputs = design(train.features)
        penalty = np.diag([0.0] + [1.0] * (inputs.shape[1] - 1))
        policies, regrets = {}, {}
        for strength in self.strengths:
            weights = np.linalg.solve(inputs.T @ inputs + strength * penalty, inputs.T @ train.targets)
            policies[strength] = RidgePolicy(weights)
            regrets[strength] = validation.regret(policies[strength].predict(validation.features)).mean()
        best = min(regrets, key=regrets.get)
        return Fit(policies[best], chosen={"strengths": [best]})

    def restore(self, arrays):
        return RidgePolicy(arrays["weights"])
