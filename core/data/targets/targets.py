"""The interface of targets: where the true values of one predicted parameter come from."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from core.arrays import Floats, Ints
from core.data.assignment import Assignment
from core.data.instances import Source, Unknown
from core.data.layouts.layout import Layout
from core.errors import InputError, Notice
from core.history.log.log import LogRows
from core.history.request import Quantity
from core.options import Options
from core.problems.binding import Parameter
from core.problems.template import Template
from core.rows.encoding import Encoder, Input
from core.rows.rows import Rows
from core.tables import Table


@dataclass(frozen=True)
class Observations:
    """A study's data on one fold. Whatever is fitted to estimate the targets must see only the `train` rows."""

    layout: Layout
    template: Template
    inputs: Sequence[Input]
    encoder: Encoder
    train: Ints
    source: Source

    @property
    def log(self) -> LogRows:
        """All the rows as entries of their log of treatments."""
        return self.source.log(np.arange(len(self.layout.rows)))

    @property
    def assignment(self) -> Assignment:
        return self.source.assignment


class Targets(Options):
    """Where one predicted parameter's true values come from.

    Its fields are the keys of the table that a study binds to that parameter.
    """

    # False where the values are noisy estimates. Nobody then knows the best decision in hindsight, so regret has
    # no meaning of its own, and only the differences between methods do.
    observed: ClassVar[bool] = True

    @classmethod
    def read(cls, bound: Any) -> Self | None:
        """Parse what a study binds to a parameter as this kind of targets, or return None if it is another kind.

        By default, it is this kind if it is a table with one of this class's keys.
        """
        is_own = isinstance(bound, dict) and bound.keys() & cls.model_fields.keys()
        return cls.model_validate(bound) if is_own else None

    @property
    def width(self) -> int:
        """How many target values each row has."""
        return 1

    @property
    @abstractmethod
    def outcome_columns(self) -> tuple[str, ...]:
        """The columns that the targets are read from. They are known only after the decision, and are never inputs."""

    @property
    def outcome_measure(self) -> tuple[str, bool] | None:
        """The name of the column in whose units the targets are, and whether they have its opposite sign.

        None if there is no single such column.
        """
        return None

    @property
    def design_columns(self) -> tuple[str, ...]:
        """The columns that describe how the data was gathered, such as each row's chance of treatment in a trial.

        New rows will not have them, so they are no inputs by default.
        """
        return ()

    @property
    def by_chance(self) -> bool:
        """Whether any treatment behind these targets was assigned at random.

        It is False for a treatment that people chose. Its benefits are then mixed up with their reasons.
        """
        return True

    def for_history(self) -> dict[str, Any]:
        """Return the table to bind in place of this one when the rows are a history. For most it is the same."""
        return self.model_dump(exclude_unset=True)

    def quantity(self, name: str, template: Template) -> Quantity | None:
        """Return what a history follows over time for the parameter `name`, or None if it cannot follow these."""
        mark, columns = template.parameters()[name], template.bound_columns(name)
        return Quantity(name, columns, mark) if mark.per == "item" and columns and not mark.several else None

    def as_stated(self, quantity: Quantity) -> dict[str, Any] | None:
        """Return this table with what the history stage settled in `quantity`, or None if that is nothing."""
        return None

    def assignment(
        self, layout: Layout, log: LogRows, past: Sequence[Input], template: Template
    ) -> Assignment:
        """Find how the rows of a log came by their treatments. Only the targets of a log can."""
        raise NotImplementedError

    def assigned_group(self, rows: Rows, template: Template) -> str | None:
        """The column that names the groups which were given their treatment as a whole, if there is one."""
        return None

    @abstractmethod
    def values(self, unknown: Unknown, observations: Observations) -> Floats:
        """(rows, width) Compute the true values. Raises InputError for data that cannot give them."""

    @property
    def observed_columns(self) -> tuple[str, ...]:
        """The columns that `observe` reads."""
        return self.outcome_columns

    def observe(self, rows: Rows, name: str, parameter: Parameter) -> Floats:
        """Read from `rows` what happened after a plan decided, (rows, width), with NaN where blank.

        For estimated targets, such as a trial's, this is one column with each person's outcome, signed so
        that more is better. By default it refuses.
        """
        raise InputError(f"A plan cannot be scored on this kind of '{name}'.", code="not_applicable")

    def check_outcomes(self, rows: Rows, studied: Iterable[Table]) -> None:
        """Refuse outcomes for a plan that cannot be right, given the tables that its study learned from."""

    def check_layout(self, unknown: Unknown, layout: Layout) -> None:
        """Refuse a parameter or a layout that these targets cannot serve."""

    def warnings(self, observations: Observations) -> Iterator[Notice]:
        """Check the data and yield warnings. Raises InputError for data that gives values, but misleading ones."""
        return iter(())
