"""Laying a batch of decisions out as tables: a row per decision variable, and for a schedule a row per period."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.arrays import Arrays, Floats, Ints, Texts, owners
from core.data.dataset import Dataset
from core.data.parts import Part
from core.decisions import headers
from core.decisions.kinds.kind import Kind
from core.problems.batch import Decisions, Parameters
from core.problems.problem import Problem


@dataclass(frozen=True)
class Columns:
    """Builds the tables that show some decisions and the predictions that led to them.

    Most problems have one decision variable for each item. Others name their own `Problem.variables`, such as shifts.
    """

    kind: Kind
    dataset: Dataset
    part: Part
    problem: Problem
    decisions: Decisions
    forecast: Parameters

    def table(self) -> pd.DataFrame:
        """Return a row per decision variable: instance, item, `Kind.columns`, predictions and any key_<column>."""
        further = self.problem.by_period(self.decisions, self.forecast) if self._variables is None else {}
        return pd.DataFrame(
            {"instance": self.part.names[self._instances], "item": self._names()}
            | self.kind.columns(tidied(self.decisions.values))
            | self.kind.state_columns(self.decisions.values, self.forecast)
            | self.predictions
            | {name: tidied(values) for name, values in further.items()}
            | self._keys()
        )

    def periods(self) -> pd.DataFrame | None:
        """Return a schedule's table with a row per period, or None if the decisions are no schedule.

        Its columns are instance, period, the predictions, and those of `Kind.period_columns`.
        """
        if (own := self.kind.period_columns(self.problem, self.decisions, self.forecast)) is None:
            return None
        layout, part, forecast = self.dataset.layout, self.part, self.forecast
        names = (
            np.tile(layout.items, len(part)) if layout.item_names is None else layout.item_names[part.rows]
        )
        unknowns = [name for name in self.dataset.template.predict if name in forecast.per_item]
        return pd.DataFrame(
            {"instance": part.names[owners(forecast.offsets)], "period": names}
            | {headers.predicted(name): forecast[name] for name in unknowns}
            | {name: tidied(values) for name, values in own.items()}
        )

    def parameters(self, parameters: Parameters) -> pd.DataFrame:
        """Return the per-item `parameters` as columns, row by row with `table`, and with categories as their names.

        There are no columns if the problem names its own decision variables, such as shifts.
        """
        labels, columns = np.array(parameters.labels, dtype=object), {}
        stated = self.dataset.template.parameters()
        for name, values in parameters.per_item.items() if self._variables is None else ():
            if name not in stated:  # such as what a replay needs to follow an item
                continue
            if values.ndim == 1:
                columns[name] = labels[values] if values.dtype.kind == "i" else values
            elif (applicable := self.kind.applicable(values, self.decisions.values)) is not None:
                columns[name] = applicable
        return pd.DataFrame(columns, index=pd.RangeIndex(len(self.decisions.values)))

    @cached_property
    def predictions(self) -> Arrays:
        """The columns of predictions in `table`, the main one first."""
        if self._variables is not None:
            return self._predictions_of_named_items()
        template, forecast, columns = self.dataset.template, self.forecast, {}
        for name in template.predict:
            values = forecast[name] if name in forecast.per_item else forecast[name][self._instances]
            if values.ndim == 1:
                columns[headers.predicted(name)] = values
                continue
            if (applicable := self.kind.applicable(values, self.decisions.values)) is not None:
                columns[headers.predicted(name)] = applicable
            entries = template.alternatives(name) or template.bound_columns(name)
            for entry, own in zip(entries, values.T, strict=True):
                columns[headers.predicted(f"{name}_{entry}")] = own
        return columns

    @cached_property
    def items(self) -> Ints:
        """For each row of `table`, the index of its item among all the items, or -1 if it stands for no item."""
        layout = self.dataset.layout
        if self._variables is None:
            return np.arange(len(self.part.rows) * layout.items_per_row)
        named = layout.items if self._items_are_variables else ()
        place = pd.Index(named, dtype=object).get_indexer(pd.Index(self._variables))
        return np.where(
            place >= 0, len(layout.items) * np.arange(len(self.part))[:, None] + place, -1
        ).ravel()

    @cached_property
    def _variables(self) -> tuple[str, ...] | None:
        return self.problem.variables()

    @cached_property
    def _instances(self) -> Ints:
        return owners(self.decisions.offsets)

    @property
    def _items_are_variables(self) -> bool:
        """Whether the items are some of the problem's own variables, as in a user's own model."""
        return self.dataset.template.same_items and set(self.dataset.layout.items) <= set(
            self._variables or ()
        )

    def _predictions_of_named_items(self) -> Arrays:
        """Return the columns of predictions for a problem that names its own decision variables.

        A variable that is an item gets its prediction, and the others NaN. If the items are no variables, there are
        none.
        """
        forecast, unknowns = self.forecast, self.dataset.template.predict if self._items_are_variables else ()
        return {
            headers.predicted(name): np.where(self.items >= 0, forecast[name][self.items], np.nan)
            for name in unknowns
            if name in forecast.per_item and forecast[name].ndim == 1
        }

    def _names(self) -> Texts:
        layout, part, variables = self.dataset.layout, self.part, self._variables
        if variables is None and layout.item_names is not None:
            return layout.item_names[part.rows]
        names = np.tile(np.array(variables or layout.items, dtype=object), (len(part), 1))
        count, same_items = len(layout.items), self.dataset.template.same_items
        if variables and layout.item_names is not None and same_items and variables[:count] == layout.items:
            # The variables that stand for the items take each instance's names for them, such as its periods' starts.
            names[:, :count] = layout.item_names[part.rows].reshape(len(part), -1)
        return names.ravel()

    def _keys(self) -> Arrays:
        """Return key_<column> for each of the file's columns that, with others, identifies an instance or an item.

        The table's `instance` and `item` join such columns into one name. A key of one column adds nothing.
        """
        layout, data, part = self.dataset.layout, self.dataset.data, self.part
        if self._variables is None and layout.item_names is not None:
            rows, keys = part.rows, [data.instance, data.item]
        else:
            rows, keys = part.rows[part.offsets[self._instances]], [data.instance]
        return {
            f"key_{column}": layout.rows.text(column)[rows] for key in keys if len(key) > 1 for column in key
        }


def beside(table: pd.DataFrame, *others: pd.DataFrame) -> pd.DataFrame:
    """Join tables of the same rows side by side. A header that is taken gets "(2)" after it."""
    columns = dict(table.items())
    for name, cells in (column for other in others for column in other.items()):
        while name in columns:
            name = f"{name} (2)"
        columns[name] = cells
    return pd.DataFrame(columns)


def tidied(values: Floats) -> Floats:
    """Remove rounding errors, as in 0.20000000000000007. Other values keep all their digits."""
    short = np.round(values, 6)
    return np.where(np.isclose(values, short, rtol=1e-12, atol=1e-12), short, values) + 0  # -0 + 0 is 0
