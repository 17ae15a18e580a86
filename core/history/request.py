"""What the history stage is given: dated rows, the quantity to follow, and for a new file the periods to decide."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from core.arrays import Bools, Ints
from core.problems.binding import Parameter
from core.rows.options import History
from core.rows.request import ReadRequest
from core.rows.rows import Rows


@dataclass(frozen=True)
class Treatment:
    """What makes a history a log: the column that says what each person was given, after that row's outcome."""

    column: str
    arms: Callable[[Rows], Ints]  # reads it: see `Log.arms`
    lasts: int | None  # for how many periods its effect is counted, if the study says
    sign: int  # 1 if a higher outcome is better, and else -1
    in_trial: Callable[[Rows], Bools]  # marks the rows whose chance of it is known or can be found
    reasons: tuple[str, ...]  # the columns that it depended on, which are therefore known before it


@dataclass(frozen=True)
class Quantity:
    """The number that a history follows over time for each item, such as its sales."""

    name: str  # of the predicted parameter that it gives
    columns: tuple[str, ...]  # one, or one for each item
    parameter: Parameter  # its bounds, and whether it is a count or a price
    treatment: Treatment | None = None  # if the quantity is the outcome in a log

    @property
    def awaited_columns(self) -> tuple[str, ...]:
        """The columns that are blank on the rows to decide."""
        return (self.treatment.column,) if self.treatment else self.columns


@dataclass(frozen=True)
class PlannedValue:
    """A value that was typed in for a period to decide, such as tomorrow's promotion of one product."""

    column: str
    value: float | str
    period: str
    item: str | None = None  # None for all the items


@dataclass(frozen=True)
class Ahead:
    """Which periods or horizons to decide from a new file: `count` of them, from `start` or after its last value."""

    count: int
    start: datetime | None
    study: Callable[[], "HistoryRequest"]  # reads the study's own file, which a short new one falls back on
    planned: Sequence[PlannedValue] | None = None  # see `DecisionRequest.planned`
    past: int = 0  # at least this many earlier periods get rows too, as far as the file has them


@dataclass(frozen=True, kw_only=True)
class HistoryRequest(ReadRequest):
    """Rows to be read as a history, with the study's options and, for a new file, the periods to decide.

    They have been `reshaped`, so `data.instance` is their one column of dates.
    """

    quantity: Quantity
    items_in_columns: bool  # whether the file has a row per date and a column per item
    ahead: Ahead | None = None  # None for a study's own rows

    @property
    def options(self) -> History:
        """The study's `history` table, before its defaults are filled in."""
        return self.data.history or History()

    @property
    def predicts_prices(self) -> bool:
        return self.quantity.parameter.per_unit
