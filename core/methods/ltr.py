"""Mandi et al. (2022), Decision-Focused Learning: Through the Lens of Learning to Rank.

Each decision z in a cache has a true score t = s c·z and a predicted one y = s ĉ·z. With b for the truly best:

    listwise:  loss = -Σ p log q, where p = softmax(t / τ) and q = softmax(y / τ)
    pairwise:  loss = mean over the others of max(ν + y - y(b), 0)
    pointwise: loss = mean of (y - t)²
"""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from core.arrays import Floats
from core.methods.cache import CachedMethod, one_hot_best
from core.options import Range


class Ltr(CachedMethod):
    name = "ltr"
    title = "Ranking whole decisions"
    summary = (
        "Trains the predictions to rank the decisions met in training as the truth does (learning to rank)."
    )

    kind: Literal["listwise", "pairwise", "pointwise"] = Field(
        "listwise",
        title="Kind of loss",
        description="listwise: the whole ranking. pairwise: the best against each other. pointwise: each objective.",
    )
    temperature: Annotated[float, Range(0.01, 3)] = Field(
        0.03,
        gt=0,
        title="Temperature",
        description="For listwise, in deviations of the past values. When low, only the best decisions count.",
    )
    margin: Annotated[float, Range(0.01, 3)] = Field(
        0.5,
        ge=0,
        title="Margin",
        description="For pairwise: the lead that the best decision should have, in deviations of the past values.",
    )

    def weights(self, predicted: Floats, true: Floats) -> Floats:
        if self.kind == "pointwise":
            return 2 * (predicted - true) / true.shape[1]
        if self.kind == "pairwise":
            close = (self._hinges(predicted, true) > 0) / max(true.shape[1] - 1, 1)
            return close - close.sum(axis=1, keepdims=True) * one_hot_best(true)
        return (self._chances(predicted) - self._chances(true)) / self.temperature

    def losses(self, predicted: Floats, true: Floats) -> Floats:
        if self.kind == "pointwise":
            return ((predicted - true) ** 2).mean(axis=1)
        if self.kind == "pairwise":
            return self._hinges(predicted, true).sum(axis=1) / max(true.shape[1] - 1, 1)
        logits = (predicted - predicted.max(axis=1, keepdims=True)) / self.temperature
        return np.log(np.exp(logits).sum(axis=1)) - (self._chances(true) * logits).sum(axis=1)

    def _hinges(self, predicted: Floats, true: Floats) -> Floats:
        best = one_hot_best(true)
        return (1 - best) * np.maximum(
            self.margin + predicted - (best * predicted).sum(axis=1, keepdims=True), 0
        )

    def _chances(self, scores: Floats) -> Floats:
        odds = np.exp((scores - scores.max(axis=1, keepdims=True)) / self.temperature)
        return odds / odds.sum(axis=1, keepdims=True)
