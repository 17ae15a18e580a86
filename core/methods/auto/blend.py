"""A weighted mean of several policies' predictions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Arrays, Floats, prefixed, unprefixed
from core.data.instances import Features
from core.predictors.policy import Policy, contributions


@dataclass(frozen=True)
class Blend:
    """A policy that predicts the weighted mean of its members' predictions."""

    members: Sequence[Policy]
    weights: Floats  # (members,) which add up to 1

    @classmethod
    def of(cls, candidates: Sequence[Sequence[Policy]], weights: Floats) -> "Blend":
        """Blend candidates by weight. Each has a policy for each fold, and those share its weight equally."""
        kept = [
            (one, weight / len(own))
            for own, weight in zip(candidates, weights, strict=True)
            if weight
            for one in own
        ]
        return cls([one for one, _ in kept], np.array([weight for _, weight in kept]))

    def predict(self, features: Features) -> Floats:
        weighted = (
            weight * one.predict(features) for weight, one in zip(self.weights, self.members, strict=True)
        )
        return sum(weighted, np.zeros(1))

    def contributions(self, features: Features) -> Floats:
        members = zip(self.weights, self.members, strict=True)
        return sum((weight * contributions(one, features) for weight, one in members), np.zeros(1))

    def arrays(self) -> Arrays:
        arrays = {"weights": self.weights, "kinds": np.array([type(one).__name__ for one in self.members])}
        for number, member in enumerate(self.members):
            arrays |= prefixed(f"member {number}.", member.arrays())
        return arrays

    @classmethod
    def restore(cls, arrays: Arrays, by_kind: Mapping[str, Callable[[Arrays], Policy]]) -> "Blend":
        """Rebuild a stored blend. `by_kind` restores a member, given the name of its class."""
        kinds = enumerate(arrays["kinds"].tolist())
        return cls(
            [by_kind[kind](unprefixed(f"member {number}.", arrays)) for number, kind in kinds],
            arrays["weights"],
        )
