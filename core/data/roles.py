"""Which column plays which part in a study: key, target, known parameter or input."""

from collections.abc import Iterator, Sequence

import numpy as np

from core.data.targets.registry import read_targets, targets_of
from core.errors import InputError, Key, Location, listing
from core.history.request import Quantity
from core.problems.template import Template
from core.rows.identifying_inputs import identifies
from core.rows.keys import key_codes
from core.rows.options import Data, Split
from core.rows.rows import Rows
from core.tables import Table


def target_columns(template: Template) -> tuple[str, ...]:
    """The columns that the predicted parameters are bound to."""
    return tuple(column for name in template.predict for column in template.bound_columns(name))


def followed_quantity(template: Template) -> Quantity:
    """Return the `Quantity` of a history, such as sales: the template's predicted parameter and its columns.

    Refuses a template that does not predict exactly one number per item.
    """
    name = template.predict[0]
    quantity = read_targets(template, name).quantity(name, template) if len(template.predict) == 1 else None
    if quantity is None:
        raise InputError(
            "A history needs one predicted parameter, with one number for each item and date.",
            code="not_applicable",
        )
    return quantity


def for_history(template: Template) -> Template:
    """Return the template for rows that are a history, with each table of targets in its form for one."""
    template = template.for_history()
    tables = [name for name in template.predict if isinstance(template.bound_to(name), dict)]
    return template.model_copy(update={name: read_targets(template, name).for_history() for name in tables})


def logs_treatments(template: Template) -> bool:
    """Tell whether a template, as `for_history` returns it, learns from a log of people and their treatments."""
    bound = (template.bound_to(name) for name in template.predict)
    return any(isinstance(one, dict) and "lasts" in one for one in bound)


def outcome_columns(template: Template) -> Iterator[str]:
    """The columns that are known only after the decision."""
    for name, mark in template.parameters().items():
        if name in template.predict:
            yield from read_targets(template, name).outcome_columns
        elif mark.hindsight:
            yield from template.bound_columns(name)


def require_targets(template: Template) -> None:
    """Refuse a predicted parameter that is bound to nothing."""
    for name in template.predict:
        if getattr(template, name) is None:
            raise InputError(
                "it is predicted, so name the column or columns of its true values.",
                code="missing_option",
                at=("problem", name),
            )


def bind_targets(template: Template, data: Data, split: Split, features: Table, targets: Table) -> Template:
    """Return the template with a predicted parameter that names no column bound to the targets file's unused ones."""
    unbound = [name for name in template.predict if getattr(template, name) is None]
    if len(unbound) > 1:
        require_targets(template)
    if not unbound:
        return template
    others = [column for name in template.parameters() for column in template.bound_columns(name)]
    taken = {
        targets.find(name)
        for name in (*data.instance, *data.item, split.column, split.group, *others)
        if name
    }
    spare = [column for column in targets.columns if column not in taken and targets.look(column) != "empty"]
    if not spare:
        raise InputError(
            Location(targets.name),
            f" has no column left for '{unbound[0]}', besides the keys.",
            code="missing_column",
        )
    for column in filter(features.find, spare):
        if np.array_equal(np.sort(features.text(column)), np.sort(targets.text(column))):
            raise InputError(
                f"'{column}' is the same in {features.name} and {targets.name}, so it looks like a key. Name it as ",
                Key("instance"),
                " or ",
                Key("item", table="data"),
                ", or list the columns of ",
                Key(unbound[0], table="problem"),
                ".",
                code="suspect_value",
            )
    return template.model_copy(update={unbound[0]: spare[0] if len(spare) == 1 else tuple(spare)})


def check_columns(rows: Rows, data: Data, split: Split, template: Template) -> None:
    """Refuse a named column that does not exist, has two roles, or is used before it is known."""
    for purpose, names in (
        (Key("instance"), data.instance),
        (Key("item"), data.item),
        (Key("exclude"), data.exclude),
        (Key("column", table="split"), [split.column] if split.column else []),
        (Key("group", table="split"), [split.group] if split.group else []),
        ("the problem", list(outcome_columns(template))),
    ):
        for name in names:
            rows.column(name, purpose)
    predicted = [column for targets in targets_of(template).values() for column in targets.outcome_columns]
    roles = [rows.column(name) for name in (*data.instance, *data.item, *predicted)]
    if len(set(roles)) < len(roles):
        twice = next(column for column in roles if roles.count(column) > 1)
        raise InputError(
            f"The column '{twice}' is named twice among the keys and the predicted parameters.",
            code="bad_option",
        )
    outcomes = set(map(rows.find, outcome_columns(template)))
    for name, mark in template.parameters().items():
        if name in template.predict or mark.hindsight or mark.text:
            continue
        if late := outcomes.intersection(map(rows.find, template.bound_columns(name))):
            raise InputError(
                f"{listing(sorted(map(str, late)))} is known only after the decision, so it "
                "cannot give a number that is known before.",
                code="leak",
                at=("problem", name),
            )


def choose_inputs(rows: Rows, data: Data, split: Split, template: Template, features: Table) -> Sequence[str]:
    """Return the input columns: those that the study names, or else all of the `features` with no other role.

    That default leaves out empty columns and identifiers. A named input that is an outcome is refused.
    """
    outcomes = set(map(rows.find, outcome_columns(template)))
    if data.inputs is not None:
        inputs = list(dict.fromkeys(rows.find(name) or name for name in data.inputs))
        if late := [column for column in inputs if column in outcomes]:
            raise InputError(
                f"{listing(late)} is known only after the decision, so it cannot be an input.",
                code="leak",
                at=("data", "inputs"),
            )
    else:
        design = [column for targets in targets_of(template).values() for column in targets.design_columns]
        left_out = {
            rows.find(name)
            for name in (*data.instance, *data.item, split.column, split.group, *data.exclude, *design)
            if name
        }
        people = int(key_codes([rows], data.item, fold=True).max()) + 1 if logs_treatments(template) else None
        inputs = [
            column
            for column, view in rows.views.items()
            if view.table is features
            and column not in left_out | outcomes
            and features.look(column) != "empty"
            and not identifies(features, column, people)
        ]
    return inputs
