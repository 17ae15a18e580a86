"""How often a plan's holdout and alarms are right, in simulated programmes whose truth is known.

    python -m benchmarks.programmes [--programmes 100] [holdout] [drift] [promise]

Each programme draws its own study and its own weeks. The functions are those that a plan calls, without the database.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.measure import table
from core.arrays import Floats
from core.data.dataset import Dataset
from core.evaluation.results import Outcomes
from core.examples.outreach import chance_without_call, mothers, true_effect
from core.plans.drift import UsualInputs
from core.plans.holdout import Effect, compare_groups
from core.plans.lots import draw_holdout
from core.plans.promise import regret_above_promise
from core.plans.record import Line
from core.study.file import parse_study
from core.tables import Files

Rng = np.random.Generator
BLANK = Line(key="", instance="", run=1, decided="", time=None, digest="", rows=1, changed=False, inputs={})


def share(flags: Any) -> str:
    return f"{np.mean(flags):.1%}"


# The holdout

POOL = mothers(20_000, seed=0)
STAYS, GAIN = chance_without_call(POOL), true_effect(POOL)


def staying(rng: Rng, count: int) -> Floats:
    """(2, people) What would happen without a call and with one."""
    who = rng.integers(len(POOL), size=count)
    return 1.0 * (rng.random(count) < STAYS[who] + np.array([[0], [1]]) * GAIN[who])


def rare(rng: Rng, count: int) -> Floats:
    return 1.0 * (rng.random(count) < np.array([[0.03], [0.05]]))


def costs(rng: Rng, count: int) -> Floats:
    return -rng.lognormal(0, 1, count) * np.array([[1.0], [0.8]])


def good_and_bad_weeks(rng: Rng, count: int) -> Floats:
    return rng.normal(rng.normal(), 1, count) + np.array([[0], [rng.normal(0.3, 0.3)]])


# The outcome, the weeks, the people chosen in each, the shares held out in turn, and the share followed up.
HOLDOUTS = {
    "12 weeks of 150 calls, 10% held out": (staying, 12, 150, [0.1], 1),
    "4 weeks of 30 calls, 10% held out": (staying, 4, 30, [0.1], 1),
    "26 weeks of 5 calls, 10% held out": (staying, 26, 5, [0.1], 1),
    "a third of the outcomes never arrive": (staying, 12, 150, [0.1], 2 / 3),
    "an outcome that 3% have": (rare, 8, 100, [0.1], 1),
    "lognormal costs, σ 1": (costs, 8, 100, [0.1], 1),
    "good and bad weeks, 50% held out in the first two": (
        good_and_bad_weeks,
        8,
        100,
        [0.5] * 2 + [0.1] * 6,
        1,
    ),
}


def holdout(programmes: int) -> Iterator[tuple[str, ...]]:
    for case, (outcome, weeks, count, shares, followed) in HOLDOUTS.items():
        covered, keys, strata = [], np.arange(count).astype(str).astype(object), np.zeros(count, np.int64)
        for programme in range(20 * programmes):
            rng, lines, effects = np.random.default_rng(programme), [], []
            for week in range(weeks):
                without, given = outcome(rng, count)
                part = shares[week % len(shares)]
                held_out, chances = draw_holdout(keys, strata, np.zeros(1), part, f"{programme} {week}")
                seen = np.where(rng.random(count) < followed, np.where(held_out, without, given), np.nan)
                lines.append(replace(BLANK, holdout=part, groups=compare_groups(seen, 1 - chances, held_out)))
                effects.append((given - without).mean())
            effect = Effect.of(lines)
            covered.append(effect is not None and effect.low <= np.mean(effects) <= effect.high)
        yield case, share(covered)


# Drift. A case makes the rows of `count` instances. Those from `start` on have drifted.


def lists(rng: Rng, count: int, start: int) -> pd.DataFrame:
    """Lists of 200 mothers with eight inputs, of which one is skewed. They become 0.5 deviations older."""
    people = mothers(200 * count, int(rng.integers(2**32))).drop(columns="mother")
    people["age"] += 2.5 * (people.index >= 200 * start)
    return people.assign(call_minutes=rng.lognormal(2, 1, len(people)), value=1.0)


def dated_lists(rng: Rng, count: int, start: int) -> pd.DataFrame:
    """The same with a date, and with an age that differs a little from week to week. It rises by 1 deviation."""
    people = lists(rng, count, start)
    week = people.index // 200
    people["age"] += rng.normal(0, 0.5, count)[week] + 2.5 * (week >= start)
    return people.assign(date=pd.Timestamp("2022-01-03") + pd.to_timedelta(7 * week, "D"))


def rows(rng: Rng, count: int, start: int) -> pd.DataFrame:
    """A row per decision with 20 inputs, half of them lognormal. One moves by 1.5 deviations."""
    inputs = np.hstack([rng.normal(size=(count, 10)), rng.lognormal(size=(count, 10))])
    inputs[start:, 0] += 1.5
    return pd.DataFrame(inputs).add_prefix("x").assign(value=1.0, other=2.0)


def history(rng: Rng, count: int, start: int) -> pd.DataFrame:
    """Daily sales of five products, with a week, a year of ±30%, and the weather. Sales double."""
    dates = pd.date_range(
        pd.Timestamp("2021-01-01") + pd.Timedelta(days=int(rng.integers(365))), periods=count
    )
    summer = -np.cos(2 * np.pi * dates.day_of_year.to_numpy() / 365)
    spell = np.convolve(rng.normal(size=count + 9), np.ones(10) / 10**0.5, "valid")
    level = (1 + 0.3 * summer) * (1 + 0.4 * (dates.day_of_week >= 5)) * (1 + 0.03 * spell)
    level[start:] *= 2
    days = pd.DataFrame(
        {"date": dates, "heat": 11 + 9 * summer + 3 * spell, "offer": rng.random(count) < 0.05}
    )
    sales = days.merge(pd.DataFrame({"product": list("abcde")}), how="cross")
    return sales.assign(value=rng.poisson(np.outer(level, [5, 10, 20, 40, 80])).ravel())


DAILY = {"instance": "date", "item": "product", "inputs": ["heat", "offer"], "history": {}}
# The rows, their layout, the instances of the study and of the programme, and how soon drift must be flagged.
DRIFTS: dict[str, tuple[Callable[[Rng, int, int], pd.DataFrame], dict[str, Any], int, int, int]] = {
    "52 weekly lists, 8 inputs": (lists, {"cohort_size": 200}, 20, 52, 3),
    "52 dated lists, after a study of 30": (dated_lists, {"instance": "date"}, 30, 52, 3),
    "200 single rows, 20 inputs": (rows, {}, 300, 200, 28),
    "365 days, after a study of two years": (history, DAILY, 730, 365, 14),
    "365 days, after a study of 400 days": (history, DAILY, 400, 365, 14),
    "365 days, after a study of 150 days": (history, DAILY, 150, 365, 14),
}


def read(frame: pd.DataFrame, data: dict[str, Any]) -> Dataset:
    problem = {"template": "top_k", "k": 1, "benefits": ["value", "other"] if "other" in frame else "value"}
    study = parse_study({"data": {"features": "rows"} | data, "problem": problem, "methods": ["pfl"]})
    return Dataset.read(Files(contents={"rows": frame}), study.data, study.split, study.problem)


def first_alarm(case: str, seed: int, drifts: bool) -> float:
    """The number of the first instance to raise one, counted from where drift would begin: halfway."""
    make, data, studied, decided, _ = DRIFTS[case]
    count = studied + decided
    frame = make(np.random.default_rng(seed), count, studied + decided // 2 if drifts else count)
    size = len(frame) // count
    usual = UsualInputs.of(read(frame.head(size * studied), data))
    later = read(frame, data), np.arange(size * studied, len(frame)), size * np.arange(decided + 1)
    lines = [
        replace(BLANK, rows=size, inputs=inputs, input_totals=totals)
        for inputs, totals in zip(usual.readings(*later), usual.totals(*later), strict=True)
    ]
    looks = range(decided // 2 + 1 if drifts else 1, decided + 1)
    return next((look - decided // 2 for look in looks if any(usual.warnings(lines[:look]))), np.inf)


def drift(programmes: int) -> Iterator[tuple[str, ...]]:
    for case, (*_, within) in DRIFTS.items():
        false = [first_alarm(case, seed, drifts=False) < np.inf for seed in range(programmes)]
        delays = np.array([first_alarm(case, seed, drifts=True) for seed in range(programmes // 2)])
        yield case, share(false), f"{share(delays <= within)} within {within}", f"{np.median(delays):.0f}"


# The promise

REGRETS: dict[str, Callable[[Rng, int], Floats]] = {
    "gamma, shape 4": lambda rng, count: rng.gamma(4, size=count),
    "exponential": lambda rng, count: rng.exponential(size=count),
    "lognormal, σ 1": lambda rng, count: rng.lognormal(size=count),
}


def promise(programmes: int) -> Iterator[tuple[str, ...]]:
    def warns(test: Floats, regrets: Floats, start: int) -> bool:
        outcomes = Outcomes(test, test, test, test, test, test > 0, test)
        lines = [replace(BLANK, known=1, achieved=0.0, best=regret) for regret in regrets.tolist()]
        return any(any(regret_above_promise(lines[: end + 1], outcomes, 1, 1)) for end in range(start, 52))

    for case, draw in REGRETS.items():
        for tested in (20, 100):
            draws = [
                (draw(rng, tested), draw(rng, 52))
                for rng in map(np.random.default_rng, range(5 * programmes))
            ]
            false = [warns(test, regrets, 0) for test, regrets in draws]
            found = [warns(test, regrets * np.repeat([1, 2], 26), 26) for test, regrets in draws]
            yield f"{case}, {tested} test instances", share(false), share(found)


PARTS = {
    "holdout": (holdout, "The holdout's 95% interval", ["Programme", "Covers the true effect"]),
    "drift": (drift, "Drift", ["Programme", "False alarm", "Drift found", "Median delay"]),
    "promise": (
        promise,
        "Below the promise, over 52 weeks",
        ["Regrets", "False alarm", "Doubled regret found"],
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--programmes", type=int, default=100)
    arguments = parser.parse_args()
    for part in arguments.parts or PARTS:
        simulate, title, columns = PARTS[part]
        table(title, columns, simulate(arguments.programmes))


if __name__ == "__main__":
    main()
