"""The standard suite over the bundled problems, and its results, which ship with the package.

`python -m benchmarks methods` measures them anew.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

from core.board.measurement import Measurement
from core.study.file import read_toml
from core.study.schema import labelled
from core.suites.schema import Methods, Suite, parse_suite

FILE = Path(__file__).with_name("standard.toml")
RESULTS = FILE.with_suffix(".jsonl")
COLLECTION = "standard"  # of the studies that repeat or extend it in a home folder


def standard_suite(methods: Methods = ()) -> Suite:
    """Return the standard suite. Given some `methods`, it has only those and its baseline."""
    suite = read_toml(FILE.read_bytes(), FILE.name, parse_suite)
    if not methods:
        return suite
    baseline, own = suite.methods[0], labelled(methods)
    name = f"{suite.name} with {', '.join(method.label for method in own)}"
    others = (method for method in own if method.label != baseline.label)
    return suite.model_copy(update={"name": name[:100], "methods": (baseline, *others)})


@cache
def shipped() -> list[Measurement]:
    return [Measurement(**json.loads(line)) for line in RESULTS.read_text(encoding="utf-8").splitlines()]


def beside_shipped(measured: Sequence[Measurement]) -> list[Measurement]:
    """Return some measurements of the standard suite, with the shipped ones for the methods that they lack."""
    labels, cases = {one.label for one in measured}, {(one.problem, one.sample) for one in measured}
    others = (one for one in shipped() if one.label not in labels and (one.problem, one.sample) in cases)
    return [*measured, *others]


def write_results(measured: Iterable[Measurement]) -> None:
    rounded = (
        replace(one, study=None, figures={key: float(f"{value:.10g}") for key, value in one.figures.items()})
        for one in measured
    )
    RESULTS.write_text("".join(f"{json.dumps(asdict(one))}\n" for one in rounded), encoding="utf-8")
