"""A paper is a suite on generated data, and a way to turn its results into the paper's tables."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from importlib.resources.abc import Traversable
from statistics import fmean, stdev
from typing import Any, Literal, Self

from core.suites.schema import Suite


@dataclass(frozen=True)
class Record:
    """One result of a finished run, with the problem, method and setting that place it in a paper's tables."""

    problem: str
    study: str  # its name, which tells the data sets apart
    label: str
    seed: int
    setting: Mapping[str, int | float]
    scenarios: int | None
    metrics: Mapping[str, float | None]  # with the `figures` of the method's diagnostics


@dataclass(frozen=True)
class Cell:
    """One figure of one table. `value` is None for what was not run, and `published` for what the paper lacks."""

    table: str
    problem: str
    label: str
    metric: str
    setting: Mapping[str, Any] = field(default_factory=dict)
    scenarios: int | None = None
    value: float | None = None
    sd: float | None = None
    published: float | None = None
    published_sd: float | None = None
    runs: int = 0  # how many figures `value` is the mean of
    unproven: int = 0  # how many of their test solves stopped at a limit
    decimals: int | None = None  # to which `value` and `sd` are known, if they were stored rounded
    published_decimals: int | None = None  # with which the paper prints its two figures

    def measured(self, values: Iterable[float | None], unproven: int = 0) -> Self:
        """Return this cell with the mean and standard deviation of `values`, which has one figure for each run."""
        known = [float(value) for value in values if value is not None]
        if not known:
            return self
        sd = stdev(known) if len(known) > 1 else None
        return replace(self, value=fmean(known), sd=sd, runs=len(known), unproven=unproven)

    def filled(self, records: Iterable[Record]) -> Self:
        """Return this cell with the mean and standard deviation of its metric over the matching records.

        A record matches if it has the cell's problem, label, setting and scenarios. With none, the cell is
        unchanged.
        """
        key = (self.problem, self.label, self.setting, self.scenarios)
        own = [one.metrics for one in records if (one.problem, one.label, one.setting, one.scenarios) == key]
        unproven = sum(int(metrics.get("unproven") or 0) for metrics in own)
        return self.measured((metrics.get(self.metric) for metrics in own), unproven)

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if not key.endswith("decimals")}


def select(cells: Iterable[Cell], **keys: object) -> list[tuple[Cell, float]]:
    """Return the cells whose fields equal the keyword arguments, each with our value. Those not run are left out."""
    matching = (cell for cell in cells if all(getattr(cell, key) == wanted for key, wanted in keys.items()))
    return [(cell, cell.value) for cell in matching if cell.value is not None]


@dataclass(frozen=True)
class Table:
    """The layout of one of a paper's tables or figures. It shows the cells whose `table` is its `name`."""

    name: str
    title: str
    caption: str = ""
    across: Literal["metric", "problem", "setting"] = "metric"  # the columns. The other keys give the rows
    chart: bool = False  # also drawn against `scenarios`: a panel per setting and metric, a line per label


@dataclass(frozen=True, eq=False)
class Paper:
    """A publication that can be reproduced: its suite, its tables, and how results fill them."""

    name: str
    title: str
    citation: str
    notes: tuple[str, ...]  # where our data or assumptions differ from the paper's
    reduced: str  # what a quick run leaves out, in a sentence
    tables: tuple[Table, ...]
    suite: Callable[[bool], Suite]  # given whether the run is quick
    seconds: tuple[float, float]  # what a full and a quick run take on one core
    cells: Callable[[Sequence[Record]], list[Cell]]  # every cell of every table, run or not
    findings: Callable[[Sequence[Cell]], list[str]]  # what the cells that were run say of the paper's claims
    conclusions: Callable[[Sequence[Cell]], list[str]] = lambda _: []  # the same in a few plain sentences
    terms: tuple[str, ...] = ()  # a sentence or two for each term that the tables use
    figures: Traversable | None = None  # a CSV file with our figures from a full run: see `figures.py`
