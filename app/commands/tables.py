"""A study's report, or a board of several, as tables and sentences for a terminal."""

import math
from collections.abc import Iterable, Mapping

import pandas as pd
from rich import box
from rich.table import Table
from rich.text import Text

from app.commands.console import inert
from app.commands.styled import out
from core.board import tables
from core.board.board import Board
from core.decisions.kinds.registry import kind_of
from core.evaluation.averages import Average, Setting
from core.evaluation.formats import number
from core.evaluation.metrics import DECISION_QUALITY, GAIN, INFEASIBILITY, REGRET, RELATIVE_REGRET, Metric
from core.evaluation.report import Report
from core.evaluation.table import spell_setting, what_varies
from core.evaluation.verdict import Verdict

_TITLES = {
    GAIN: "Gain over choosing at random (more is better)",
    INFEASIBILITY: "Infeasibility (the share of decisions that needed correction)",
}
_LEGEND = {
    "regret": "how far the decisions fell short of the best in hindsight.",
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
    out.print(f"Figures are on the test part. {what_varies(len(report.study.seeds))}".strip())
    out.print(inert(f"Amounts are per {report.scale.period}, and the objective is {report.scale.counts}."))

    title = f"{report.headline.name} ({'more' if report.headline.more_is_better else 'less'} is better)"
    _print_by_setting(_TITLES.get(report.headline, title), report, report.headline)
    for sentence in report.kept_starts():
        out.print(inert(sentence), style="dim")
    if report.has_corrections:
        _print_by_setting(_TITLES[INFEASIBILITY], report, INFEASIBILITY)

    for verdict in report.verdicts:
        _print_details(report, verdict.setting)
        _print_choices(report, verdict.setting)
        _print_verdict(verdict, _rows_to_give(report, verdict))


def print_board(board: Board) -> None:
    print_frame(tables.caption(board), tables.cell_table(board))
    for note in tables.footnotes(board):
        out.print(note, style="dim")
    if board.ranking:
        print_frame(
            "Ranking. All its intervals and proofs hold together with 95% confidence.",
            tables.ranking_table(board),
        )
    out.print()
    out.print(inert(tables.conclusion(board)), style="bold")


def print_frame(title: str, frame: pd.DataFrame) -> None:
    """Print a table of text under a title, with its first column to the left and the others to the right."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for place, heading in enumerate(frame.columns):
        table.add_column(Text(inert(heading)), justify="right" if place else "left")
    for row in frame.itertuples(index=False):
        table.add_row(*(Text(inert(cell)) for cell in row))
    out.print()
    out.print(inert(title), style="bold")
    # Squeezed into the terminal's width, figures would lose digits.
    table.width = out.measure(table, options=out.options.update_width(10_000)).maximum
    out.print(table)


def _print_by_setting(title: str, report: Report, metric: Metric) -> None:
    by_setting: dict[str, list[Average]] = {}
    for one in report.shown(metric.key):
        by_setting.setdefault(spell_setting(one.setting) or metric.key.replace("_", " "), []).append(one)
    columns = {heading: map(_spread, averages) for heading, averages in by_setting.items()}
    _print_table(title, next(iter(by_setting.values())), columns)


def _print_details(report: Report, setting: Setting) -> None:
    shown = [
        metric for metric in (REGRET, DECISION_QUALITY, RELATIVE_REGRET) if metric in report.scoring.metrics
    ]
    keys = {metric.name.lower(): metric.key for metric in shown}
    keys |= {"MSE": "mse", "training (s)": "train_seconds", "unproven solves": "unproven"}
    figures = {heading: report.shown(key, setting) for heading, key in keys.items()}
    if not any(one.seeds for one in figures.get("relative regret", ())):
        figures.pop("relative regret", None)
    if not any(one.mean > 0 for one in figures["unproven solves"]):
        del figures["unproven solves"]
    details = {key.replace("_", " "): averages for key, averages in report.shown_details(setting).items()}
    columns = {
        heading: [_figure(one.mean) for one in averages] for heading, averages in (figures | details).items()
    }
    columns["runs"] = [_run_ids(one.runs) for one in figures["MSE"]]
    _print_table(f"Details for {spell_setting(setting)}" if setting else "Details", figures["MSE"], columns)
    for heading in filter(_LEGEND.__contains__, figures):
        out.print(f"{heading}: {_LEGEND[heading]}", style="dim")


def _print_choices(report: Report, setting: Setting) -> None:
    if choices := report.choices_in(setting):
        out.print()
    for choice in choices:
        fold = ", last fold" if report.data.folds > 1 else ""
        out.print(inert(f"{report.names()[choice.label]} (run {choice.run}{fold}): {choice.note}"))


def _rows_to_give(report: Report, verdict: Verdict) -> str:
    """Return the arguments to suggest after `dflboard decide RUN` for this study, such as "HISTORY --next 1"."""
    if kind_of(report.study.problem).takes_stock:
        return "HISTORY --stock STOCK"
    is_external = verdict.decide_with and report.study.method(verdict.decide_with.label).needs_predictions
    rows = "FEATURES" if report.data.period is None else "HISTORY --next 1"
    return f"{rows} --predictions PREDICTIONS" if is_external else rows


def _print_verdict(verdict: Verdict, rows: str) -> None:
    out.print()
    out.print(inert(verdict.sentence), style="bold")
    for line in filter(None, [*verdict.notes, verdict.advice]):
        out.print(inert(line))
    if choice := verdict.decide_with:
        scenarios = f" --scenarios {choice.scenarios}" if choice.scenarios else ""
        out.print(f"To decide with it: dflboard decide {choice.run} {rows}{scenarios}")


def _print_table(title: str, rows: Iterable[Average], columns: Mapping[str, Iterable[str]]) -> None:
    """Print a table with a row for each method in `rows`. `columns` maps each heading to its cells, in that order."""
    cells = zip((row.name for row in rows), *columns.values(), strict=True)
    print_frame(title, pd.DataFrame(cells, columns=["method", *columns]))


def _spread(row: Average) -> str:
    figure = _figure(row.mean) + (f" ± {_figure(row.sd, 2)}" if row.sd > 0 else "")
    not_done = ", ".join(f"{count} {status}" for status, count in row.not_done.items())
    return f"{figure} ({not_done})" if row.seeds and not_done else not_done or figure


def _figure(value: float, digits: int = 4) -> str:
    return "-" if math.isnan(value) else number(value, digits, trailing_zeros=False)


def _run_ids(runs: list[int]) -> str:
    return " ".join(map(str, runs if len(runs) <= 5 else [*runs[:4], "..."]))
