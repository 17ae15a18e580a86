"""The interface of a trade-off."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from core.decisions.request import DecisionRequest
from core.evaluation.scale import Scale
from core.problems.template import Template
from core.runs.prepare import PreparedStudy
from core.runs.what_if import Seeds

if TYPE_CHECKING:
    import altair as alt


@dataclass(frozen=True)
class TradeOff(ABC):
    """One choice that a user can vary, what each of its values achieved in the test, and how to decide with one.

    A curve is a table with a row for each value, which is its index. Its amounts are per decision.
    """

    template: Template

    title: ClassVar[str]

    @property
    @abstractmethod
    def today(self) -> float:
        """The value of the varied choice that the study itself used, such as its budget. Every curve includes it."""

    @abstractmethod
    def curve(self, prepared: PreparedStudy, setting: dict[str, Any], method: Seeds) -> pd.DataFrame:
        """Return what a method achieves on the test part at each value of the choice, with a row for each value."""

    @abstractmethod
    def question(self, population: int | None) -> str:
        """Return the name of the choice that is varied, as a label for its slider."""

    @abstractmethod
    def label(self, value: float) -> str:
        """Format one value of the choice for display, such as "10% more"."""

    @abstractmethod
    def sentence(self, curve: pd.DataFrame, value: float, scale: Scale) -> str:
        """Return a sentence on what the method achieved in the test with this value of the choice."""

    @abstractmethod
    def picture(
        self, curve: pd.DataFrame, value: float, scale: Scale, population: int | None
    ) -> "alt.TopLevelMixin":
        """Draw the curve, and mark a value."""

    @abstractmethod
    def applied(self, request: DecisionRequest, value: float, growth: float) -> DecisionRequest:
        """Return the request changed so that it decides with this value of the choice.

        `growth` is the request's number of items divided by the study's `population`, or 1.
        """

    def is_set(self, request: DecisionRequest) -> bool:
        """Whether the user has already set this choice in the request, such as by typing a budget."""
        return False
