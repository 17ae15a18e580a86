"""The Whittle index with its chances trained for the decision. Wang et al. (2023), Shah et al. (arXiv 2403.05683).

Noise on the indices makes the list smooth in them. The loss is the list's regret by the log's scores, and its gradient
passes through the index to the weights of the chances.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from pydantic import Field

from core.arrays import Floats
from core.data.task import Task
from core.methods.whittle import Whittle, WhittlePolicy
from core.predictors.descent import BatchSize, Epochs, LearningRate, Patience, Schedule, batches, keep_best
from core.predictors.learner import Adam
from core.predictors.policy import Fit
from core.predictors.progress import Progress

SAMPLES = 8


class WhittleDfl(Whittle):
    name = "whittle-dfl"
    title = "Who responds and stays, trained for the decision (Whittle-DFL)"
    does = "learns which estimates of who responds and who stays lead to the best lists"
    summary = (
        "Starts from `whittle`, and then moves its chances so that the lists gain more by the log's own scores "
        "(decision-focused learning for restless bandits)."
    )
    approach = "decision-focused"

    learning_rate: LearningRate = 0.005
    epochs: Epochs = 30
    patience: Patience = 5
    batch_size: BatchSize = 32
    noise: float = Field(
        0.5, gt=0, title="Noise", description="How far the indices are shaken, in their standard deviations."
    )

    @property
    def keeps_margin(self) -> bool:
        return False

    def fit(self, train: Task, validation: Task, seed: int, progress: Progress) -> Fit:
        rng = np.random.default_rng(seed)
        start = self.policy(self.fitted(train, rng).dynamics)

        def regret(policy: WhittlePolicy) -> float:
            return float(validation.regret(policy.predict(validation.features)).mean())

        schedule = Schedule(self.learning_rate, self.batch_size, self.epochs, self.patience)
        return keep_best(self._descent(start, train, rng), regret, schedule, progress, "regret")

    def _descent(
        self, policy: WhittlePolicy, train: Task, rng: np.random.Generator
    ) -> Iterator[WhittlePolicy]:
        """Yield the policy at the start and then after each epoch, without end."""
        start, sigma = policy.dynamics, self.noise * (policy.predict(train.features).std() or 1.0)
        adam = Adam(start.weights.copy(), self.learning_rate)
        yield policy
        while True:
            for batch in batches(train, self.batch_size, rng):
                now = replace(policy, dynamics=start.with_weights(adam.values))
                adam.step(weights_gradient(now, batch, _regret_gradient(batch, now, sigma, rng)))
            yield replace(policy, dynamics=start.with_weights(adam.average))


def weights_gradient(policy: WhittlePolicy, batch: Task, of_indices: Floats) -> Floats:
    """Pass a gradient in the indices, (rows, treatments), back to the weights of the policy's chances."""
    of_pairs = policy.indices(batch.features)[1] * of_indices.T[:, None, None]
    of_sums = np.concatenate([of_pairs[:, :1].sum(axis=0), of_pairs[:, 1]])
    return of_sums @ policy.dynamics.terms(batch.features)


def _regret_gradient(batch: Task, policy: WhittlePolicy, sigma: float, rng: np.random.Generator) -> Floats:
    """Estimate the gradient of the smoothed list's regret in the indices, (rows, treatments).

    The smoothed list is the gradient of a convex function (Berthet et al. 2020), so its Jacobian is symmetric. The
    gradient is then the change in the list as the indices move a little along the scores.
    """
    indices = policy.predict(batch.features) + sigma * batch.instances.noise(rng, SAMPLES)
    along = sigma * batch.targets / (batch.targets.std() or 1.0) / 2
    up, down = (batch.slope(batch.decide(indices + way * along)) for way in (1, -1))
    return (down - up).mean(axis=0)
