"""A paper's `figures.csv`: a row for each cell of its tables, with the published figure and ours.

Published figures have the paper's own digits.
Ours are from a full run, and ship with the package so that they can be shown without running it.
"""

import csv
from dataclasses import replace
from importlib.resources.abc import Traversable

from core.papers.paper import Cell


def published_cells(file: Traversable) -> list[Cell]:
    """Read a paper's `figures.csv` as a `Cell` for each row, with the published figure but without our result."""
    return [_published(row) for row in _rows(file)]


def measured_cells(file: Traversable) -> list[Cell]:
    """Read a paper's `figures.csv` as a `Cell` for each row, with the published figure and our stored full run's."""
    return [
        replace(
            _published(row),
            value=_number(row["value"]),
            sd=_number(row["sd"]),
            unproven=int(row["unproven"] or 0),
            decimals=_decimals(row["value"]),
        )
        for row in _rows(file)
    ]


def _rows(file: Traversable) -> list[dict[str, str]]:
    return list(csv.DictReader(file.read_text(encoding="utf-8").splitlines()))


def _published(row: dict[str, str]) -> Cell:
    key, _, value = row["setting"].partition("=")
    setting = {key: int(value) if value.isdigit() else value} if key else {}
    scenarios = int(row["scenarios"]) if row["scenarios"] else None
    cell = Cell(row["table"], row["problem"], row["label"], row["metric"], setting, scenarios)
    return replace(
        cell,
        published=_number(row["published"]),
        published_sd=_number(row["published_sd"]),
        published_decimals=_decimals(row["published"]),
    )


def _decimals(text: str) -> int:
    return len(text.partition(".")[2])


def _number(text: str) -> float | None:
    return float(text) if text else None
