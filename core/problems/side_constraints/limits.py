"""The side constraints of a batch as arrays, and what can be wrong with them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from core.arrays import Bools, Floats, Ints, owners
from core.errors import InputError, Key, Notice, suggestion
from core.options.names import folded, places_among
from core.problems.batch import Parameters
from core.problems.binding import GROWTH

SLACK = 1e-9  # the share by which a total may pass its limit: 0.1 + 0.2 fits into 0.3


def eligibility(parameters: Parameters) -> Floats:
    """Return 1 for each item that may be chosen and 0 for one that is ruled out, (items,)."""
    return parameters["eligible"] if "eligible" in parameters else _filled(parameters.offsets[-1], 1.0)


def _filled(count: int, value: float) -> Floats:
    """Return `count` copies of a number. On a small batch, this is several times faster than `np.full`."""
    values = np.empty(count)
    values.fill(value)
    return values


class Limits(NamedTuple):
    """A batch's bounds per item, and its limits and quotas per group.

    It is a named tuple, so that it can be passed to Numba. The last group holds the items of all unnamed groups.
    """

    lower: Floats  # (items,)
    upper: Floats  # (items,)
    group: Ints  # (items,)
    most: Floats  # (instances, groups + 1) the greatest total of each group
    quota: Floats  # (groups + 1,) each group's least share of the total

    def totals(self, amounts: Floats, offsets: Ints) -> Floats:
        """Sum the amounts of each group, (instances, groups + 1)."""
        cells = owners(offsets) * len(self.quota) + self.group
        totals = np.bincount(cells, amounts, self.most.size)
        return totals.astype(np.float64, copy=False).reshape(self.most.shape)

    def broken(self, amounts: Floats, offsets: Ints) -> Bools:
        """Tell for each instance whether the amounts pass a group's limit or miss its quota."""
        totals = self.totals(amounts, offsets)
        owed = self.quota * totals.sum(axis=1, keepdims=True) - SLACK
        return ((totals > self.most * (1 + SLACK)) | (totals < owed)).any(axis=1)


