"""What `egl` and `lancer` share: a small network that stands in for the regret, or gives its parameters."""

from typing import Annotated

import numpy as np
from pydantic import Field

from core.arrays import Floats
from core.data.instances import Features
from core.options import Range
from core.predictors.descent import Schedule
from core.predictors.learner import Learner
from core.predictors.network import Network
from core.predictors.scaling import Scaling

HIDDEN, RATE = 64, 0.003

Floor = Annotated[
    float,
    Range(1e-3, 10),
    Field(
        ge=0,
        le=1e6,
        title="Floor",
        description="The squared error added to the loss. At 1 it counts as much as the regret, on average.",
    ),
]
FitEpochs = Annotated[
    int,
    Field(
        ge=1,
        le=10_000,
        title="Epochs of the loss",
        description="The passes in each fit of the loss to regrets.",
    ),
]


def surrogate_network(features: Features, start: Floats, rng: np.random.Generator) -> Learner:
    """Return a `Learner` of a network with one hidden layer, which at first gives `start` (outputs,) for every row."""
    ones = np.ones(len(start))
    network = Network.random(features, (HIDDEN,), Scaling(start, ones, ones), rng)
    network.weights[-1][:], network.biases[-1][:] = 0.0, 0.0
    return Learner(network, Schedule(RATE))
