"""A model of one step of a log: a person's next outcome, from the inputs, the outcome now and the treatment.

    next = link((1 - s) x·wₐ₀ + s x·wₐ₁)

x is a row's `terms`, a its arm, and s its outcome now, on a scale from a low one (0) to a high one (1). The link is
logistic for an outcome of 0 or 1. One step is far less noisy than a sum of many, so this learns from few treatments.
"""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from core.arrays import Arrays, Floats, Ints
from core.data.instances import Features
from core.predictors.policy import Model
from core.predictors.sparse_prior import posterior_mean

MOST_ROWS = 60_000  # of each arm, to learn from
MOST_LEVELS, MOST_SQUARES = 40, 25
REACH = 3.0  # standard deviations, beyond which an input counts for no more
NEWTON_STEPS = 5


@dataclass(frozen=True)
class Dynamics:
    """The fitted weights of a log's step."""

    weights: Floats  # (arms, 2, terms)
    linear: Ints  # the numeric inputs that are terms: all but the outcome now
    squared: Ints  # those whose squares are terms too
    levels: Ints  # the categories' levels that are terms
    ends: Floats  # (2,) the low and the high outcome: 0 and 1, or the mean less and plus the deviation
    reading: Floats  # (1 + numbers,) the weights that give a row's own state from its inputs
    is_logistic: np.ndarray  # ()

    @classmethod
    def fitted(cls, features: Features, arms: int, rng: np.random.Generator) -> Self:
        """Fit the step to the rows whose next outcome is known. `arms` counts the control too."""
        rows = features.source.log(features.rows)
        known = rng.permutation(np.flatnonzero(~np.isnan(rows.next_outcomes)))
        chosen = np.sort(np.concatenate([known[rows.arms[known] == arm][:MOST_ROWS] for arm in range(arms)]))
        own, features = rows.take(chosen), features.of_rows(chosen)
        centre, deviation = (0.5, 0.5) if rows.log.is_binary else (own.states.mean(), own.states.std() or 1.0)
        ends = centre + deviation * np.array([-1.0, 1.0])
        states, following = (
            (outcomes - ends[0]) / (2 * deviation) for outcomes in (own.states, own.next_outcomes)
        )

        numbers, counts = features.numbers, np.bincount(features.codes.ravel(), minlength=features.levels + 1)
        repeats = _repeat(numbers, states)
        reading, read = np.zeros(1 + numbers.shape[1]), np.append(True, repeats)
        reading[read] = np.linalg.lstsq(np.column_stack([np.ones(len(chosen)), numbers[:, repeats]]), states)[
            0
        ]
        linear = np.flatnonzero(~repeats)
        is_curved = np.array([len(np.unique(numbers[:2_000, column])) > 3 for column in linear], bool)
        levels = np.argsort(-counts[:-1], kind="stable")[:MOST_LEVELS]
        model = cls(
            np.empty(0),
            linear,
            linear[is_curved][:MOST_SQUARES],
            levels,
            ends,
            reading,
            np.array(rows.log.is_binary),
        )
        return model.with_weights(model._regress(model.terms(features), states, own.arms, following, arms))

    def terms(self, features: Features) -> Floats:
        """(rows, terms) A 1, the numbers, their squares, and a 1 or 0 for each common level."""
        numbers = features.numbers.clip(-REACH, REACH)
        levels = (features.codes[:, :, None] == self.levels).any(axis=1)
        squares = (numbers[:, self.squared] ** 2 - 1) / 2
        return np.column_stack(
            [np.ones(len(numbers), numbers.dtype), numbers[:, self.linear], squares, levels]
        )

    def steps(self, features: Features) -> Floats:
        """(arms, 2, rows) Each row's expected next outcome under each arm, from the low state and from the high one."""
        return self._link(self.weights @ self.terms(features).T)

    def states(self, features: Features) -> Floats:
        """(rows,) Each row's outcome now, on the scale of `steps`."""
        return self.reading[0] + features.numbers @ self.reading[1:]

    def following(self, features: Features) -> Floats:
        """(arms, rows) Each row's expected next outcome under each arm, from its own state."""
        low, high = self.steps(features).swapaxes(0, 1)
        return low + self.states(features) * (high - low)

    @property
    def unit(self) -> float:
        """How much of the outcome is 1 on the scale of `steps`."""
        return float(self.ends[1] - self.ends[0])

    def with_weights(self, weights: Floats) -> Self:
        return replace(self, weights=weights.copy())

    def arrays(self) -> Arrays:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        return cls(**{field.name: arrays[field.name] for field in fields(cls)})

    def _link(self, sums: Floats) -> Floats:
        from scipy.special import expit

        return expit(sums) if self.is_logistic else sums

    def _regress(self, terms: Floats, states: Floats, given: Ints, following: Floats, arms: int) -> Floats:
        """Fit the weights by Newton's method, with a prior under which the arms and the states are mostly alike."""
        from scipy.linalg import block_diag

        width = terms.shape[1]
        by_state = np.hstack([(1 - states)[:, None] * terms, states[:, None] * terms])
        parts = [(by_state[given == arm], following[given == arm]) for arm in range(arms)]
        # Each weight is a sum of shares: one for all and one for its state, and the same two for its treatment.
        by_arm = np.column_stack([np.ones(arms), np.eye(arms)[:, 1:]])
        shares = np.kron(np.kron(by_arm, [[1, 1, 0], [1, 0, 1]]), np.eye(width))
        kinds = np.repeat([0, 1, 0], [1 + len(self.linear), len(self.squared), len(self.levels)])
        groups = np.add.outer(2 * np.arange(3 * arms), kinds)
        groups[:, 0] = -1

        weights = np.zeros((arms, 2 * width))
        for _ in range(NEWTON_STEPS if self.is_logistic else 2):
            fits = [self._link(design @ own) for (design, _), own in zip(parts, weights, strict=True)]
            errors = [outcomes - fit for (_, outcomes), fit in zip(parts, fits, strict=True)]
            noise = 1.0 if self.is_logistic else max(float(np.mean(np.concatenate(errors) ** 2)), 1e-6)
            slopes = [fit * (1 - fit) if self.is_logistic else np.ones(len(fit)) for fit in fits]
            precision = block_diag(
                *(x.T @ (x * slope[:, None]) for (x, _), slope in zip(parts, slopes, strict=True))
            )
            pull = np.concatenate([x.T @ error for (x, _), error in zip(parts, errors, strict=True)])
            pull += precision @ weights.ravel()
            found = posterior_mean(
                shares.T @ precision @ shares / noise, shares.T @ pull / noise, groups.ravel()
            )
            weights = (shares @ found).reshape(arms, -1)
        return weights.reshape(arms, 2, width)


