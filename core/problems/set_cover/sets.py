"""Reads the table of sets."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats
from core.errors import InputError, Notice, listing
from core.problems.batch import Parameters
from core.problems.everyday.limits import Rules
from core.problems.set_cover import SetCover
from core.problems.template import Setup
from core.tables import Table


@dataclass(frozen=True)
class Sets:
    file: str
    names: tuple[str, ...]
    products: tuple[str, ...]
    costs: Floats  # (sets,)
    coverage: Floats  # (products, sets)
    rules: Rules
    constraints: Parameters  # the everyday constraints, as one instance whose items are the sets
    notices: tuple[Notice, ...]


def read_sets(template: SetCover, setup: Setup) -> Sets:
    table = setup.files.table(template.sets, setup.dialect)
    names = _names(table)
    columns = [table.column(product) for product in setup.items]
    coverage = np.array([_amounts(table, column, blank=0.0) for column in columns])
    if template.shortage_cost is None and not coverage.any(axis=1).all():
        uncovered = listing(np.array(setup.items)[~coverage.any(axis=1)])
        raise InputError(
            f"{table.name}: no set covers {uncovered}, so a shortage has no price. "
            "Add a set that does, or give 'shortage_cost'."
        )
    named = ["set", "cost", template.eligible, template.least, template.most, template.groups]
    used = {*columns, *(table.column(name) for name in named if name)}
    unused = [name for name in table.columns if name not in used and table.look(name) == "number"]
    message = f"{table.name}: {listing(unused)} matches no product with a demand, and is left out."
    limits = {name: float(np.floor(most)) for name, most in template.group_limits.items()}
    return Sets(
        file=table.name,
        names=names,
        products=setup.items,
        costs=_amounts(table, "cost"),
        coverage=coverage,
        rules=Rules.of(limits, ceiling=np.inf),
        constraints=_constraints(table, template),
        notices=(Notice("unused_column", message),) if unused else (),
    )


def _names(table: Table) -> tuple[str, ...]:
    names = table.text("set")
    counts = Counter(names)
    _refuse(table, "set", names == "", "the name is blank. Give each set a name")
    repeated = np.array([counts[name] > 1 for name in names])
    _refuse(table, "set", repeated, "another set has the same name. Give each set its own")
    return tuple(names)


def _constraints(table: Table, template: SetCover) -> Parameters:
    given: dict[str, np.ndarray] = {}
    labels: tuple[str, ...] = ()
    if template.eligible:
        given["eligible"] = _amounts(table, template.eligible)
        _refuse(table, template.eligible, ~np.isin(given["eligible"], (0, 1)), "write 1 or 0")
    if template.least:
        given["least"] = np.ceil(_amounts(table, template.least, blank=0.0))
    if template.most:
        given["most"] = np.floor(_amounts(table, template.most, blank=np.inf))
    if template.groups:
        found, given["groups"] = np.unique(table.text(template.groups), return_inverse=True)
        labels = tuple(found)
    return Parameters(np.array([0, len(table)]), given, labels=labels)


def _amounts(table: Table, column: str, blank: float | None = None) -> Floats:
    numbers = table.numbers(column)
    _refuse(table, column, numbers < 0, "the number is negative. Write 0 or more")
    if blank is None:
        _refuse(table, column, np.isnan(numbers), "the cell is blank. Write a number")
        return numbers
    return np.where(np.isnan(numbers), blank, numbers)


def _refuse(table: Table, column: str, faulty: Bools, fault: str) -> None:
    if faulty.any():
        raise InputError(f"{table.name}, row {table.lines[faulty.argmax()]}, column '{column}': {fault}.")
