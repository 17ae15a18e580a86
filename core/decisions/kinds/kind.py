"""The interface of a kind of decision."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, TypeAlias

import numpy as np
import pandas as pd

from core.arrays import Arrays, Floats, Ints
from core.data.instances import Unknown
from core.errors import InputError
from core.problems.batch import Decisions, Parameters
from core.problems.problem import Problem
from core.problems.template import Template

if TYPE_CHECKING:
    import altair as alt

    from core.decisions.preparing import PreparedRequest
    from core.decisions.trade_offs.trade_off import TradeOff

Picture: TypeAlias = "alt.TopLevelMixin"  # Altair is slow to import, so a kind imports it only to draw


@dataclass(frozen=True)
class Kind(ABC):
    """What a decision's numbers mean to a reader: the columns, totals, ranks and picture that show them.

    A solver gives one number for each item. The command, the API, the pages and a plan's record all ask the kind how
    to show those numbers. A subclass gives `totals` and `picture`. The other members suit a plain number.
    """

    template: Template

    yes_or_no: ClassVar[bool] = False  # each item is chosen or not, so a list can show the chosen alone
    main_column: ClassVar[str] = (
        "decision"  # the one of `columns` that says all there is to an item's decision
    )
    takes_stock: ClassVar[bool] = False  # decisions start from a count of the stock, so a page asks for one
    note: ClassVar[str] = ""  # how to read its own columns, for below a list

    def with_state(self, prepared: "PreparedRequest") -> "PreparedRequest":
        """Return the request with the state that its decisions start from, such as the stock. Most kinds have none."""
        if prepared.request.stock is not None:
            raise InputError(
                "--stock: nothing carries over from one of this run's decisions to the next. For goods that keep, "
                "make a study with the template 'inventory'.",
                code="not_applicable",
            )
        return prepared

    def state_columns(self, decisions: Floats, known: Parameters) -> Arrays:
        """Return columns on the state that decisions start from, such as the stock, by header. Most kinds have none."""
        return {}

    def amounts(self, decisions: Floats) -> Floats:
        """Return how much each item gets, which is what totals and the groups' shares add up."""
        return decisions

    def columns(self, decisions: Floats) -> Arrays:
        """Return the columns that state the decisions, (items,). The first is `decision`, and holds the `amounts`."""
        amounts = self.amounts(decisions)
        return {"decision": amounts.astype(np.int64) if (amounts == amounts.round()).all() else amounts}

    def applicable(self, numbers: Floats, decisions: Floats) -> Floats | None:
        """Pick for each item the one of its `numbers` that its decision selects, such as the given offer's benefit.

        `numbers` is (items, several). The result is None if this kind of decision selects none.
        """
        return None

    def explained_unknown(self, unknowns: Sequence[Unknown]) -> Unknown:
        """Choose which of the predicted parameters the reasons for a decision explain."""
        return unknowns[0]

    def explained(self, predictions: Floats, decisions: Floats) -> Ints:
        """Choose for each item which of its `predictions` the reasons explain, and return that one's index.

        `predictions` is (items, several).
        """
        return predictions.argmax(axis=1)

    @property
    def minor_columns(self) -> tuple[str, ...]:
        """The names of the less important columns, which a list for people to read puts last."""
        return ()

    def ranks(
        self, problem: Problem, decisions: Floats, prediction: Floats, predicted: Parameters
    ) -> pd.DataFrame | None:
        """Return each item's rank in its instance, or None if items have no order. `prediction` is (items,)."""
        return None

    def period_columns(self, problem: Problem, decisions: Decisions, known: Parameters) -> Arrays | None:
        """Return the columns of a schedule's table of periods, by header, or None if the decisions are no schedule."""
        return None

    def group_columns(self, decisions: Floats) -> Arrays:
        """Return further values for the table of groups, by header.

        Each has a number per item, which the caller averages over each group.
        """
        return {}

    def mix(self, groups: pd.DataFrame) -> pd.DataFrame:
        """Return the share of each group that gets each offer, a column per offer. Other kinds give no columns."""
        return groups[[]]

    @abstractmethod
    def totals(self, table: pd.DataFrame) -> dict[str, str]:
        """Return the figures that sum up a table of decisions, as text by title, such as {"Chosen": "20 of 100"}."""

    def trade_off(self) -> "TradeOff | None":
        """Return the curve that a user can consult before deciding, such as service against cost, or None."""
        return None

    def overlap(self, table: pd.DataFrame) -> str | None:
        """Return a sentence on how far a decision agrees with the best in hindsight, or None if this kind has none.

        `table` is `Hindsight.items`.
        """
        return None

    def over_time(self, traces: Mapping[str, pd.DataFrame]) -> "Mapping[str, Picture]":
        """Return a chart of one item's state over time, such as its stock, for each method. Most kinds return none.

        `traces` has that item's rows of a `stock_trace`, by the method's name.
        """
        return {}

    @abstractmethod
    def picture(self, table: pd.DataFrame, colour: str) -> "Picture | None":
        """Return a chart of one instance's decision in a method's `colour`, or None if there is nothing to draw.

        `table` is `Hindsight.items` or, for a schedule, its table of periods.
        """
