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
        """The value at which the study tested the run. Every curve has it."""

    @abstractmethod
    def curve(self, prepared: PreparedStudy, setting: dict[str, Any], method: Seeds) -> pd.DataFrame:
        """Replay a method on the test part at each value."""

    @abstractmethod
    def question(self, population: int | None) -> str:
        """Return the name of what is varied."""

    @abstractmethod
    def label(self, value: float) -> str:
        """Write one of the values."""

    @abstractmethod
    def sentence(self, curve: pd.DataFrame, value: float, scale: Scale) -> str:
        """Say what a value achieved."""

    @abstractmethod
    def picture(
        self, curve: pd.DataFrame, value: float, scale: Scale, population: int | None
    ) -> "alt.TopLevelMixin":
        """Draw the curve, and mark a value."""

    @abstractmethod
    def applied(self, request: DecisionRequest, value: float, growth: float) -> DecisionRequest:
        """Return a request that decides with a value. `growth` is its items over the study's `population`, or 1."""

    def is_set(self, request: DecisionRequest) -> bool:
        """Whether a request has a value of its own already."""
        return False
