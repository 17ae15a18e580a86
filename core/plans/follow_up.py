"""Warnings about missing outcomes. If one side of a comparison lacks more, that alone can make the difference."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from core.arrays import Bools, Floats
from core.errors import Notice, counted, listing
from core.evaluation.formats import percent
from core.plans.record import Line

LEAST_KNOWN = 0.8  # the share of an instance's items that must have an outcome before it is scored
UNEVEN_ERRORS = 3.0  # standard errors by which two groups' shares of known outcomes may differ
# The groups of `Line.groups` that are compared, and what a sentence calls them.
TREATED = {"offered": "the people with an offer", "held_out": "those held out"}
CHOSEN = {"plan": "the items that the plan favours", "baseline": "those that the baseline favours"}


def favoured_groups(plan: Floats, baseline: Floats, known: Bools) -> dict[str, dict[str, int]]:
    """Count the items that get more from the plan than from the baseline, and those that get less.

    They are under "plan" and "baseline". Each has its `size`, and how many of its outcomes are `known`.
    """
    groups = zip(CHOSEN, (plan > baseline, plan < baseline), strict=True)
    return {name: {"size": int(own.sum()), "known": int(known[own].sum())} for name, own in groups}


def uneven_outcomes(lines: Sequence[Line], groups: dict[str, str]) -> Notice | None:
    """Return a warning if one of two groups lacks more outcomes than chance explains, and else None.

    `groups` is `TREATED` or `CHOSEN`. The Cochran-Mantel-Haenszel test pools the lists that `lines` summarise.
    """
    known, sizes = _counts(lines, groups)
    total = np.maximum(sizes.sum(axis=1), 2)
    share = known.sum(axis=1) / total
    excess = (known[:, 0] - share * sizes[:, 0]).sum(where=sizes.all(axis=1))
    variance = (sizes.prod(axis=1) * share * (1 - share) / (total - 1)).sum()
    if abs(excess) <= UNEVEN_ERRORS * math.sqrt(variance):
        return None
    advice = "That alone can make a difference, so none is given until both are followed up alike."
    return Notice("outcomes_uneven", f"{_shares(known, sizes, groups)} {advice}")


def missing_people(lines: Sequence[Line]) -> Iterator[Notice]:
    """Warn if the outcomes of some people are missing from lists with a holdout."""
    known, sizes = _counts(lines, TREATED)
    if sizes.sum(axis=0).all() and (known < sizes).any():
        yield Notice(
            "outcomes_missing", f"{_shares(known, sizes, TREATED)} The effect is estimated from these."
        )


def missing_items(lines: Sequence[Line]) -> Iterator[Notice]:
    """Warn of lists that lack too many outcomes to be scored, and of those that were scored without some."""
    partial = [line for line in lines if 0 < line.known < line.rows]
    if waiting := [line.instance for line in partial if not line.is_scored]:
        yield Notice(
            "outcomes_missing",
            f"Too few outcomes are known to score {listing(waiting, 3)}. The comparison needs one for every item, "
            f"chosen or not. For a list or for orders, {percent(LEAST_KNOWN, 0)} of them will do. "
            "They may come in several files.",
        )
    if scored := [line for line in partial if line.is_scored]:
        yield Notice(
            "outcomes_missing",
            f"No outcome is known for {counted(sum(line.rows - line.known for line in scored), 'item')} of "
            f"{listing((line.instance for line in scored), 3)}. They count for nobody: not for the plan, "
            "the baseline or the best.",
        )


def _counts(lines: Sequence[Line], groups: dict[str, str]) -> tuple[Floats, Floats]:
    """Return how many in each of two groups have an outcome, and each group's size. Both are (lists, 2).

    Lists that have no groups are left out.
    """
    counts = [
        [line.groups[name][key] for key in ("known", "size") for name in groups]
        for line in lines
        if line.groups
    ]
    table = np.array(counts, float).reshape(-1, 4)
    return table[:, :2], table[:, 2:]


def _shares(known: Floats, sizes: Floats, groups: dict[str, str]) -> str:
    shares = known.sum(axis=0) / sizes.sum(axis=0)
    first, second = (
        f"{percent(share, 0)} of {who}" for share, who in zip(shares, groups.values(), strict=True)
    )
    return f"Outcomes are known for {first}, and for {second}."
