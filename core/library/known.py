"""Checking the arrays that a Python user gives for known parameters, before they are bound as a study's are.

An array is shared by all instances, unless it has an extra first axis with a row per instance.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from core.arrays import Arrays
from core.data.parameters import KnownParameters, as_values, known_names
from core.data.parts import Part
from core.errors import InputError, Key, listing, suggestion
from core.library.user_input import as_builtin, finite_numbers
from core.problems.batch import Parameters
from core.problems.binding import Parameter, fault_in
from core.problems.template import Template


def _own_axes(mark: Parameter) -> int:
    """Count the axes of one instance's value of a parameter: one if it is per item, and one more if `several`."""
    return (mark.per == "item") + mark.several


def read_known(name: str, mark: Parameter, given: Any) -> tuple[np.ndarray, bool]:
    """Check a known parameter's value. Return it as an array, and whether its first axis is the instances.

    A first axis of instances that has length 1 is dropped, so that all instances share the value.
    """
    if mark.text:
        values = as_values(as_builtin(given), mark)
    else:
        values = finite_numbers(given, f"'{name}'")
        refuse_faults(values, mark, f"'{name}'")
    if values.ndim > _own_axes(mark) + 1 or not values.size:
        raise InputError(Key(name), f" has the shape {values.shape}, but {_expected(mark)}.", code="mismatch")
    if values.ndim > _own_axes(mark) and len(values) == 1:
        return values[0, ...], False
    return values, values.ndim > _own_axes(mark)


def refuse_faults(values: np.ndarray, mark: Parameter, what: str) -> None:
    """Refuse values outside a parameter's bounds. `what` names them in the message."""
    if fault := fault_in(values.ravel(), mark):
        raise InputError(f"{what} has {values.flat[fault[0]]:g}, which {fault[1]}.", code="bad_value")


def known_parameters(
    template: Template, varying: Arrays, given: Mapping[str, Any], count: int, items: int
) -> Parameters:
    """Assemble the known parameters of a batch of `count` instances.

    A value comes from this call's keywords (`given`), else from the problem's per-instance arrays (`varying`), else
    from the template.
    """
    marks, names = template.parameters(), known_names(template)
    for name in given.keys() - set(names):
        if name in template.predict:
            raise InputError(Key(name), " is predicted, so leave it out.", code="conflicting_options")
        if name in marks:
            raise InputError(
                Key(name),
                " can differ in a call only if dflboard.problem has a value for it too.",
                code="missing_option",
            )
        advice = suggestion(name, names) if names else "It has none."
        raise InputError(f"'{name}' is not a known parameter of this problem. {advice}", code="unknown_name")

    def values_of(name: str) -> np.ndarray:
        mark = marks[name]
        if name not in given and not mark.text and template.bound_columns(name):
            raise InputError(
                Key(name),
                f" names columns, and there is no table here. Give {name}=numbers.",
                code="bad_option",
            )
        if name in given or name in varying:
            own, by_instance = read_known(name, mark, given[name] if name in given else varying[name])
        else:
            own, by_instance = as_values(template.bound_to(name), mark), False
        if (alternatives := template.alternatives(name)) and own.shape[-1:] != (len(alternatives),):
            raise InputError(
                Key(name),
                f" needs a column for each of the offers {listing(alternatives)}.",
                code="mismatch",
            )
        return _row_per_instance(name, mark, own, by_instance, count, items)

    rows = np.arange(count)
    return KnownParameters.bind(template, values_of, items).of(
        Part(rows, np.arange(count + 1), rows.astype(object))
    )


def _row_per_instance(
    name: str, mark: Parameter, values: np.ndarray, by_instance: bool, count: int, items: int
) -> np.ndarray:
    """Check an array's shape against the batch, and broadcast it to (instances, ...)."""
    if by_instance and len(values) != count:
        raise InputError(
            Key(name),
            f" is given for {len(values)} instances, but there are {count} here. Its shape is {values.shape}, and "
            f"{_expected(mark)}. Pass a batch's own values as a keyword, as in loss(predicted, true, {name}=...).",
            code="mismatch",
        )
    columns = (values.shape[-1:] or (1,)) if mark.several else ()
    if mark.per == "item" and values.ndim >= _own_axes(mark) and values.shape[-_own_axes(mark)] != items:
        raise InputError(
            Key(name),
            f" is given for {values.shape[-_own_axes(mark)]} items, but the predictions are for {items}.",
            code="mismatch",
        )
    shape = (count, items, *columns) if mark.per == "item" else (count, *columns)
    return np.broadcast_to(values, shape).copy()


def _expected(mark: Parameter) -> str:
    own = ["items"] * (mark.per == "item") + ["columns"] * mark.several
    shared = f"({', '.join(own)})" if own else "one value"
    return f"it must be {shared}, or ({', '.join(['instances', *own])})"
