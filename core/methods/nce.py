"""Mulamba et al. (2021), Contrastive Losses and Solution Caching for Predict-and-Optimize.

The true optimum should look better than the decisions in a cache S:

    all (NCE):  loss = mean over z in S of s ĉ·(z - z(c))      gradient = s (mean of S - z(c))
    best (MAP): loss = max over z in S of s ĉ·(z - z(c))       gradient = s (that z - z(c))
"""

from typing import Literal

from pydantic import Field

from core.arrays import Floats
from core.methods.cache import CachedMethod, one_hot_best
from core.methods.loop import LearningRate


class Nce(CachedMethod):
    name = "nce"
    title = "Telling the best decision from the rest"
    summary = (
        "Trains the best decision in hindsight to look better than others met in training "
        "(a contrastive loss with a solution cache)."
    )

    learning_rate: LearningRate = 0.05
    against: Literal["best", "all"] = Field(
        "best",
        title="Contrast with",
        description="best: the kept decision that looks best (MAP). all: every kept decision (NCE).",
    )

    def weights(self, predicted: Floats, true: Floats) -> Floats:
        rivals = one_hot_best(predicted) if self.against == "best" else 1 / predicted.shape[1]
        return rivals - one_hot_best(true)

    def losses(self, predicted: Floats, true: Floats) -> Floats:
        return (self.weights(predicted, true) * predicted).sum(axis=1)
