"""Implicit maximum likelihood. Niepert, Minervini and Franceschi (2021), Implicit MLE.

The noise ξ goes on the scores s ĉ, and both solves share it. With regret as the loss:

    gradient = s E[z(ĉ + sσξ) - z(ĉ + sσξ + λc)] / λ
"""

from collections.abc import Callable

import numpy as np

from core.arrays import Floats
from core.data.task import Task
from core.methods.loop import Gradient, Training
from core.methods.objective import Noise, ObjectiveMethod, Samples, Shift, shifted, solutions

KAPPA, TERMS = 5, 10
DRAWN = 2**15  # Ten gamma draws per number would cost more than the solves, so a run resamples this many


def sum_of_gamma(rng: np.random.Generator, count: int) -> Floats:
    """The paper's noise, (Σᵢ Gamma(1/κ, κ/i) - log TERMS) / κ. The sum of κ draws is about Gumbel."""
    terms = rng.gamma(1 / KAPPA, KAPPA / np.arange(1, TERMS + 1), (count, TERMS))
    return (terms.sum(axis=1) - np.log(TERMS)) / KAPPA


class Imle(ObjectiveMethod):
    name = "imle"
    title = "Nudging towards better decisions, with noise"
    summary = (
        "Compares decisions on noisy predictions with those shifted towards the truth "
        "(implicit maximum likelihood, I-MLE)."
    )

    samples: Samples = 2
    noise: Noise = 0.6
    shift: Shift = 4.0

    def gradient(self, training: Training) -> Gradient:
        shifted_by = self.differences(training)
        return lambda batch, predictions: shifted_by(batch, predictions, self.shift)

    def differences(self, training: Training) -> Callable[[Task, Floats, float], Floats]:
        """Return a function that gives the gradient for a batch, its predictions and any shift λ."""
        drawn = self.noise * training.unit * sum_of_gamma(training.rng, DRAWN)

        def of(batch: Task, predictions: Floats, shift: float) -> Floats:
            noisy = predictions + batch.sign * training.rng.choice(drawn, (self.samples, *predictions.shape))
            both = solutions(batch, np.concatenate([noisy, shifted(batch, noisy, shift)]))
            now, better = both[: self.samples], both[self.samples :]
            return batch.sign * (now - better).mean(axis=0) / shift

        return of
