"""A retailer's sizes: reading and deciding against `pandas.read_csv`, and the memory of a whole `dflboard run`."""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks import cases
from benchmarks.measure import cpu_seconds, duration, in_turn, ratio, table, timed
from benchmarks.processes import dflboard
from benchmarks.workloads import new_rows, stock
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


def beside_pandas(title: str, work: Callable[[], object], data: Path) -> list[str]:
    """A first round imports what is needed, and is not counted."""
    ours, theirs = in_turn(partial(cpu_seconds, work), lambda: timed(pd.read_csv, data)[0], rounds=6)[:, 1:]
    return [title, duration(theirs), duration(ours), ratio(ours, theirs)]


def reading_rows(folder: Path) -> Iterator[list[str]]:
    for title, decimals in (("three decimals", 3), ("all their digits", 17)):
        study, data = written(cases.long_table(20_000, decimals=decimals), folder)
        yield beside_pandas(f"Inputs with {title}", partial(reading, study), data)


def deciding_row(title: str, few: cases.Case, case: cases.Case, folder: Path) -> list[str]:
    """The run is trained on `few` rows, which changes nothing in the work of deciding."""
    prepared, (_, data) = few.prepared(), written(case, folder)
    run = prepared.study, prepared.dataset.files, execute(prepared, RunKey("pfl", 0, {})).policy
    return beside_pandas(
        title,
        lambda: to_csv(decide(*run, DecisionRequest(files=Files(data.parent), **new_rows(case))).table),
        data,
    )


def deciding_rows(folder: Path) -> Iterator[list[str]]:
    title, (products, days) = next(iter(HISTORIES.items()))
    yield deciding_row(
        f"`--next 1`, {title}", cases.history(products, 60), cases.history(products, days), folder
    )
    yield deciding_row("`--stock`, 30,000 products × 120 days", stock(100, 120), stock(30_000, 120), folder)


def memory_rows(folder: Path, title: str, *workers: int) -> Iterator[list[object]]:
    study, _ = written(cases.history(*HISTORIES[title]), folder)
    for count in workers:
        cost = dflboard("run", study, "--workers", count, "--home", study.parent / str(count))
        yield [title, count, duration(cost.seconds), f"{cost.megabytes:,.0f} MB"]


def main() -> None:
    usual, largest = HISTORIES
    against, memory = ["`pandas.read_csv`", "dflboard", "Ratio"], ["Workers", "Time", "Memory in all"]
    parts = {
        "reading": ("Reading and checking a million rows", against, reading_rows),
        "deciding": ("`decide`", against, deciding_rows),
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
