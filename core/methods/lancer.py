"""LANCER. Zharmagambetov et al. (2023), Landscape Surrogate: Learning Decision Losses Under Partial Information.

It takes turns. One network M is fitted to the regrets of the predictions met so far. Then, for one epoch:

    loss = M(ĉ, c) + floor x ‖ĉ - c‖²

Where an instance has several rows, M is the sum of the network's output for each.
"""

from collections import deque
from dataclasses import replace

import numpy as np

from core.arrays import Floats, sums
from core.data.instances import Features
from core.data.task import Task
from core.methods.loop import Gradient, GradientMethod, LearningRate, Training
from core.methods.surrogate import FitEpochs, Floor, surrogate_network
from core.predictors.descent import batch_count, batches

REMEMBERED = 20  # epochs of predictions, so that memory grows with the data alone


class Lancer(GradientMethod):
    name = "lancer"
    title = "Learn the cost of errors along the way"
    summary = (
        "Takes turns: a small network learns the regret of the predictions met so far, and the predictor learns "
        "to lower what that network expects (LANCER). It works on every problem."
    )
    specialised = True

    floor: Floor = 0.1
    fit_epochs: FitEpochs = 3
    learning_rate: LearningRate = 0.005

    def warm_up(self) -> None:
        super().warm_up()
        import torch  # noqa: F401

    def gradient(self, training: Training) -> Gradient:
        surrogate, unseen = Surrogate(training, self.batch_size), 0

        def of(batch: Task, predictions: Floats) -> Floats:
            nonlocal unseen
            if unseen <= 0:
                surrogate.fit(self.fit_epochs)
                unseen = len(training.train)
            unseen -= len(batch)
            surrogate.remember(batch, predictions)
            errors = (predictions - batch.targets) / training.scaling.scale
            return (surrogate.slope(batch, errors) + 2 * self.floor * errors) / training.scaling.scale

        return of


class Surrogate:
    """The network M, which estimates the regret of a prediction from its errors.

    Errors are in the targets' deviations, and M is scaled so that the start's regret equals its squared error.
    """

    def __init__(self, training: Training, batch_size: int) -> None:
        train, self._scaling, self._rng = training.train, training.scaling, training.rng
        self._steps = batch_count(train, batch_size)
        self._met: deque[tuple[Features, Floats]] = deque(maxlen=REMEMBERED * self._steps)
        for batch in batches(train, batch_size, self._rng):
            self.remember(batch, training.start.predict(batch.features))
        squares = np.square((training.start.predict(train.features) - train.targets) / self._scaling.scale)
        self._unit = sum(regrets.sum() for _, regrets in self._met) / (squares.sum() or 1.0) or 1.0
        self._learner = surrogate_network(self._met[0][0], np.zeros(1), self._rng)
        self.network = self._learner.network  # as of the last fit

    def remember(self, batch: Task, predictions: Floats) -> None:
        errors = (predictions - batch.targets) / self._scaling.scale
        self._met.append((self._inputs(batch, errors), batch.regret(predictions)))

    def fit(self, epochs: int) -> None:
        for choice in self._rng.integers(len(self._met), size=epochs * self._steps):
            inputs, regrets = self._met[choice]
            misfit = sums(self._learner.predict(inputs), inputs.offsets) - regrets[:, None] / self._unit
            self._learner.step(misfit[inputs.owners])
        self.network = self._learner.network

    def slope(self, batch: Task, errors: Floats) -> Floats:
        """Return the gradient of the network's estimated regret in the `errors`, (rows, outputs)."""
        (first, last), inputs = self.network.weights, self._inputs(batch, errors).numbers
        by_inputs = ((inputs @ first + self.network.biases[0] > 0) * last.T) @ first.T
        by_over, by_under, _ = np.split(by_inputs, 3, axis=1)
        return np.where(errors > 0, by_over, -by_under)

    def _inputs(self, batch: Task, errors: Floats) -> Features:
        """The network's inputs: the errors' positive and negative parts, and the standardised truth."""
        true = (batch.targets - self._scaling.centre) / self._scaling.scale
        numbers = np.hstack([np.maximum(errors, 0), np.maximum(-errors, 0), true])
        return replace(batch.features.untransformed(), numbers=numbers, codes=batch.features.codes[:, :0])
