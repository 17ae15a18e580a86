"""Targets that stand in the data, in one column or in several."""

from collections.abc import Iterator
from typing import Any, Self

from core.arrays import Floats, side_by_side
from core.data.instances import Unknown
from core.data.parameters import read_column
from core.data.targets.targets import Observations, Targets
from core.errors import Notice
from core.problems.binding import Parameter
from core.rows.bounds import check_bounds
from core.rows.extreme_values import refuse_extreme
from core.rows.rows import Rows


class TargetColumns(Targets):
    columns: tuple[str, ...]

    @classmethod
    def read(cls, bound: Any) -> Self | None:
        entries = bound if isinstance(bound, tuple) else (bound,)
        return cls(columns=entries) if isinstance(entries[0], str) else None

    @property
    def width(self) -> int:
        return len(self.columns)

    @property
    def outcome_columns(self) -> tuple[str, ...]:
        return self.columns

    @property
    def outcome_measure(self) -> tuple[str, bool] | None:
        return (self.columns[0], False) if self.width == 1 else None

    def values(self, unknown: Unknown, observations: Observations) -> Floats:
        layout, name, mark = observations.layout, unknown.name, unknown.parameter
        return side_by_side(
            [read_column(layout, column, name, mark, "the value to predict") for column in self.columns]
        )

    def warnings(self, observations: Observations) -> Iterator[Notice]:
        rows = observations.layout.rows
        for column in self.columns:
            if column not in rows.made:  # the history stage checks the columns that it makes
                refuse_extreme(rows, column)
        return iter(())

    def observe(self, rows: Rows, name: str, parameter: Parameter) -> Floats:
        values = side_by_side([rows.numbers(column) for column in self.columns])
        for column, own in zip(self.columns, values.T, strict=True):
            check_bounds(rows, column, own, name, parameter, predicted=True)
        return values