@dataclass(frozen=True)
class StepModel(Model):
    """A model whose predictions follow from a fitted step."""

    dynamics: Dynamics

    @classmethod
    def of(cls, dynamics: Dynamics) -> Self:
        treatments = len(dynamics.weights) - 1
        return cls(np.zeros(treatments), np.ones(treatments), dynamics)

    def arrays(self) -> Arrays:
        return self.dynamics.arrays()

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        return cls.of(Dynamics.restore(arrays))


class LastingEffect(StepModel):
    """A model of what a treatment adds over a log's `lasts` periods: its effect on the next, carried forward.

    Each period keeps the share of it by which the next outcome follows this one, with no treatment.
    """

    def standardised(self, features: Features) -> Floats:
        log, steps = features.source.log(features.rows[:0]).log, self.dynamics.steps(features)
        following = steps[:, 0] + self.dynamics.states(features) * (steps[:, 1] - steps[:, 0])
        periods = np.polyval(np.ones(log.lasts), (steps[0, 1] - steps[0, 0]).clip(-1, 1))
        return (log.sign * self.dynamics.unit * periods * (following[1:] - following[0])).T


def _repeat(numbers: Floats, states: Floats) -> np.ndarray:
    """Mark the columns of `numbers` that are a linear function of the `states`, (columns,)."""
    columns, states = numbers - numbers.mean(axis=0, dtype=float), states - states.mean()
    return (states @ columns) ** 2 > (1 - 1e-6) * (states @ states) * np.square(columns).sum(axis=0)
