"""A paper's cells as a table of text, with our figure beside the published one."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from app.text import words
from core.evaluation.formats import MISSING, result_name
from core.methods.names import method_title
from core.papers.paper import Cell, Paper, Table

NOT_RUN = "not run"
AT_LIMIT = "†"
AT_LIMIT_NOTE = (
    f"{AT_LIMIT} Some solves stopped at their time limit, and their best decision so far was used."
)
FIGURES_NOTE = "Figures are on the test part, as mean ± standard deviation over the generated data sets."
MEASURED_NOTE = "Ours are from an earlier full run on two cores."
_ROW_NAMES = ("Problem", "Setting", "Method", "Metric")
_DECIMALS = {"epochs": 0, "gaussian_error": 4, "empirical_error": 4}
METRICS = {
    "mse": "MSE",
    "gaussian_error": "Error on Gaussian samples",
    "empirical_error": "Error in training",
    "highs_seconds": "Seconds per decision, HiGHS",
    "inference_seconds": "Seconds per decision, fastest",
    "runtime_multiple": "Runtime ÷ SFGE's, HiGHS",
    "fast_runtime_multiple": "Runtime ÷ SFGE's, fastest",
}


def metric_title(metric: str) -> str:
    return METRICS.get(metric, words(metric))


def setting_title(setting: Mapping[str, Any]) -> str:
    return ", ".join(f"{words(key)} {value}" for key, value in setting.items())


def under_plain_names(paper: Paper, cells: Sequence[Cell]) -> list[Cell]:
    """Return the cells with their method's title for readers as the label, plus any suffix of the old label."""
    names = {"random": "Random predictions", "optimal": "The true numbers"}
    for entry in reversed(paper.suite(True).problems):
        for method in entry.methods or ():
            version = method.label.removeprefix(method.name).strip(", ").replace("_", " ")
            # The predictor differs between a table's problems, so the name leaves it out.
            title = method_title(method, with_predictor=False)
            names[method.label] = f"{title}, {version}" if version else title
    return [replace(cell, label=names.get(cell.label, cell.label)) for cell in cells]


def side_by_side(table: Table, cells: Sequence[Cell]) -> pd.DataFrame:
    """Lay out one of a paper's tables, with a column of our figures beside each column of published ones."""
    own = [(_keys(cell), cell) for cell in cells if cell.table == table.name]
    row_keys = [key for key in own[0][0] if key != table.across and len({keys[key] for keys, _ in own}) > 1]
    compared = {keys[table.across] for keys, cell in own if cell.published is not None}
    rows: dict[tuple[str, ...], dict[str, str]] = {}
    for keys, cell in own:
        heading, column = {words(key): keys[key] for key in row_keys}, keys[table.across]
        row = rows.setdefault(tuple(heading.values()), heading)
        ours = figure(cell.value, cell.sd, cell.metric, cell.decimals) + AT_LIMIT * (cell.unproven > 0)
        row[f"{column}: ours" if column in compared else column] = NOT_RUN if cell.value is None else ours
        if column in compared:
            row[f"{column}: paper"] = figure(
                cell.published, cell.published_sd, cell.metric, cell.published_decimals
            )
    return pd.DataFrame(rows.values()).fillna(MISSING)


def phone_style(frame: pd.DataFrame, selector: str) -> str:
    """Return a <style> element that shows each row of a `side_by_side` table as a block on a narrow screen.

    `selector` is the table's CSS selector. A block has the row's names, and then its figures two by two.
    """
    rules = [
        "thead { display: none; }",
        "tr { display: grid; grid-template-columns: 1fr 1fr; padding: 0.4rem 0; border-top: 1px solid #8885; }",
        "td { border: none !important; padding: 0.1rem 0 !important; max-width: none !important; }",
        "td p { max-width: none !important; width: auto !important; }",
        "td::before { display: block; white-space: normal; font-size: 0.8rem; opacity: 0.75; }",
    ]
    for number, heading in enumerate(frame.columns, start=1):
        cell = f"td:nth-child({number})"
        if heading in _ROW_NAMES:
            rules.append(f"{cell} {{ grid-column: 1 / -1; font-weight: 600; }}")
        else:
            rules.append(f"{cell}::before {{ content: {json.dumps(heading, ensure_ascii=False)}; }}")
        if heading.endswith(": ours"):
            rules.append(f"{cell} {{ grid-column: 1; }}")
    return (
        f"<style>@media (max-width: 640px) {{ {' '.join(f'{selector} {rule}' for rule in rules)} }}</style>"
    )


def panels(cells: Sequence[Cell]) -> dict[str, dict[str, list[Cell]]]:
    """The cells that were run, by the title of their setting and then by metric."""
    found: dict[str, dict[str, list[Cell]]] = {}
    for cell in cells:
        if cell.value is not None:
            found.setdefault(setting_title(cell.setting), {}).setdefault(cell.metric, []).append(cell)
    return found


def figure(mean: float | None, sd: float | None, metric: str, decimals: int | None = None) -> str:
    """Write mean ± standard deviation, by default with the decimals that the papers use for such a figure."""
    if mean is None:
        return MISSING
    if decimals is None:
        decimals = _DECIMALS.get(metric, 0 if abs(mean) >= 100 else 2 if abs(mean) >= 1.1 else 3)
    return " ± ".join(f"{value:z,.{decimals}f}" for value in (mean, sd) if value is not None)


def _keys(cell: Cell) -> dict[str, str]:
    return {
        "problem": words(cell.problem),
        "setting": setting_title(cell.setting),
        "method": result_name(cell.label, cell.scenarios),
        "metric": metric_title(cell.metric),
    }
