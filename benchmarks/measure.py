"""Timing two sides in turn, and printing what was measured as Markdown tables."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from core.arrays import Floats

T = TypeVar("T")


def cpu_seconds(work: Callable[[], object]) -> float:
    return timed(work)[0]


def timed(work: Callable[..., T], *arguments: object) -> tuple[float, T]:
    """The CPU time of one call, and what it returned."""
    start = time.process_time()
    result = work(*arguments)
    return time.process_time() - start, result


def in_turn(*sides: Callable[[], float], rounds: int = 5) -> Floats:
    """(sides, rounds) What each side measures. They alternate, so that a busy spell slows both."""
    return np.array([[side() for side in sides] for _ in range(rounds)]).T


def duration(seconds: Floats | float) -> str:
    """The median, in a unit that suits it."""
    median = float(np.median(seconds))
    size, unit = (1.0, "s") if median >= 1 else (1e-3, "ms") if median >= 1e-3 else (1e-6, "µs")
    return f"{figure(median / size)} {unit}"


def ratio(slow: Floats, fast: Floats) -> str:
    """The median ratio over the rounds, then the least and the greatest."""
    ratios = np.divide(slow, fast)
    return f"{figure(np.median(ratios))}× ({figure(ratios.min())} to {figure(ratios.max())})"


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}" if value < 1 else f"{value:.1f}"


def table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as soon as it is measured."""
    print(f"\n{title}\n")
    _line(columns)
    _line(["---"] * len(columns))
    for row in rows:
        _line(row)


def _line(cells: Sequence[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
