"""Decisions as tables: with a row per decision variable, and for a schedule with a row per period."""

import numpy as np
import pandas as pd

from core.arrays import Arrays, Floats, Ints, owners
from core.data.dataset import Dataset
from core.data.parts import Part
from core.problems.batch import Decisions, Parameters
from core.problems.offered import names_given, of_offer_given
from core.problems.problem import Problem
from core.problems.template import Template


def decision_table(
    dataset: Dataset, part: Part, problem: Problem, decisions: Decisions, predicted: Parameters
) -> pd.DataFrame:
    layout, data, variables = dataset.layout, dataset.data, problem.variables()
    instance = owners(decisions.offsets)
    by_row = variables is None and layout.item_names is not None
    if by_row and layout.item_names is not None:
        items = layout.item_names[part.rows]
    else:
        items = np.tile(np.array(variables or layout.items, dtype=object), len(part))
    if variables and layout.item_names is not None and _leads_with_items(dataset, variables):
        # The variables that stand for the items take each instance's names for them, such as its periods' starts.
        items.reshape(len(part), -1)[:, : len(layout.items)] = layout.item_names[part.rows].reshape(
            len(part), -1
        )
    nearest = np.round(decisions.values)
    close = np.isclose(decisions.values, nearest, rtol=1e-12, atol=0)  # a solver's 3.000000000000008 is 3
    values, whole = _tidied(np.where(close, nearest, decisions.values)), close.all()
    table: Arrays = {
        "instance": part.names[instance],
        "item": items,
        "decision": values.astype(np.int64) if whole else values,
    }

    if offers := dataset.template.offer_names:
        table |= {"decision": (values > 0).astype(np.int64), "offer": names_given(values, offers)}

    for name in dataset.template.predict if variables is None else ():
        held = predicted[name] if name in predicted.per_item else predicted[name][instance]
        if held.ndim == 1:
            table[f"predicted_{name}"] = held
        else:
            columns = offers or dataset.setup(dataset.template, {}).columns[name]
            table |= {f"predicted_{name}": of_offer_given(held, decisions.values)} if offers else {}
            table |= {f"predicted_{name}_{column}": one for column, one in zip(columns, held.T, strict=True)}

    if variables is None:
        table |= {name: _tidied(own) for name, own in problem.by_period(decisions, predicted).items()}
    else:
        table |= _predictions_by_name(dataset, variables, predicted)

    rows = part.rows if by_row else part.rows[part.offsets[instance]]
    for key in (data.instance, data.item if by_row else ()):
        table |= {f"key_{column}": layout.rows.text(column)[rows] for column in key if len(key) > 1}
    return pd.DataFrame(table)


def decided_items(dataset: Dataset, part: Part, problem: Problem) -> Ints:
    """For each row of `decision_table`, its item among those of the batch, or -1 for a variable that is no item."""
    items, variables = dataset.layout.items, problem.variables()
    if variables is None:
        return np.arange(len(part.rows) * dataset.layout.items_per_row)
    named = items if dataset.template.same_items and set(items) <= set(variables) else ()
    place = pd.Index(named, dtype=object).get_indexer(pd.Index(variables))
    return np.where(place >= 0, len(items) * np.arange(len(part))[:, None] + place, -1).ravel()


def beside(table: pd.DataFrame, *others: pd.DataFrame) -> pd.DataFrame:
    """With the columns of other tables of the same rows. A name that is taken gets "(2)" after it."""
    columns = dict(table.items())
    for name, cells in (column for other in others for column in other.items()):
        while name in columns:
            name = f"{name} (2)"
        columns[name] = cells
    return pd.DataFrame(columns)


def period_table(
    dataset: Dataset, part: Part, problem: Problem, decisions: Decisions, predicted: Parameters
) -> pd.DataFrame | None:
    """instance, period, predicted_<parameter>, then `period_columns`. None unless the template `schedules`."""
    layout, template = dataset.layout, dataset.template
    if not template.schedules:
        return None
    periods = np.tile(layout.items, len(part)) if layout.item_names is None else layout.item_names[part.rows]
    forecasts = {
        f"predicted_{name}": predicted[name] for name in template.predict if name in predicted.per_item
    }
    keys = {"instance": part.names[owners(predicted.offsets)], "period": periods}
    return pd.DataFrame(keys | forecasts | period_columns(problem, decisions, predicted))


def period_columns(problem: Problem, decisions: Decisions, known: Parameters) -> Arrays:
    """Each period's decision, if it has one of its own, and the problem's further columns, such as `stored`."""
    own = {"decision": decisions.values} if problem.variables() is None else {}
    return {name: _tidied(values) for name, values in {**own, **problem.by_period(decisions, known)}.items()}


def _tidied(values: Floats) -> Floats:
    """Without the rounding errors of sums, such as 0.20000000000000007. Other values keep all their digits."""
    short = np.round(values, 6)
    return np.where(np.isclose(values, short, rtol=1e-12, atol=1e-12), short, values) + 0  # -0 + 0 is 0


def _leads_with_items(dataset: Dataset, variables: tuple[str, ...]) -> bool:
    return dataset.template.same_items and variables[: len(dataset.layout.items)] == dataset.layout.items


def _predictions_by_name(dataset: Dataset, variables: tuple[str, ...], predicted: Parameters) -> Arrays:
    """Where the items are some of the decision's variables, as in a user's own model. The others get NaN."""
    items = dataset.layout.items
    if not dataset.template.same_items or not set(items) <= set(variables):
        return {}
    place = pd.Index(items).get_indexer(pd.Index(variables))
    return {
        f"predicted_{name}": np.where(
            place >= 0, predicted[name].reshape(len(predicted), -1)[:, place], np.nan
        ).ravel()
        for name in dataset.template.predict
        if name in predicted.per_item and predicted[name].ndim == 1
    }


def item_table(template: Template, parameters: Parameters, decisions: Decisions) -> pd.DataFrame:
    """The parameters that have one value per item, with text as text. Of one per offer, that of the offer given."""
    labels = np.array(parameters.labels, dtype=object)
    columns = {}
    for name, values in parameters.per_item.items():
        if values.ndim == 1:
            columns[name] = labels[values] if values.dtype.kind == "i" else values
        elif template.offer_names:
            columns[name] = of_offer_given(values, decisions.values)
    return pd.DataFrame(columns, index=pd.RangeIndex(int(parameters.offsets[-1])))
