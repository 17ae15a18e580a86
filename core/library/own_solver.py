"""The user's own solver as a template: a function from one instance's coefficients to its decision."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from core.arrays import Floats, offsets_of, sums
from core.errors import InputError
from core.library.user_input import finite_numbers, user_code
from core.problems.batch import Decisions, Outcome, Parameters
from core.problems.binding import Binding, Parameter
from core.problems.custom import Sense
from core.problems.problem import Problem
from core.problems.template import Setup, Template, predicting

EVIDENCE = 5  # pairs of decisions that go against `sense`, with none for it, before it is refused
CHECKED_PAIRS = 32  # the first pairs of different decisions, after which a solver is trusted
_NEGATIVE = (
    "Some of its coefficients were negative, as predictions and noise can be. Clip them if it needs that."
)


class OwnSolver(Template):
    name = "own"
    title = "Your own solver"
    summary = "A Python function makes each decision."
    has_model: ClassVar[bool] = False

    predict: tuple[str, ...] = predicting("coefficients")
    coefficients: Annotated[Binding, Parameter(predictable=True)]
    solve: Callable[[Floats], Any] = Field(description="One instance's coefficients -> its decision.")
    sense: Sense
    outcome: Callable[[Floats, Floats], Any] | None = Field(
        None,
        description="A decision and the true coefficients -> the objective after any correction and penalty, or "
        "that and whether there was a correction. By default, their dot product.",
    )

    def build(self, setup: Setup) -> Problem:
        return OwnProblem(self, self.sense == "maximise")

    @property
    def linear(self) -> bool:
        return self.outcome is None

    @property
    def corrects(self) -> bool:
        return not self.linear


@dataclass(eq=False)
class OwnProblem(Problem):
    """Solves and scores by calling the user's functions. They get copies, so they may change their arguments."""

    own: OwnSolver
    maximise: bool
    length: int | None = None  # of every decision, once one has shown that it is not a number per item
    for_sense: int = 0
    against_sense: int = 0

    def solve(self, parameters: Parameters) -> Decisions:
        rows = _rows(parameters)
        decisions = [self._decide(row) for row in rows]
        sizes = np.array([len(decision) for decision in decisions])
        self._check_lengths(sizes, parameters.sizes)
        if self.own.linear and self.for_sense + self.against_sense < CHECKED_PAIRS:
            self._check_sense(rows, decisions)
        return Decisions.optimal(np.concatenate(decisions), offsets_of(sizes))

    def outcome(self, decisions: Decisions, truth: Parameters) -> Outcome:
        if self.own.outcome is None:
            return Outcome.uncorrected(sums(decisions.values * truth["coefficients"], truth.offsets))
        results = np.zeros((len(truth), 2))
        each = zip(np.split(decisions.values, decisions.offsets[1:-1]), _rows(truth), strict=True)
        for result, (decision, true) in zip(results, each, strict=True):
            with user_code("Your outcome function"):
                returned = self.own.outcome(decision.copy(), true.copy())
            objective, *corrected = returned if isinstance(returned, tuple) and returned else (returned,)
            objective = finite_numbers(objective, "What your outcome function returns")
            if objective.size != 1 or [np.asarray(flag).dtype for flag in corrected] not in ([], [bool]):
                raise InputError(
                    "Your outcome function must return one number, the objective, or a pair of that and whether "
                    "the decision needed correction (True or False).",
                    code="own_code",
                )
            result[:] = objective.item(), any(corrected)
        return Outcome(results[:, 0], results[:, 1] > 0)

    def variables(self) -> tuple[str, ...] | None:
        return None if self.length is None else tuple(str(number + 1) for number in range(self.length))

    def _decide(self, coefficients: Floats) -> Floats:
        with user_code("Your solver", _NEGATIVE if coefficients.min() < 0 else ""):
            decision = self.own.solve(coefficients.copy())
        if _has_objective(decision):
            if not self.own.linear:  # the number could be a part of the decision that `outcome` needs
                raise InputError(
                    "Your solver returned a pair of an array and a number. With an 'outcome' function, return "
                    "only the decision, as one array.",
                    code="own_code",
                )
            decision = decision[0]
        return finite_numbers(decision, "The decision that your solver returns").ravel()

    def _check_lengths(self, returned: np.ndarray, items: np.ndarray) -> None:
        if not self.own.linear and self.length is None and returned[0] not in (0, items[0]):
            self.length = int(returned[0])
        if (wrong := returned != (self.length or items)).any():
            rule = (
                "Return a number for each, such as 1 or 0, or give an 'outcome' function that scores the decision."
                if self.own.linear
                else "Every decision must have the same length, or else a number for each coefficient."
            )
            raise InputError(
                f"Your solver returned a decision of length {returned[wrong][0]} for {items[wrong][0]} "
                f"coefficients. {rule}",
                code="own_code",
            )

    def _check_sense(self, rows: list[Floats], decisions: list[Floats]) -> None:
        """Refuse a solver that optimises against the stated `sense`, which would make every regret 0.

        For two instances, a maximiser has (c - c')·(z - z') ≥ 0. A heuristic breaks that rule now and then, and a
        list of positions in about every other pair.
        """
        for c, other_c, z, other_z in zip(rows, rows[1:], decisions, decisions[1:], strict=False):
            if len(c) == len(other_c) and not np.allclose(z, other_z):
                agreement = (c - other_c) @ (z - other_z) * (1 if self.maximise else -1)
                self.for_sense += bool(agreement > 0)
                self.against_sense += bool(agreement < 0)
        if self.against_sense >= EVIDENCE and not self.for_sense:
            seen = "minimise" if self.maximise else "maximise"
            raise InputError(
                f"'sense' is \"{self.own.sense}\", but your solver's decisions {seen} the sum of coefficient times "
                f'decision. Set sense="{seen}".',
                code="own_code",
            )
        pairs = self.for_sense + self.against_sense
        if pairs >= CHECKED_PAIRS and 5 * self.against_sense >= pairs:
            warnings.warn(
                f"In {self.against_sense} of {pairs} pairs of instances, swapping your solver's two decisions would "
                "improve the sum of coefficient times decision, so the regret may mean nothing. Return how much of "
                "each item is taken, and not an order or positions, or give an 'outcome' function.",
                stacklevel=2,
            )


def _has_objective(returned: Any) -> bool:
    """Tell whether a solver returned (decision, objective), as PyEPO's solvers do."""
    if not isinstance(returned, tuple) or len(returned) != 2:
        return False
    first, second = (isinstance(one, list | tuple) or getattr(one, "ndim", 0) > 0 for one in returned)
    return first and not second


def _rows(parameters: Parameters) -> list[Floats]:
    return np.split(parameters["coefficients"], parameters.offsets[1:-1])
