"""Reads the table of sets."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats
from core.errors import InputError, Key, Location, Notice, listing
from core.problems.batch import Parameters
from core.problems.files import Table
from core.problems.side_constraints.limits import GroupRules


@dataclass(frozen=True)
class Sets:
    file: str
    names: tuple[str, ...]
    products: tuple[str, ...]
    costs: Floats  # (sets,)
    coverage: Floats  # (products, sets)
    rules: GroupRules
    constraints: Parameters  # the side constraints, as one instance whose items are the sets
    notices: tuple[Notice, ...]


def read_sets(
    table: Table,
    products: tuple[str, ...],
    named: Mapping[str, str],
    group_limits: Mapping[str, float],
    priced: bool,
) -> Sets:
    """Read the table of sets: what each covers and costs, and its limits.

    `named` maps the options `eligible`, `least`, `most` and `groups` to their columns. `priced` says that the
    study gives `shortage_cost`. Without that, a product that no set covers is refused.
    """
    names = _names(table)
    columns = [table.column(product) for product in products]
    coverage = np.array([_amounts(table, column, blank=0.0) for column in columns])
    if not priced and not coverage.any(axis=1).all():
        uncovered = listing(np.array(products)[~coverage.any(axis=1)])
        raise InputError(
            Location(table.name),
            f": no set covers {uncovered}, so a shortage has no price. Add a set that does, or give ",
            Key("shortage_cost"),
            ".",
            code="missing_option",
        )
    used = {*columns, *(table.column(name) for name in ("set", "cost", *named.values()))}
    unused = [name for name in table.columns if name not in used and table.look(name) == "number"]
    message = f": {listing(unused)} matches no product with a demand, and is left out."
    limits = {name: float(np.floor(most)) for name, most in group_limits.items()}
    return Sets(
        file=table.name,
        names=names,
        products=products,
        costs=_amounts(table, "cost"),
        coverage=coverage,
        rules=GroupRules.of(limits, ceiling=np.inf),
        constraints=_constraints(table, named),
        notices=(Notice("unused_column", Location(table.name), message),) if unused else (),
    )


def _names(table: Table) -> tuple[str, ...]:
    names = table.text("set")
    counts = Counter(names)
    _refuse(table, "set", names == "", "the name is blank. Give each set a name")
    repeated = np.array([counts[name] > 1 for name in names])
    _refuse(table, "set", repeated, "another set has the same name. Give each set its own")
    return tuple(names)


def _constraints(table: Table, named: Mapping[str, str]) -> Parameters:
    given: dict[str, np.ndarray] = {}
    labels: tuple[str, ...] = ()
    if "eligible" in named:
        given["eligible"] = _amounts(table, named["eligible"])
        _refuse(table, named["eligible"], ~np.isin(given["eligible"], (0, 1)), "write 1 or 0")
    if "least" in named:
        given["least"] = np.ceil(_amounts(table, named["least"], blank=0.0))
    if "most" in named:
        given["most"] = np.floor(_amounts(table, named["most"], blank=np.inf))
    if "groups" in named:
        found, given["groups"] = np.unique(table.text(named["groups"]), return_inverse=True)
        labels = tuple(found)
    return Parameters(np.array([0, len(table.lines)]), given, labels=labels)


def _amounts(table: Table, column: str, blank: float | None = None) -> Floats:
    numbers = table.numbers(column)
    _refuse(table, column, numbers < 0, "the number is negative. Write 0 or more")
    if blank is None:
        _refuse(table, column, np.isnan(numbers), "the cell is blank. Write a number")
        return numbers
    return np.where(np.isnan(numbers), blank, numbers)


def _refuse(table: Table, column: str, faulty: Bools, fault: str) -> None:
    if faulty.any():
        raise InputError(
            Location(table.name, table.lines[faulty.argmax()], column), f": {fault}.", code="bad_value"
        )
