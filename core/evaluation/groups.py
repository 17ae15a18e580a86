"""Who is served: each group's share of the decisions beside its share of everyone."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.problems.batch import Parameters
from core.problems.binding import PerGroup
from core.problems.template import Template
from core.rows.keys import positions

_OFFER = "offer_"


def groups_parameter(template: Template) -> str | None:
    """The parameter that names each item's group, if the study binds it."""
    return next((name for name in template.group_parameters() if getattr(template, name) is not None), None)


def group_rules(template: Template, quota: bool) -> dict[str, Mapping[str, float]]:
    """The tables of least shares that the study sets, or else those of limits, by their key."""
    keys = (key for key, mark in template.marked(PerGroup).items() if mark.quota == quota)
    return {key: table for key in keys if (table := getattr(template, key))}


def without_quotas(template: Template) -> dict[str, Any]:
    """The changes that lift a template's quotas. Empty where it has none."""
    return {key: {} for key in group_rules(template, quota=True)}


def group_shares(template: Template, known: Parameters, decisions: Floats) -> pd.DataFrame | None:
    """The columns group, population, served and quota, the largest group first. None where items have no group.

    `decisions` is (items,), or (seeds, items) to be averaged. With offers, a column offer_<name> for each holds the
    share of the group's members who get it.
    """
    if (name := groups_parameter(template)) is None or name not in known:
        return None
    size, decisions, offers = len(known.labels), np.atleast_2d(decisions), template.offer_names

    def by_group(amounts: np.ndarray) -> np.ndarray:
        return np.bincount(known[name], amounts.mean(axis=0), size)

    members, served = (
        np.bincount(known[name], minlength=size),
        by_group(decisions > 0 if offers else decisions),
    )
    mix = {
        _OFFER + offer: by_group(decisions == number) / np.maximum(members, 1)
        for number, offer in enumerate(offers, 1)
    }
    quota = np.full(size + 1, np.nan)
    for quotas in group_rules(template, quota=True).values():
        quota[positions(list(quotas), known.labels)] = list(quotas.values())
    shares = pd.DataFrame(
        {
            "group": known.labels,
            "population": members / members.sum(),
            "served": served / (served.sum() or 1),
            "quota": quota[:-1],
            **mix,
        }
    )
    return shares[members > 0].sort_values("population", ascending=False, kind="stable", ignore_index=True)


def offer_mix(shares: pd.DataFrame) -> pd.DataFrame:
    """The offers' columns of `group_shares`, each under its offer's name. There are none without offers."""
    return shares.filter(regex=f"^{_OFFER}").rename(columns=lambda name: name.removeprefix(_OFFER))
