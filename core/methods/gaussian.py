"""The spread of the unknowns around their prediction, which `mle`, `saa`, `sfge` and `margin` share."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from core.arrays import Floats, sums
from core.data.instances import Features, Instances
from core.data.task import Task
from core.predictors.policy import Policy
from core.predictors.scaling import Scaling

LEAST = 1e-6  # of the targets' deviation: an exact fit still has a logarithm

Deviation = Annotated[
    Literal["constant", "contextual"],
    Field(
        title="Deviation",
        description="constant: one learned spread per unknown. contextual: it depends on the inputs too.",
    ),
]


def pooled(values: Floats, instances: Instances) -> Floats:
    """Return `values` (rows, outputs), with each row given its instance's mean in the outputs that are per instance.

    Such an output, like a capacity, is one number that all the instance's rows predict. Other outputs are
    unchanged.
    """
    if not any(map(instances.is_pooled, instances.unknowns)):
        return values
    features, shares = instances.features, instances.shares()
    return np.where(shares < 1, sums(values * shares, features.offsets)[features.owners], values)


def residuals(policy: Policy, task: Task) -> Floats:
    """Return the truth minus the prediction, (rows, outputs). A per-instance output gets its instance's mean error."""
    return pooled(task.targets - policy.predict(task.features), task.instances)


def residual_deviation(policy: Policy, task: Task) -> Floats:
    """Return the root mean square of the policy's errors, (outputs,), kept above 0.

    Where targets are scaled row by row, as in a history, it is divided by the root mean square of those scales.
    """
    sizes = np.sqrt(np.mean(np.square(task.features.transform.size))) or 1.0
    deviation = np.sqrt(np.mean(residuals(policy, task) ** 2, axis=0)) / sizes
    return np.maximum(deviation, LEAST * Scaling.for_model(task).scale)


def deviation_inputs(features: Features, contextual: bool) -> Features:
    """Return the features for a model of the standard deviation: all the inputs if `contextual`, and else none."""
    features = features.untransformed()
    if contextual:
        return features
    return replace(features, numbers=features.numbers[:, :0], codes=features.codes[:, :0], levels=0)
