"""The polynomial generator of Elmachtoub and Grigas (2022), as the SFGE paper sets it."""

import numpy as np
import pandas as pd

from core.arrays import Floats

INPUTS, DEGREE, NOISE = 5, 5, 0.5


def draw_inputs(instances: int, rng: np.random.Generator) -> Floats:
    return rng.standard_normal((instances, INPUTS)).round(5)


def draw_targets(
    inputs: Floats, items: int, rng: np.random.Generator, degree: int = DEGREE, noise: float = NOISE
) -> Floats:
    """Simulate true values, (instances, items), as a noisy polynomial of the inputs x, clipped at 0.

    By default that is ((Bx/√5 + 3)⁵ + 1) / 3.5⁵ × U[0.5, 1.5]. Each call draws a new matrix B of 0s and 1s.
    """
    relation = rng.integers(2, size=(items, inputs.shape[1]))
    mean = ((inputs @ relation.T / np.sqrt(inputs.shape[1]) + 3) ** degree + 1) / 3.5**degree
    # For extreme inputs an odd power is negative, and weights and rates must not be.
    return np.maximum(mean, 0.0) * rng.uniform(1 - noise, 1 + noise, mean.shape)


def numbered(values: np.ndarray, prefix: str) -> pd.DataFrame:
    """Turn an array into a table whose columns are named `prefix` followed by 1, 2 and so on."""
    return pd.DataFrame(values, columns=[f"{prefix}{number + 1}" for number in range(values.shape[1])])
