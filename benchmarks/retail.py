"""A retailer's sizes: reading and deciding against `pandas.read_csv`, and the memory of a whole `dflboard run`."""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks import cases
from benchmarks.measure import cpu_seconds, duration, in_turn, ratio, table
from benchmarks.processes import dflboard
from benchmarks.workloads import stock
from core.decisions.request import DecisionRequest
from core.decisions.table import decide
from core.runs.prepare import prepare
from core.runs.train import execute
from core.study.file import load_study
from core.study.schema import RunKey
from core.tables import Files
from core.tables.writing import to_csv

METHODS = [{"name": "pfl"}, {"name": "sfge", "epochs": 2}]
HISTORIES = {"3,000 products × 3 years": (3_000, 1_095), "30,000 products × 2 years": (30_000, 730)}


def written(case: cases.Case, folder: Path) -> tuple[Path, Path]:
    """The study file and its one data file, in a new folder."""
    own = Path(tempfile.mkdtemp(dir=folder))
    return case.write(own, methods=METHODS, seeds=1), own / next(iter(case.files))


def reading(study: Path) -> None:
    prepare(*load_study(study))


def times(*works: Callable[[], object]) -> list:
    """A first round imports what is needed, and is not counted."""
    return list(in_turn(*(partial(cpu_seconds, work) for work in works), rounds=6)[:, 1:])


def reading_rows(folder: Path) -> Iterator[list[str]]:
    for title, decimals in (("three decimals", 3), ("all their digits", 17)):
        tenth, _ = written(cases.long_table(2_000, decimals=decimals), folder)
        study, data = written(cases.long_table(20_000, decimals=decimals), folder)
        small, ours, theirs = times(
            partial(reading, tenth), partial(reading, study), partial(pd.read_csv, data)
        )
        yield [
            f"Inputs with {title}",
            duration(theirs),
            duration(ours),
            ratio(ours, theirs),
            ratio(ours, small),
        ]


def deciding_rows(folder: Path) -> Iterator[list[str]]:
    """The run is trained on fewer days, which changes nothing in the work of deciding."""
    title, (products, days) = next(iter(HISTORIES.items()))
    prepared = cases.history(products, 60).prepared()
    policy = execute(prepared, RunKey("pfl", 0, {})).policy
    _, data = written(cases.history(products, days), folder)

    def orders() -> str:
        new = Files(data.parent)
        return to_csv(
            decide(
                prepared.study, prepared.dataset.files, policy, DecisionRequest(files=new, file=data.name)
            ).table
        )

    ours, theirs = times(orders, partial(pd.read_csv, data))
    yield [title, duration(theirs), duration(ours), ratio(ours, theirs)]


def purchase_rows(folder: Path) -> Iterator[list[str]]:
    """Four months of sales, and a count of the stock. The run is trained on a hundred of the products."""
    prepared = stock(100, 120).prepared()
    policy = execute(prepared, RunKey("pfl", 0, {})).policy

    def orders(data: Path) -> str:
        request = DecisionRequest(files=Files(data.parent), file=data.name, stock="stock.csv")
        return to_csv(decide(prepared.study, prepared.dataset.files, policy, request).table)

    for products in (3_000, 30_000):
        _, data = written(stock(products, 120), folder)
        ours, theirs = times(partial(orders, data), partial(pd.read_csv, data))
        yield [f"{products:,} products × 120 days", duration(theirs), duration(ours), ratio(ours, theirs)]


def memory_rows(folder: Path, title: str, *workers: int) -> Iterator[list[object]]:
    study, _ = written(cases.history(*HISTORIES[title]), folder)
    for count in workers:
        cost = dflboard("run", study, "--workers", count, "--home", study.parent / str(count))
        yield [title, count, duration(cost.seconds), f"{cost.megabytes:,.0f} MB"]


def main() -> None:
    usual, largest = HISTORIES
    against, memory = ["`pandas.read_csv`", "dflboard", "Ratio"], ["Workers", "Time", "Memory in all"]
    parts = {
        "reading": ("Reading and checking a million rows", [*against, "Against a tenth"], reading_rows),
        "deciding": ("`decide --next 1`", against, deciding_rows),
        "purchases": ("`decide --stock`", against, purchase_rows),
        "memory": ("`run` with `pfl` and `sfge`", memory, lambda folder: memory_rows(folder, usual, 1, 2)),
        "largest": ("`run` with `pfl` and `sfge`", memory, lambda folder: memory_rows(folder, largest, 2)),
    }
    parser = argparse.ArgumentParser("python -m benchmarks.retail", description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    for name in parser.parse_args().only or parts:
        title, columns, rows = parts[name]
        with tempfile.TemporaryDirectory() as folder:
            table(title, ["", *columns], rows(Path(folder)))


if __name__ == "__main__":
    main()
