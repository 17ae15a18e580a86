"""What lists from a log gain, how often its verdict is false, and how long a large one takes.

python -m benchmarks.logs [--draws 5] [--logs 400] [gains] [verdicts] [time]
"""

import argparse
import tempfile
import time
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import tomli_w

from benchmarks.logs import studies, worlds
from benchmarks.logs.worlds import Caller, World, by_lot, by_risk, first
from benchmarks.measure import table
from benchmarks.processes import dflboard
from core.arrays import Floats
from core.errors import InputError

PEOPLE, WEEKS, CALLS = 2_000, 30, 200
USED, SETTLING = 26, 6  # weeks in which a method makes the calls, and those of them that are not counted
PROGRAMMES = (worlds.Relapse, worlds.Dropout, worlds.Minutes, worlds.Fleeting)
METHODS = ("least_engaged", "in_turn", "pfl", "whittle", "whittle-dfl", "lasting", "auto")
NEXT_WEEK = "auto, lasts = 1"


def shares_of_best(world: World) -> Iterator[float]:
    """Yield the gain over no calls of someone who knows the truth, and then each method's share of that."""
    past = world.run(WEEKS, by_lot(CALLS, world.seed))

    def achieved(call: Caller) -> float:
        weeks = world.run(USED, call, 1, past)[0][WEEKS + SETTLING :]
        return float(np.mean([week["outcome"].sum() for week in weeks]))

    none = achieved(lambda weeks, states: np.zeros(world.count, bool))
    yield (best := achieved(lambda weeks, states: first(world.priority(states), CALLS)) - none)
    fitting = [name for name in METHODS if isinstance(world, worlds.TwoStates) or "whittle" not in name]
    findings = studies.run(past[0], studies.study(fitting, CALLS))
    for name in METHODS:
        yield (achieved(studies.caller(findings, name)) - none) / best if name in fitting else np.nan
    next_week = studies.run(past[0], studies.study(["auto"], CALLS, lasts=1))
    yield (achieved(studies.caller(next_week, "auto")) - none) / best


def gains(draws: int) -> None:
    def row(kind: type[World]) -> list[str]:
        best, *shares = np.array([list(shares_of_best(kind(PEOPLE, seed))) for seed in range(draws)]).T
        return [kind.__name__, f"{best.mean():,.0f}", *map(_with_error, shares)]

    columns = ["Programme", "Best gain", *METHODS, NEXT_WEEK]
    table("Share of the best possible gain, ± its standard error", columns, map(row, PROGRAMMES))


def _with_error(shares: Floats) -> str:
    error = shares.std(ddof=1) / np.sqrt(len(shares))
    return "" if np.isnan(error) else f"{shares.mean():.0%} ± {100 * error:.0f}"


def verdicts(logs: int) -> None:
    def row(title: str, caller: type, depends_on: Sequence[str]) -> list[str]:
        found = Counter[str]()
        for seed in range(logs):
            weeks = worlds.NoEffect(1_500, seed).run(WEEKS, caller(150, seed))[0]
            try:
                study = studies.study(["least_engaged", "pfl", "whittle"], 150, depends_on=depends_on)
                outcomes = {one.outcome for one in studies.run(weeks, study).verdicts[0].comparisons}
            except InputError:
                outcomes = {"refused"}
            found.update(outcomes | {"either" for one in outcomes if one in ("better", "worse")})
        return [title, *(f"{found[key] / logs:.1%}" for key in ("either", "better", "refused"))]

    cases = ("By lot", by_lot, ()), ("To those at risk", by_risk, ("outcome", "b"))
    columns = ["Calls", "Any false verdict", "A false gain", "Refused"]
    table(f"{logs} logs in which calls do nothing", columns, (row(*case) for case in cases))


def timing() -> None:
    def row(people: int) -> list[str]:
        with tempfile.TemporaryDirectory() as name:
            folder, calls = Path(name), people // 10
            log = pd.concat(worlds.Relapse(people, 0).run(26, by_lot(calls, 0))[0])
            log.astype({"outcome": int, "called": int}).to_csv(folder / "log", index=False)
            (folder / "study.toml").write_text(tomli_w.dumps(studies.study(["pfl", "whittle"], calls)))
            home, start = ("--home", folder / "home"), time.perf_counter()
            trained = dflboard("run", folder / "study.toml", *home)
            wall, date = time.perf_counter() - start, f"{log['week'].max():%Y-%m-%d}"
            decided = dflboard("decide", 2, folder / "log", "--date", date, *home)
        seconds = (f"{one:.0f} s" for one in (wall, trained.seconds, decided.seconds))
        return [f"{people:,}", *seconds, f"{trained.megabytes / 1_000:.1f} GB"]

    columns = ["People", "Study, wall", "Study, CPU", "decide, CPU", "Memory"]
    table("26 weeks, with pfl and whittle", columns, map(row, (10_000, 100_000)))


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.logs", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--logs", type=int, default=400)
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    parts = {"gains": lambda: gains(given.draws), "verdicts": lambda: verdicts(given.logs), "time": timing}
    for name in given.parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
