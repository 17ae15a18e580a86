"""A pilot: some of a list's places go by lot to people who are not on it, so that anyone's benefit shows."""

from dataclasses import replace

import numpy as np

from core.arrays import Ints
from core.data.assignment import RAREST
from core.errors import InputError, Notice
from core.evaluation.data_summary import DataSummary
from core.evaluation.groups import group_rules
from core.plans.identity import hashed
from core.plans.lots import LARGEST_HOLDOUT, with_holdout
from core.plans.record import Record
from core.problems.batch import Parameters
from core.problems.side_constraints.limits import SLACK, GroupRules, Limits
from core.problems.template import Template, predicted_alternatives

SMALLEST_PILOT = RAREST  # with less, the others' chance would be too small to judge on


def check_pilot(share: float, holdout: float | None, template: Template, summary: DataSummary) -> None:
    """Refuse a pilot that the plan cannot have, or whose share is out of range."""
    if not can_pilot(template, summary):
        raise InputError(
            "A pilot is for a plan that was learned from a log, with one kind of treatment.",
            code="not_applicable",
        )
    if holdout:
        raise InputError(
            "A pilot already holds some of the list out. Give a pilot or a holdout, not both.",
            code="conflicting_options",
        )
    if not SMALLEST_PILOT <= share <= LARGEST_HOLDOUT:
        raise InputError(
            f"The pilot is {share:g}. Give a share from {SMALLEST_PILOT} to {LARGEST_HOLDOUT}, such as 0.5 for half.",
            code="bad_option",
        )


def can_pilot(template: Template, summary: DataSummary) -> bool:
    return summary.log is not None and len(predicted_alternatives(template)) <= 1


def pilot_length(share: float, summary: DataSummary) -> Notice:
    assert summary.log
    return Notice(
        "pilot",
        f"{summary.log.pilot_outlook(share, summary.period)} "
        "They count from the first such list. Then retrain the plan on the log.",
    )


def with_pilot(record: Record, template: Template, share: float, seed: str) -> Record:
    """Return the record with a `share` of its list held out, and those places given by lot to others.

    A place goes to someone of the same group, if the group has a quota or a limit.
    """
    record, known = with_holdout(record, template, share, seed), record.forecast
    quotas, most = (
        {group: one for table in group_rules(template, quota).values() for group, one in table.items()}
        for quota in (True, False)
    )
    limits = GroupRules.of(most, quotas).limits(known)
    lots = hashed(f"{seed} pilot {key}".encode() for key in record.keys)
    others = np.flatnonzero((limits.upper > 0) & (record.decision == 0))
    others = others[np.argsort(lots[others])]
    groups, count = limits.group[others], len(limits.quota)
    freed, sizes = (
        np.bincount(limits.group[record.held_out], minlength=count),
        np.bincount(groups, minlength=count),
    )
    place = np.argsort(np.argsort(groups, kind="stable")) - (sizes.cumsum() - sizes)[groups]
    drawn = _within_limits(
        others[place < freed[groups]], (record.decision != 0) & ~record.held_out, known, limits
    )

    by_lot, chances = np.zeros(len(lots), bool), np.zeros(len(lots))
    by_lot[drawn] = True
    chances[others] = (np.bincount(limits.group[drawn], minlength=count) / np.maximum(sizes, 1))[groups]
    return replace(record, by_lot=by_lot, lot_chances=chances)


def _within_limits(drawn: Ints, kept: np.ndarray, known: Parameters, limits: Limits) -> Ints:
    """Return the first of those `drawn`, as many as the budget and the quotas allow beside those `kept` on the list."""
    if "budget" in known:
        costs = known["costs"].ravel()
        drawn = drawn[costs @ kept + costs[drawn].cumsum() <= known["budget"][0] * (1 + SLACK)]
    amounts = 1.0 * kept
    amounts[drawn] = 1.0
    while limits.broken(amounts, known.offsets)[0] and len(drawn):
        totals = limits.totals(amounts, known.offsets)[0]
        surplus = (totals - limits.quota * totals.sum())[limits.group[drawn]]
        last = np.flatnonzero(surplus == surplus.max())[-1]
        amounts[drawn[last]], drawn = 0.0, np.delete(drawn, last)
    return drawn
