"""Branch and bound on the one choice of items that all scenarios share, with the bounds of `scenario_bounds`."""

import math
import time
from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.problems.knapsack.kernel import workspace_for
from core.problems.knapsack.scenario_bounds import Scenarios, achieved, tighten
from core.problems.side_constraints.limits import SLACK
from core.problems.solvers.optimality import relative_gap

ROOT_ROUNDS = 3
STEPS = 30  # per round at the root, and per node
MOST_FLIPPED = 10  # how many items the local search may flip


class Node(NamedTuple):
    bound: float
    lower: Floats
    upper: Floats
    multipliers: Floats


class TooHardError(Exception):
    """Raised when one scenario's knapsack cannot be solved exactly within the work limit."""


class ScenarioSearch:
    """The search for the choice of items with the best mean outcome. `choice` is the best one found so far."""

    def __init__(self, scenarios: Scenarios, upper: Floats, starts: Floats) -> None:
        self._scenarios = scenarios
        self._upper = upper
        self._workspace = workspace_for(len(upper))
        self._tried: set[bytes] = set()
        self._value = 0.0
        self._starts = starts
        self.choice: Floats = np.zeros(len(upper))

    def run(self, time_limit: float) -> float:
        """Run the branch and bound until it is done or `time_limit` seconds have passed. The result is in `choice`.

        Returns the relative gap, which is 0 if it is proven optimal. The clock starts only after the first
        bound.
        """
        for start in self._starts:
            self._try(start)
        # These multipliers give every scenario the mean worth, which saves the first subgradient steps.
        multipliers = self._scenarios.worth.mean(axis=0) - self._scenarios.worth
        root, shares = self._bounded(Node(math.inf, np.zeros(len(self._upper)), self._upper, multipliers))
        deadline = time.monotonic() + time_limit
        for _ in range(ROOT_ROUNDS):
            if self._pruned(root) or time.monotonic() > deadline:
                break
            self._local_search(shares, deadline)
            root, shares = self._bounded(root)
        nodes = [root]
        while nodes and time.monotonic() <= deadline:
            if not self._pruned(node := nodes.pop()):
                nodes += self._children(*self._bounded(node))
        bounds = [node.bound for node in nodes if not self._pruned(node)]
        return relative_gap(self._value, max(bounds)) if bounds else 0.0

    def _bounded(self, node: Node) -> tuple[Node, Floats]:
        multipliers = node.multipliers.copy()
        bound, shares = tighten(
            self._scenarios, node.lower, node.upper, multipliers, self._value, STEPS, self._workspace
        )
        if math.isnan(bound):
            raise TooHardError
        node = node._replace(bound=min(bound, node.bound), multipliers=multipliers)
        if not self._pruned(node):
            self._try(np.round(shares))
        return node, shares

    def _children(self, node: Node, shares: Floats) -> list[Node]:
        """Branch a node in two, without and with the item that the scenarios dispute most. A pruned node gives none.

        `shares` is how often they chose each item. The likelier child comes last, to be searched first.
        """
        free = node.upper > node.lower
        if self._pruned(node) or not free.any():
            return []
        dispute = shares * (1 - shares) * self._scenarios.saved.sum(axis=0)
        item = np.where(free, dispute, -1.0).argmax()
        lower, upper = node.lower.copy(), node.upper.copy()
        lower[item], upper[item] = 1.0, 0.0
        children = [node._replace(upper=upper), node._replace(lower=lower)]
        return children if shares[item] >= 0.5 else children[::-1]

    def _local_search(self, shares: Floats, deadline: float) -> None:
        """Improve `choice` by flipping one or two items at a time, until that stops helping or the deadline passes.

        Only the items on which the scenarios disagree most are tried: those whose `shares` are nearest to a
        half.
        """
        allowed = np.flatnonzero(self._upper)
        disputed = allowed[np.argsort(np.abs(shares - 0.5)[allowed], kind="stable")[:MOST_FLIPPED]]
        moves = [[a, b] for a in disputed for b in disputed if a <= b]
        before = -math.inf
        while self._value > before and time.monotonic() <= deadline:
            before = self._value
            for move in moves:
                choice = self.choice.copy()
                choice[move] = 1 - choice[move]
                self._try(choice)

    def _try(self, choice: Floats) -> None:
        if (key := np.packbits(choice > 0).tobytes()) not in self._tried:
            self._tried.add(key)
            value = achieved(self._scenarios, choice, self._workspace)
            if math.isnan(value):
                raise TooHardError
            if value > self._value:
                self.choice, self._value = choice, value

    def _pruned(self, node: Node) -> bool:
        return node.bound <= self._value * (1 + SLACK)
