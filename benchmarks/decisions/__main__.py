"""The test regret of `auto` and of its rivals, over several splits of real problems and simulated trials."""

import argparse
import hashlib
import json
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import Any

from benchmarks.decisions.comparison import geometric_mean, in_batches, mean, ratio
from benchmarks.decisions.ours import run
from benchmarks.decisions.problems import PROBLEMS, REAL, TRIALS, UNOPENED
from benchmarks.decisions.rivals import RIVALS, Analyst, measure
from benchmarks.decisions.splits import Split, draws, splits
from benchmarks.decisions.trials import LAWS
from benchmarks.measure import table
from benchmarks.peer import Peer, running
from core.arrays import Floats

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(
    os.environ.get("DECISION_CACHE") or ROOT / ".decision-cache"
)  # delete it after any change but to `auto`
AUTO = hashlib.sha256(
    b"".join(map(Path.read_bytes, sorted(ROOT.glob("core/methods/auto/*.py"))))
).hexdigest()[:8]
BEST, BATCHES = "Best on validation", 5
PUBLISHED = ("cook-county", "aerial-survey")
TRIAL_RIVALS = ("Causal forest", "Policy forest", "Ridge")

Regrets = dict[str, Floats]  # by method, in batches


def cached(path: Path, work: Callable[[], Any]) -> Any:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(work()))
    return json.loads(path.read_text())


def measured(name: str, develop: bool, econml: Callable[[], Peer]) -> Regrets:
    """Each method's test regrets on one problem, and those of the rival that each split's validation prefers."""
    benchmark, results = PROBLEMS.get(name), []
    for number, split in enumerate(splits(benchmark.case(), develop) if benchmark else draws(name, develop)):
        folder = CACHE / ("develop" if develop else "final") / name / str(number)
        analyst = Analyst(split, benchmark and benchmark.rule, econml)
        own = {rival: cached(folder / rival, partial(measure, analyst, rival)) for rival in RIVALS}
        own = {rival: result for rival, result in own.items() if result}
        own[BEST] = min(own.values(), key=lambda result: result["validation"])
        own["pfl"] = cached(folder / "pfl", partial(run, split, "pfl"))
        results.append(own | {"auto": cached(folder / f"auto {AUTO}", partial(run, split, "auto"))})
    # A group's rows are in several lists of one split, and a simulated draw's lists share their trained models.
    batches = 1 if split.prepared.study.split.group or not benchmark else BATCHES
    return {method: in_batches([own[method]["test"] for own in results], batches) for method in results[0]}


def ratios(found: dict[str, Regrets]) -> Iterator[list[str]]:
    picked, luckiest = [], []
    for name, own in found.items():
        rival = min((rival for rival in RIVALS if rival in own), key=lambda rival: own[rival].mean())
        picked.append(ratio(own["auto"], own[BEST]))
        luckiest.append(ratio(own["auto"], own[rival]))
        regrets = (f"{own[method].mean():.5g}" for method in ("pfl", "auto"))
        yield [name, *regrets, picked[-1].written(), rival, luckiest[-1].written()]
    yield ["Geometric mean", "", "", geometric_mean(picked).written(), "", geometric_mean(luckiest).written()]


def leads(found: dict[str, Regrets]) -> Iterator[list[str]]:
    for name, own in found.items():
        yield [name, *(mean(own[rival] - own["auto"]).written("+.3g") for rival in ("Mean", *TRIAL_RIVALS))]


def published(name: str) -> list[str]:
    """The mean of each test instance's regret as a share of its best, on the task's published split."""
    split = Split(PROBLEMS[name].case().prepared())
    return [
        name,
        *(f"{(run(split, method)['test'] / split.test.best).mean():.3f}" for method in ("pfl", "auto")),
    ]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.decisions", description=__doc__)
    parser.add_argument(
        "problems", nargs="*", metavar="PROBLEM", help=f"any of: {', '.join([*PROBLEMS, *LAWS])}"
    )
    parser.add_argument("--develop", action="store_true", help="use other splits, and no unopened problem")
    asked = parser.parse_args()
    known = [name for name in (*PROBLEMS, *LAWS) if not (asked.develop and name in UNOPENED)]
    if unknown := [name for name in asked.problems if name not in known]:
        parser.error(f"'{unknown[0]}' is not among the problems: {', '.join(known)}")
    with ExitStack() as stack:
        econml = cache(lambda: stack.enter_context(running("EconML", "econml_side.py")))
        found = {name: measured(name, asked.develop, econml) for name in asked.problems or known}
    groups = {
        "Real": REAL,
        "Unopened": UNOPENED,
        "All real": PROBLEMS,
        "Simulated trials": LAWS,
    }
    columns = [
        "Problem",
        "`pfl`",
        "`auto`",
        "`auto` / best on validation",
        "Best on test",
        "`auto` / best on test",
    ]
    for title, names in groups.items():
        if some := {name: found[name] for name in names if name in found}:
            table(f"{title}: mean test regret, and ratios with 95% intervals", columns, ratios(some))
    if some := {name: found[name] for name in (*TRIALS, *LAWS) if name in found}:
        table(
            "Trials: how much more `auto` gains per list", ["Trial", "At random", *TRIAL_RIVALS], leads(some)
        )
    if not asked.develop and (lists := [name for name in PUBLISHED if name in found]):
        table("Relative regret on the published split", ["Task", "`pfl`", "`auto`"], map(published, lists))


if __name__ == "__main__":
    main()
