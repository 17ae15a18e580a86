"""Service against cost: what planning for more or less demand does to both."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from core.decisions.request import DecisionRequest
from core.decisions.trade_offs.trade_off import TradeOff
from core.evaluation.formats import percent
from core.evaluation.scale import Scale
from core.runs.prepare import PreparedStudy
from core.runs.replay import Replay
from core.runs.score import PolicyDecider
from core.runs.what_if import Seeds

if TYPE_CHECKING:
    import altair as alt

BUFFERS = (-0.3, -0.2, -0.1, -0.05, 0.0, 0.05, 0.1, 0.2, 0.3, 0.5)


class ServiceCurve(TradeOff):
    """The trade-off between service and cost, as a request's `buffer` plans for more or less demand.

    The curve has the columns objective, at the study's own costs, and service, which `Display.service` names.
    """

    title = "Weigh service against cost"

    @property
    def today(self) -> float:
        return 0.0

    def curve(self, prepared: PreparedStudy, setting: dict[str, Any], method: Seeds) -> pd.DataFrame:
        replays = (
            Replay(prepared, policy, method.scenarios, fold=fold)
            for fold in range(-method.folds, 0)
            for policy in method.policies
        )
        tested = np.concatenate(
            [[self._judged(one, buffer) for buffer in BUFFERS] for one in replays], axis=2
        )
        return pd.DataFrame(tested.mean(axis=2), list(BUFFERS), ["objective", "service"])

    def _judged(self, replay: Replay, buffer: float) -> np.ndarray:
        """(2, instances) Replay the test with this buffer, and return each decision's objective and service level."""
        test, decider = replay.test, PolicyDecider(replay.policy, replay.scenarios, buffer=buffer)
        decisions, outcome = replay.scoring.judge(test, decider)
        service = test.problem.details(decisions, test.truth)[self.template.display.service]
        return np.array([outcome.objective, service])[:, replay.scoring.counted(test)]

    def question(self, population: int | None) -> str:
        return "Plan for less or more demand"

    def label(self, value: float) -> str:
        return f"{abs(value):.0%} {'more' if value > 0 else 'less'}" if value else "As tested"

    def sentence(self, curve: pd.DataFrame, value: float, scale: Scale) -> str:
        def told(title: str, column: str, write: Callable[[float], str]) -> str:
            figures = curve[column]
            before = "" if value == self.today else f" ({write(figures[self.today])} as tested)"
            return f"{title[:1].upper()}{title[1:]}: {write(figures[value])}{before}."

        service = told(self._service, "service", lambda share: percent(share, 0))
        return f"{service} {told(scale.unit, 'objective', scale.amount)}"

    def picture(
        self, curve: pd.DataFrame, value: float, scale: Scale, population: int | None
    ) -> "alt.TopLevelMixin":
        from core.charts.service import cost_against_service

        points = curve.assign(
            objective=curve["objective"] * scale.decisions,
            label=[self.label(buffer) for buffer in curve.index],
            picked=curve.index == value,
        )
        return cost_against_service(points, self._service, scale.unit)

    def applied(self, request: DecisionRequest, value: float, growth: float) -> DecisionRequest:
        return request.model_copy(update={"buffer": value})

    @property
    def _service(self) -> str:
        display = self.template.display
        return display.details[display.service]
