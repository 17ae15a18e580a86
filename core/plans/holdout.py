"""The effect of an offer: those who got one, compared with those who were held out by lot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from core.arrays import Bools, Floats
from core.evaluation.interval import ERROR_RATE, critical_t
from core.plans.record import Line

FEWEST_PEOPLE = 5  # with an outcome, in each group
GROUPS = ("offered", "held_out")


def compare_groups(outcomes: Floats, chances: Floats, held_out: Bools) -> dict[str, dict[str, Any]]:
    """Summarise one list's outcomes for two groups, under "offered" and "held_out". The arguments are (rows,).

    `chances` holds each row's chance of an offer. A group has its `size`, the number of outcomes `known`, and
    `cells`: a dict of the outcomes' count, mean, variance and extremes for each distinct chance of being in that
    group. Someone who could only ever be in one group is in no cell.
    """
    groups, is_known = {}, ~np.isnan(outcomes)
    for name, members, own in zip(
        GROUPS, ((chances > 0) & ~held_out, held_out), (chances, 1 - chances), strict=True
    ):
        known = members & is_known
        cells = [_cell(outcomes[known & (own == one)], one) for one in np.unique(own[known]) if one < 1]
        groups[name] = {"size": int(members.sum()), "known": int(known.sum()), "cells": cells}
    return groups


def difference_on(groups: Mapping[str, Any]) -> float | None:
    """Return an offer's effect per person on one list: the mean outcome with an offer, less that of the holdout.

    `groups` comes from `compare_groups`. Each person is weighted by the inverse of the chance to be in that group.
    The result is None while a group has no outcome.
    """
    offered, held_out = (groups[name]["cells"] for name in GROUPS)
    return _mean(offered) - _mean(held_out) if offered and held_out else None


@dataclass(frozen=True)
class Effect:
    """What an offer added to a person's outcome, on average over the lists that had a holdout."""

    per_person: float
    low: float
    high: float
    offered: int  # how many outcomes each group has
    held_out: int

    @classmethod
    def of(cls, lines: Sequence[Line]) -> Self | None:
        """Estimate the effect as the mean outcome with an offer less that of the holdout, with Welch's 95% interval.

        The lists are pooled, and each person is weighted by the inverse of the chance to be in that group. The
        result is None if a group has fewer than `FEWEST_PEOPLE` known outcomes.
        """
        groups = [[cell for line in lines for cell in line.groups[name]["cells"]] for name in GROUPS]
        counts = np.array([sum(cell["known"] for cell in cells) for cells in groups])
        if counts.min() < FEWEST_PEOPLE:
            return None
        extremes = [cell[end] for cells in groups for cell in cells for end in ("least", "most")]
        variances = np.array([_variance_of_mean(cells, min(extremes), max(extremes)) for cells in groups])
        difference, margin = _mean(groups[0]) - _mean(groups[1]), 0.0
        if variances.any():
            freedom = variances.sum() ** 2 / (variances**2 / (counts - 1)).sum()
            margin = float(critical_t(freedom, ERROR_RATE / 2) * np.sqrt(variances.sum()))
        return cls(difference, difference - margin, difference + margin, *counts.tolist())


def _cell(outcomes: Floats, chance: float) -> dict[str, float]:
    moments = {
        "chance": chance,
        "mean": outcomes.mean(),
        "variance": outcomes.var(),
        "least": outcomes.min(),
        "most": outcomes.max(),
    }
    return {"known": len(outcomes)} | {key: float(value) for key, value in moments.items()}


def _mean(cells: Sequence[Mapping[str, float]]) -> float:
    """Return a group's mean outcome, weighting each person by the inverse of the chance to be in that group."""
    weights = [cell["known"] / cell["chance"] for cell in cells]
    return float(np.average([cell["mean"] for cell in cells], weights=weights))


def _variance_of_mean(cells: Sequence[Mapping[str, float]], least: float, most: float) -> float:
    known, chances, means, variances = (
        np.array([cell[key] for cell in cells]) for key in ("known", "chance", "mean", "variance")
    )
    total, mean = (known / chances).sum(), _mean(cells)
    squares = (known / chances**2) @ (variances + (means - mean) ** 2)
    # A small group can miss a rare outcome, and would then seem not to vary. So the variance counts one more
    # person at each extreme that either group has seen, much as Agresti and Caffo do for two proportions.
    squares += (total / known.sum()) ** 2 * ((least - mean) ** 2 + (most - mean) ** 2)
    return float(squares / total**2)
