"""Randomised trials: real ones, and simulated ones in which each person's true effect is known."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.cases import Case
from benchmarks.decisions.shapes import SPLIT, data_path, people
from core.arrays import Floats

EMAIL = {"treatment": "segment", "control": "No E-Mail"}


def online_tests() -> Case:
    """The eSTI trial: which third of the people an offer of testing by post moves most."""
    table = pd.read_csv(data_path("trials/online_tests.csv"))
    return people("online-tests", table, {"treatment": "w", "outcome": "y"}, 10, among=30)


def schools() -> Case:
    """Which fifth of the pupils gain most from finance lessons. Whole schools were randomised (Bruhn et al. 2016)."""
    benefits = {"treatment": "treatment", "outcome": "outcome.test.score"}
    return people("schools", pd.read_csv(data_path("trials/schools.csv")), benefits, 20, 100, "school")


def email_visits() -> Case:
    """Which fifth of Hillstrom's customers the e-mail on women's goods brings to the shop."""
    table = pd.read_csv(data_path("trials/hillstrom.csv")).query("segment != 'Mens E-Mail'")
    return people("email-visits", table.loc[:, :"visit"], EMAIL | {"outcome": "visit"}, 40, among=200)


def email_spend() -> Case:
    """Which fifth of those customers should get which of the two e-mails, so that they spend most."""
    table = pd.read_csv(data_path("trials/hillstrom.csv")).drop(columns=["visit", "conversion"])
    offers = {"benefits": EMAIL | {"outcome": "spend"}, "costs": {"Mens E-Mail": 1, "Womens E-Mail": 1}}
    tables = {
        "data": {"features": "people.csv", "cohort_size": 200},
        "split": SPLIT,
        "problem": {"template": "offers", "budget": 40, **offers},
    }
    return Case("email-spend", tables, {"people.csv": table})


# From ten standard normal inputs x (inputs, people): the mean outcome without treatment, and the effect.
LAWS: dict[str, Callable[[Floats], tuple[Floats, Floats]]] = {
    "linear": lambda x: (x[0] + x[3] - x[4], 0.3 + 0.2 * x[0] + 0.15 * x[1] - 0.1 * x[2]),
    "subgroups": lambda x: (x[2] + 0.5 * x[3], 0.8 * (x[0] > 0.3) * (x[1] > -0.3) - 0.4 * (x[2] > 1)),
    "peak": lambda x: (0.5 * x[0] + 0.5 * x[4], 0.8 * np.exp(-(x[0] ** 2)) + 0.1 * x[1]),
    "curved-outcome": lambda x: (
        np.sin(2 * x[0]) + x[1] * x[2] + np.abs(x[3]),
        0.5 * expit(3 * x[0]) + 0.2 * x[4],
    ),
    "weak": lambda x: (x[0] + x[1], 0.3 + 0.08 * x[2] + 0.08 * (x[3] > 0)),
}


def simulated(law: str, rng: np.random.Generator, size: int = 5_000) -> tuple[Case, Floats]:
    """A trial that treats half of its people, and their true effects. A fifth of the people can be chosen."""
    inputs, treated = rng.normal(size=(10, size)), rng.integers(2, size=size)
    untreated, effects = LAWS[law](inputs)
    outcomes = untreated + treated * effects + rng.normal(size=size)
    table = pd.DataFrame(inputs.T).add_prefix("x").assign(treated=treated, outcome=outcomes)
    return people(law, table, {"treatment": "treated", "outcome": "outcome"}, 20, among=100), effects