@dataclass(frozen=True)
class GroupRules:
    """A study's limits and quotas per group. `ceiling` is the most of any item: 1 where items are chosen or not."""

    names: tuple[str, ...]
    most: Floats
    quota: Floats
    ceiling: float

    @classmethod
    def of(
        cls, limits: Mapping[str, float], quotas: Mapping[str, float] | None = None, ceiling: float = 1.0
    ) -> Self:
        quotas = quotas or {}
        names = {folded(name): name for name in (*limits, *quotas)}

        def column(table: Mapping[str, float], default: float) -> Floats:
            given = {folded(name): value for name, value in table.items()}
            return np.array([*(given.get(name, default) for name in names), default], dtype=np.float64)

        return cls(tuple(names.values()), column(limits, np.inf), column(quotas, 0), ceiling)

    def bounds(self, parameters: Parameters) -> tuple[Floats, Floats]:
        """Return the least and the most of each item, each (items,)."""
        items, given = int(parameters.offsets[-1]), parameters.per_item
        lower = given["least"] if "least" in given else np.zeros(items)
        upper = given["most"] if "most" in given else _filled(items, self.ceiling)
        if "eligible" in given:
            lower, upper = lower * given["eligible"], np.where(given["eligible"] > 0, upper, 0.0)
        return lower, upper

    def limits(self, parameters: Parameters) -> Limits:
        group = np.zeros(parameters.offsets[-1], dtype=np.int64)
        if self.names:
            places = places_among([*map(folded, parameters.labels)], [*map(folded, self.names)])
            group = np.array(places)[parameters["groups"]] % len(self.most)  # -1 becomes the last group
        return Limits(*self.bounds(parameters), group, self._most(parameters), self.quota)

    def _most(self, parameters: Parameters) -> Floats:
        """Return each group's limit in each instance, (instances, groups + 1).

        The last column is for all other items. If the batch has `GROWTH`, a list's relative length, the
        limits are multiplied by it. Where they count chosen items, they are then rounded to the nearest, but
        not down to 0. Without it, such counts are rounded down.
        """
        if GROWTH not in parameters:
            most = np.floor(self.most) if self.ceiling == 1 else self.most
            return most[None].repeat(len(parameters), axis=0)
        grown = parameters[GROWTH][:, None] * self.most
        return np.maximum(np.floor(grown + 0.5), grown > 0) if self.ceiling == 1 else grown

    def add_decision(self, model: Any, size: int, domain: Any) -> None:
        """Add the variable `decision` to a Pyomo model, with its bounds and the groups' limits and quotas.

        Their numbers are mutable `Param`s, whose values `coefficients` gives.
        """
        import pyomo.environ as pyo

        items, groups = range(size), range(len(self.names))
        model.lower = pyo.Param(items, mutable=True)
        model.upper = pyo.Param(items, mutable=True)
        model.room = pyo.Param(groups, mutable=True)
        model.member = pyo.Param(groups, items, mutable=True)
        model.decision = pyo.Var(items, domain=domain, bounds=lambda _, i: (model.lower[i], model.upper[i]))
        model.groups = pyo.ConstraintList()
        for g in groups:
            total = sum(model.member[g, i] * model.decision[i] for i in items)
            if np.isfinite(self.most[g]):
                model.groups.add(total <= model.room[g])
            if self.quota[g] > 0:
                model.groups.add(total >= float(self.quota[g]) * sum(model.decision.values()))

    def coefficients(self, scenarios: Parameters) -> dict[str, np.ndarray]:
        limits = self.limits(scenarios.take([0]))
        member = limits.group == np.arange(len(self.names))[:, None]
        room = np.nan_to_num(limits.most[0, :-1], posinf=0.0)  # a group without a limit has no row
        return {"lower": limits.lower, "upper": limits.upper, "member": member, "room": room}

    def check(
        self, parameters: Parameters, instances: Sequence[str], limits: Limits | None = None
    ) -> list[Notice]:
        """Refuse items' least amounts that pass their greatest amounts or a group's limit, and return warnings.

        Those are of a group with no items, or whose limit never binds. `limits` replaces the batch's own
        bounds.
        """
        limits = limits or self.limits(parameters)
        if (clashes := np.flatnonzero(limits.lower > limits.upper)).size:
            instance = owners(parameters.offsets)[clashes[0]]
            raise InputError(
                f"In '{instances[instance]}', no amount of item number "
                f"{clashes[0] - parameters.offsets[instance] + 1} lies between its ",
                Key("least"),
                " and its ",
                Key("most"),
                ". Lower the one or raise the other, and mind any pack size.",
                code="no_optimum",
            )
        if not self.names:
            return []
        needed = limits.totals(limits.lower, parameters.offsets)
        for instance, group in np.argwhere(needed > limits.most * (1 + SLACK))[:1]:
            raise InputError(
                f"In '{instances[instance]}', ",
                Key("least"),
                f" asks for {needed[instance, group]:g} from the group "
                f"'{self.names[group]}', whose limit is {limits.most[instance, group]:g}. "
                "Raise the limit or ask for less.",
                code="no_optimum",
            )
        present = np.bincount(limits.group, minlength=len(self.most)) > 0
        reachable = limits.totals(limits.upper, parameters.offsets)
        notices = []
        for group, name in enumerate(self.names):
            if not present[group]:
                message = f"No item is in the group '{name}'. {suggestion(name, parameters.labels)}"
                notices.append(Notice("unknown_group", message))
            elif np.isfinite(self.most[group]) and (reachable[:, group] <= limits.most[:, group]).all():
                limit, reason = f"limit of the group '{name}'", "no decision can take more than {} from it"
                notices.append(never_binds(limit, limits.most[:, group], reachable[:, group], reason))
        return notices

    def require_groups(self, parameters: Parameters) -> None:
        """Refuse a limit or quota for a group that no item is in, since its name is probably misspelt.

        It is allowed if every item is in some other group that has a limit or quota.
        """
        present = np.bincount(self.limits(parameters).group, minlength=len(self.most)) > 0
        for name in np.array(self.names, dtype=object)[~present[:-1] & present[-1]]:
            raise InputError(
                f"no item is in the group '{name}', so its limit would not hold. "
                f"{suggestion(name, parameters.labels)}",
                code="unknown_name",
                at=("problem", "group_limits"),
            )


def never_binds(name: str, limit: Floats, needed: Floats, reason: str) -> Notice:
    """Make the warning that a limit rules nothing out.

    `limit` and `needed` are (instances,). `reason` has a {} for the most that any instance needs.
    """
    low, high, most = (f"{number:,.10g}" for number in (limit.min(), limit.max(), round(needed.max(), 6)))
    amount = low if low == high else f"{low} to {high}"
    return Notice(
        "limit_never_binds",
        f"The {name} is {amount}, but {reason.format(most)}. "
        "So this limit rules nothing out. Check its value and its unit.",
    )


def refuse_excess(needed: Floats, limit: Floats, name: str, instances: Sequence[str]) -> None:
    """Raise an `InputError` for the first instance in which the required items alone take more than the limit.

    `needed` and `limit` are (instances,), and `name` is the limit's option, such as "capacity".
    """
    for instance in np.flatnonzero(needed > limit * (1 + SLACK))[:1]:
        raise InputError(
            f"In '{instances[instance]}', what ",
            Key("least"),
            f" asks for takes {needed[instance]:g}, but ",
            Key(name),
            f" is {limit[instance]:g}. Raise it or ask for less.",
            code="no_optimum",
        )
