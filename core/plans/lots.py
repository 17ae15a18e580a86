"""Drawing a holdout: a random share of those who would get an offer get none."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from core.arrays import Bools, Floats, Ints, Texts
from core.errors import InputError
from core.evaluation.groups import group_rules, groups_parameter
from core.plans.identity import hashed
from core.plans.record import Record
from core.plans.tracking.tracking import Tracking
from core.problems.side_constraints.limits import SLACK
from core.problems.template import Template
from core.rows.keys import positions

LARGEST_HOLDOUT = 0.9


def check_share(share: float | None, template: Template, tracking: Tracking) -> None:
    """Refuse a holdout that the plan cannot have, or whose share is out of range."""
    if share is not None and not tracking.allows_holdout(template):
        raise InputError(
            "A holdout is for a list of people that was learned from a trial. Other plans are scored without one.",
            code="not_applicable",
        )
    if share is not None and not 0 <= share <= LARGEST_HOLDOUT:
        raise InputError(
            f"The holdout is {share:g}. Give a share of up to {LARGEST_HOLDOUT}, such as 0.1 for 10%.",
            code="bad_option",
        )


def with_holdout(record: Record, template: Template, share: float, seed: str) -> Record:
    """Return the record with its holdout drawn. `template` is the problem as it was decided, with its quotas."""
    chosen, (strata, quotas) = record.decision != 0, _strata(record, template)
    held_out, chances = np.zeros(len(chosen), bool), np.zeros(len(chosen))
    held_out[chosen], chances[chosen] = draw_holdout(
        record.keys[chosen], strata[chosen], quotas, share, f"{seed} {record.line.key}"
    )
    if chosen.any() and not chances.any():
        raise InputError(
            f"Nobody on the list '{record.line.instance}' can be held out without breaking its quotas. "
            "Lower the quotas, make the list longer, or decide without a holdout.",
            code="no_optimum",
        )
    uneven = None if np.allclose(chances[chosen], share) else chances
    return replace(record, line=replace(record.line, holdout=share), held_out=held_out, uneven_lots=uneven)


def draw_holdout(keys: Texts, strata: Ints, quotas: Floats, share: float, seed: str) -> tuple[Bools, Floats]:
    """Draw at random who is held out. Return that, and each person's chance of it. Both are (people,).

    The draw is made within each of the `strata`. `quotas` has each stratum's least share of those who stay on the
    list. Each person's random number is a hash, so deciding a list again gives the same draw.
    """
    lots = hashed(f"{seed} {key}".encode() for key in ("", *keys)) / 2**64 + 0.5
    sizes = np.bincount(strata, minlength=len(quotas))
    ends = share * np.append(0, sizes.cumsum())

    def counts(lot: float) -> Ints:
        # Rounded up or down by lot, so that on a short list too, the chance is `share` unless a quota binds.
        return _within_quotas(np.diff(np.floor(ends + lot)).astype(np.int64), sizes, quotas)

    # The counts change only at these lots, so their mean is a short sum.
    steps = np.unique([*(-ends % 1), 1.0])
    expected = np.sum([(high - low) * counts((low + high) / 2) for low, high in pairwise(steps)], axis=0)
    places = np.argsort(np.lexsort((lots[1:], strata))) - (sizes.cumsum() - sizes)[strata]
    return places < counts(lots[0])[strata], (expected / np.maximum(sizes, 1)).round(12)[strata]


def _within_quotas(drawn: Ints, sizes: Ints, quotas: Floats) -> Ints:
    """Return how many to hold out of each stratum, (strata,): as near to `drawn` as the quotas allow.

    `quotas` has each stratum's least share of those who stay on the list. The result is all 0 if no holdout keeps
    them.
    """
    wanted, count = sizes - drawn, int(drawn.sum())
    most = sizes - (drawn > 0)  # a stratum that never gives anyone up could not be compared
    quotas = np.minimum(quotas, sizes / max(sizes.sum(), 1))
    for change in sorted(range(-min(count + 2, wanted.sum()), count), key=abs):
        total = wanted.sum() + change
        least = np.ceil(quotas * total - SLACK).astype(np.int64)
        if (least <= most).all() and least.sum() <= total <= most.sum():
            kept = wanted.clip(least, most)
            while step := np.sign(total - kept.sum()):
                room = most - kept if step > 0 else kept - least
                kept[np.argmax(room)] += step
            return sizes - kept
    return np.zeros_like(drawn)


def _strata(record: Record, template: Template) -> tuple[Ints, Floats]:
    """Return each row's stratum for the holdout draw, (rows,), and each stratum's quota, (strata,).

    Each group with a quota is a stratum. Stratum 0 holds everyone else, and has a quota of 0.
    """
    known, name = record.forecast, groups_parameter(template)
    quotas = {
        group: least for table in group_rules(template, quota=True).values() for group, least in table.items()
    }
    if name is None or not quotas:
        return np.zeros(len(record.keys), np.int64), np.zeros(1)
    return positions(known.labels, list(quotas))[known[name]] + 1, np.array([0, *quotas.values()])
