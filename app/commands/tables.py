"""A study's report as tables and sentences for a terminal."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import pandas as pd
from rich import box
from rich.table import Table
from rich.text import Text

from app.commands.console import inert
from app.commands.styled import out
from core.evaluation.formats import number, result_name
from core.evaluation.metrics import DECISION_QUALITY, REGRET, RELATIVE_REGRET, Metric
from core.evaluation.report import MethodNotes, Report
from core.evaluation.summary import details_over_seeds, over_seeds
from core.evaluation.table import spell_setting
from core.evaluation.verdict import Verdict

_LEGEND = {
    "regret": "how far a decision fell short of the best in hindsight, in your data's units.",
    "decision quality": "0 is as good as choosing at random, and 1 as the best in hindsight.",
    "relative regret": "the mean of each decision's regret over its best, so small decisions count as much as large.",
    "MSE": "the predictions' mean squared error. Less is more accurate, but need not decide better.",
    "unproven solves": "the decisions whose search stopped at a limit.",
}


def print_report(study_id: int, report: Report) -> None:
    data, sizes = report.data, report.data.instances
    out.print(inert(f"{report.study.name} (study {study_id})"), style="bold")
    out.print(f"Instances: {sizes.train:,} training, {sizes.validation:,} validation, {sizes.test:,} test.")
    if data.folds > 1:
        out.print(f"The test count covers all {data.folds} folds. The other two are the last fold's.")
    out.print("Figures are on the test part, as mean ± standard deviation where seeds differ.")
    for label, title in sorted(report.titles.items()):
        out.print(inert(f"{label}: {title}."))

    results, key = (
        report.frame.assign(setting=report.frame["setting"].map(spell_setting)),
        report.headline.key,
    )
    if key == "gain":
        _print_by_setting("Gain over choosing at random (more is better)", results, key)
    else:
        _print_by_setting(f"{report.headline.name} (less is better)", results, key)
    if data.corrects or results["infeasibility"].any():
        title = "Infeasibility (the share of decisions that needed correction)"
        _print_by_setting(title, results, "infeasibility")

    for verdict in report.verdicts:
        setting = spell_setting(verdict.setting)
        _print_details(setting, results[results["setting"] == setting], report.scoring.metrics)
        _print_choices(report.choices_in(verdict.setting), data.folds)
        _print_verdict(verdict, history=data.period is not None)


def _print_by_setting(title: str, results: pd.DataFrame, key: str) -> None:
    by_setting = dict(list(over_seeds(results, key).groupby("setting", sort=False)))
    columns = {
        setting or key.replace("_", " "): map(_spread, rows.itertuples())
        for setting, rows in by_setting.items()
    }
    _print_table(title, next(iter(by_setting.values())), columns)


def _print_details(setting: str, results: pd.DataFrame, metrics: Collection[Metric]) -> None:
    keys = {metric.name.lower(): metric.key for metric in (REGRET, DECISION_QUALITY) if metric in metrics}
    if RELATIVE_REGRET in metrics and results["relative_regret"].notna().any():
        keys["relative regret"] = "relative_regret"
    keys |= {"MSE": "mse", "training (s)": "train_seconds"}
    if results["unproven"].any():
        keys["unproven solves"] = "unproven"
    summaries = {heading: over_seeds(results, key) for heading, key in keys.items()}
    summaries |= {key.replace("_", " "): rows for key, rows in details_over_seeds(results).items()}
    columns = {heading: map(_figure, rows["mean"]) for heading, rows in summaries.items()}
    columns["runs"] = map(_run_ids, summaries["MSE"]["runs"])
    _print_table(f"Details for {setting}" if setting else "Details", summaries["MSE"], columns)
    for heading in filter(_LEGEND.__contains__, keys):
        out.print(f"{heading}: {_LEGEND[heading]}", style="dim")


def _print_choices(choices: list[MethodNotes], folds: int) -> None:
    if choices:
        out.print()
    for choice in choices:
        fold = ", last fold" if folds > 1 else ""
        out.print(inert(f"{choice.label} (run {choice.run}{fold}): {choice.note}"))


def _print_verdict(verdict: Verdict, history: bool) -> None:
    out.print()
    out.print(inert(verdict.sentence), style="bold")
    for line in filter(None, [*verdict.notes, verdict.advice]):
        out.print(inert(line))
    if choice := verdict.decide_with:
        scenarios = f" --scenarios {choice.scenarios}" if choice.scenarios else ""
        rows = "HISTORY --next 1" if history else "FEATURES"
        out.print(f"To decide with it: dflboard decide {choice.run} {rows}{scenarios}")


def _print_table(title: str, summary: pd.DataFrame, columns: Mapping[str, Iterable[str]]) -> None:
    """Each column has a cell for each row of `summary`."""
    table = Table("method", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in columns:
        table.add_column(Text(inert(heading)), justify="right")
    for row, *cells in zip(summary.itertuples(), *columns.values(), strict=True):
        table.add_row(Text(inert(result_name(row.label, row.scenarios))), *map(Text, cells))
    out.print()
    out.print(inert(title), style="bold")
    # Squeezed into the terminal's width, figures would lose digits.
    table.width = out.measure(table, options=out.options.update_width(10_000)).maximum
    out.print(table)


def _spread(row: Any) -> str:
    figure = _figure(row.mean) + (f" ± {_figure(row.sd, 2)}" if row.sd > 0 else "")
    not_done = ", ".join(f"{count} {status}" for status, count in row.not_done.items())
    return f"{figure} ({not_done})" if row.seeds and not_done else not_done or figure


def _figure(value: float, digits: int = 4) -> str:
    return "-" if pd.isna(value) else number(value, digits, trailing_zeros=False)


def _run_ids(runs: list[int]) -> str:
    return " ".join(map(str, runs if len(runs) <= 5 else [*runs[:4], "..."]))
