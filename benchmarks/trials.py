"""How often a trial gets a false verdict or a false refusal, on simulated trials.

python -m benchmarks.trials
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.measure import table
from core.arrays import Floats, Ints
from core.data.targets.balance import uneven_columns
from core.evaluation.comparison import Comparison, compare
from core.evaluation.contenders import Entry, contenders
from core.rows.encoding import Input
from core.runs.prepare import PreparedStudy, prepare
from core.runs.train import execute
from core.study.file import parse_study
from core.tables import Files

TRIALS, HONEST_TRIALS = 400, 1_000


@dataclass(frozen=True)
class Schools:
    """A trial that randomises whole schools. Inputs and scores are partly the school's and partly the pupil's."""

    count: int = 200
    pupils: int = 40  # in a school, on average
    size_spread: float = 0.0  # the deviation of the logarithm of a school's size
    effect: float = 0.0  # of the treatment, per unit of poverty
    stated: bool = False  # whether the study names the group
    rival: str = "rule"

    def table(self, seed: int) -> pd.DataFrame:
        rng = np.random.default_rng(seed)
        sizes = self.pupils * rng.lognormal(-(self.size_spread**2) / 2, self.size_spread, self.count)
        school = np.arange(self.count).repeat(np.ceil(sizes).astype(int))

        def drawn(between: float, within: float) -> Floats:
            return rng.normal(0, between, self.count)[school] + rng.normal(0, within, len(school))

        poverty, distance, treated = drawn(1, 1), drawn(1, 1), rng.permutation(self.count)[school] % 2
        score = 50 - poverty + drawn(4, 9) + self.effect * poverty * treated
        columns = {"poverty": poverty, "distance": distance, "treated": treated, "score": score}
        return pd.DataFrame({"school": [f"S{number}" for number in school], **columns}).round(2)

    def study(self) -> dict[str, Any]:
        rival = {"name": "rule", "column": "poverty"} if self.rival == "rule" else {"name": self.rival}
        return {
            "seeds": 1,
            "data": {"features": "pupils.csv", "cohort_size": 100},
            "split": {"fractions": [0.5, 0.1, 0.4], "group": "school" if self.stated else None},
            "problem": {
                "template": "top_k",
                "k": 20,
                "benefits": {"treatment": "treated", "outcome": "score"},
            },
            "methods": [{"name": "rule", "column": "distance", "label": "today"}, rival],
        }

    def prepared(self, seed: int) -> PreparedStudy:
        return prepare(parse_study(self.study()), Files(contents={"pupils.csv": self.table(seed)}))


def compared(prepared: PreparedStudy, by_groups: bool = True) -> Comparison:
    """Run a study of two methods, and compare them as its verdict does."""
    entries = []
    for number, key in enumerate(prepared.study.runs()):
        (result,) = execute(prepared, key).results
        outcomes = result.outcomes if by_groups else replace(result.outcomes, groups=None)
        entries.append(Entry(number, key.label, key.seed, {}, None, "done", 0.0, outcomes))
    baseline, (rival,) = contenders(prepared.study, entries, {})
    return compare(rival, baseline, 1, sequential=False)


def verdict_rate(schools: Schools, trials: int = TRIALS) -> float:
    """The share of trials that call the rival better or worse. A refusal would end the count with its error."""
    outcomes = [compared(schools.prepared(seed)).outcome for seed in range(trials)]
    return float(np.isin(outcomes, ["better", "worse"]).mean())


@dataclass(frozen=True)
class Honest:
    """A trial with nothing wrong, and inputs of five kinds in turn."""

    rows: int = 2_000
    inputs: int = 10
    chances: tuple[float, ...] = (0.5, 0.5)
    stated: bool = False  # whether the first input changes each row's chances, and the study knows how
    group_size: int = 1

    def is_refused(self, seed: int) -> bool:
        rng, units = np.random.default_rng(seed), np.arange(self.rows) // self.group_size
        kinds: list[Callable[[Floats], np.ndarray]] = [
            lambda shared: shared,
            lambda shared: np.where(shared > 1, np.nan, np.exp(2 * shared)),
            lambda shared: 1.0 * (shared > 2),
            lambda shared: np.round(10 * shared),
            lambda shared: np.minimum(np.exp(2 * shared), 99).astype(int),  # names, most of them rare
        ]
        causes = (
            rng.normal(size=(self.inputs, self.rows)) + rng.normal(size=(self.inputs, self.rows))[:, units]
        )
        causes = (causes + causes[0] / 2) / 1.6
        columns = [
            Input(str(at), kinds[at % 5](own), tuple(map(str, range(100))) if at % 5 == 4 else None)
            for at, own in enumerate(causes)
        ]
        chances = np.array(self.chances)[:, None].repeat(self.rows, axis=1)
        if self.stated:
            chances = np.where(causes[0] > 0, chances, chances[::-1])
        arm: Ints = (rng.random(self.rows)[units] > chances.cumsum(axis=0)).sum(axis=0)
        if not self.stated:
            chances = (np.bincount(arm) / self.rows)[:, None].repeat(self.rows, axis=1)
        outcome = causes[0] + arm + rng.normal(size=self.rows)
        return bool(uneven_columns(columns, arm, chances, outcome, units))


SCHOOLS = {
    "200 schools of 40, group stated": Schools(stated=True),
    "the same, group not stated": Schools(),
    "40 schools of very unequal size, `pfl` as the rival": Schools(40, 100, size_spread=0.8, rival="pfl"),
    "200 schools, a real effect": Schools(effect=2),
}
HONEST = {
    "10 inputs": Honest(),
    "100 inputs": Honest(inputs=100),
    "200 rows, 10% treated": Honest(rows=200, chances=(0.9, 0.1)),
    "four arms": Honest(chances=(0.55, 0.3, 0.1, 0.05)),
    "stated chances of 10% and 90%": Honest(chances=(0.9, 0.1), stated=True),
    "40 whole groups": Honest(group_size=50),
}


if __name__ == "__main__":
    verdicts = ([name, f"{verdict_rate(schools):.1%}"] for name, schools in SCHOOLS.items())
    table("Trials of whole schools", ["Trial", "Verdicts"], verdicts)
    refused = {name: np.mean(list(map(one.is_refused, range(HONEST_TRIALS)))) for name, one in HONEST.items()}
    table("Honest trials", ["Trial", "Refused"], ([name, f"{share:.1%}"] for name, share in refused.items()))
