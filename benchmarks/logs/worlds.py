"""Simulated programmes. Each says how a person's next outcome follows from this one and from a call."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy.special import expit

from core.arrays import Bools, Floats
from core.methods.whittle.index import whittle_index

Rng: TypeAlias = np.random.Generator
Caller: TypeAlias = Callable[
    [list[pd.DataFrame], Floats], Bools
]  # the weeks so far and the states -> whom to call
FIRST_WEEK = pd.Timestamp("2024-01-01")


class World(ABC):
    """Some people, with two numbers and a category that the log shows, and a trait that it does not."""

    absence = 0.0  # the share of the people who have no row in a week

    def __init__(self, count: int, seed: int) -> None:
        rng = np.random.default_rng([seed, 0])
        self.count, self.seed = count, seed
        self.a, self.b, self.noise, self.hidden = rng.normal(size=(4, count)).round(2)
        self.site = rng.integers(4, size=count)

    @abstractmethod
    def step(self, states: Floats, called: Bools, rng: Rng) -> Floats: ...

    @abstractmethod
    def priority(self, states: Floats) -> Floats:
        """Whom to call first, for someone who knows the truth, the hidden trait included."""

    def run(self, weeks: int, call: Caller, draw: int = 0, after: "Run | None" = None) -> "Run":
        """Let `call` choose for some weeks, from the start or `after` another run. A `draw` fixes everyone's luck."""
        rng = np.random.default_rng([self.seed, 1, draw])
        rows, states = (list(after[0]), after[1]) if after else ([], self._settled(rng))
        known = pd.DataFrame(
            {"person": np.arange(self.count), "a": self.a, "b": self.b, "noise": self.noise}
        ).assign(site=np.array(["north", "south", "east", "west"])[self.site])
        for _ in range(weeks):
            present = rng.random(self.count) >= self.absence
            week = known.assign(
                week=FIRST_WEEK + pd.Timedelta(weeks=len(rows)), outcome=states, called=np.nan
            )
            called = call([*rows, week[present]], states) & present
            rows.append(week.assign(called=1.0 * called)[present])
            states = self.step(states, called, rng)
        return rows, states

    def _settled(self, rng: Rng) -> Floats:
        states = np.zeros(self.count)
        for _ in range(15):
            states = self.step(states, rng.random(self.count) < 0.1, rng)
        return states


Run: TypeAlias = tuple[list[pd.DataFrame], Floats]  # a frame for each week, and the states after the last


class TwoStates(World):
    @abstractmethod
    def chances(self) -> Floats:
        """(called or not, engaged or not, people) The chance of being engaged next week."""

    def step(self, states: Floats, called: Bools, rng: Rng) -> Floats:
        return 1.0 * (
            rng.random(self.count) < self.chances()[1 * called, states.astype(int), np.arange(self.count)]
        )

    def priority(self, states: Floats) -> Floats:
        return np.where(states, *(whittle_index(self.chances(), state, 0.99)[0] for state in (1, 0)))


class Relapse(TwoStates):
    """A call brings people back, and those who respond most relapse soonest."""

    def chances(self) -> Floats:
        returns, stays = -2.8 + 0.2 * self.hidden, 1.2 - 0.9 * self.a + 0.6 * self.b + 0.2 * self.hidden
        return expit([[returns, stays], [returns + 2.2 + 0.7 * self.a, stays + 0.3]])


class Dropout(TwoStates):
    """Few come back, so a call is worth most to keep someone. It helps in a band of `a`, and at some sites."""

    absence = 0.03

    def chances(self) -> Floats:
        returns = np.full(self.count, 0.05) + 0.02 * expit(self.hidden)
        leaves = 0.04 + 0.3 * expit(2 * self.b - 1)
        saved = 0.95 * np.exp(-((self.a - 0.5) ** 2) / 2) * np.array([1.0, 0.9, 0.4, 0.2])[self.site]
        return np.array([[returns, 1 - leaves], [returns + 0.04, 1 - leaves * (1 - saved)]])


class Fleeting(TwoStates):
    """Next week does not depend on this week, so no effect lasts."""

    def chances(self) -> Floats:
        usual = -0.8 + 0.6 * self.b + 0.3 * self.hidden
        called = usual + 0.9 + 0.7 * self.a + 0.5 * (self.site == 0)
        return expit([[usual, usual], [called, called]])


class NoEffect(Relapse):
    """People differ in ways that the log shows and hides, and a call does nothing."""

    def chances(self) -> Floats:
        uncalled = expit([-1.8 + 0.6 * self.hidden + 0.3 * self.a, 1.2 + 0.6 * self.b + 0.6 * self.hidden])
        return np.array([uncalled, uncalled])


class Minutes(World):
    """The outcome is the minutes listened. A call adds some, and each week keeps a share that differs by person."""

    def step(self, states: Floats, called: Bools, rng: Rng) -> Floats:
        usual = 12 + 3 * self.b + 2 * self.hidden
        following = usual + self._kept * (states - usual) + called * self._lift(states)
        return (following + rng.normal(0, 4, self.count)).clip(0).round(1)

    def priority(self, states: Floats) -> Floats:
        return self._lift(states) / (1 - self._kept)

    @property
    def _kept(self) -> Floats:
        return 0.85 * expit(0.5 - 0.8 * self.a + 0.9 * (self.site < 2))

    def _lift(self, states: Floats) -> Floats:
        return (4 + 1.5 * self.a + self.b).clip(0) * (1 - states / 60).clip(0)


def first(priority: Floats, count: int) -> Bools:
    return np.isin(np.arange(len(priority)), np.argsort(-priority, kind="stable")[:count])


def by_lot(calls: int, seed: int) -> Caller:
    rng = np.random.default_rng([seed, 2])
    return lambda weeks, states: first(rng.random(len(states)), calls)


def by_risk(calls: int, seed: int) -> Caller:
    """Staff who favour those with few recent outcomes and a low `b`, but not always."""
    rng = np.random.default_rng([seed, 2])

    def call(weeks: list[pd.DataFrame], states: Floats) -> Bools:
        recent = np.mean([week["outcome"] for week in weeks[-3:]], axis=0)
        return first(-2.5 * recent - 0.5 * weeks[-1]["b"].to_numpy() + rng.gumbel(size=len(states)), calls)

    return call
