"""`dflboard reproduce`."""

from typing import TYPE_CHECKING, Annotated

import typer

from app.commands.console import emit, tell
from app.commands.options import HomeOption, JsonOption, SchedulerOption, WorkersOption
from app.text import duration
from core.errors import InputError, counted, suggestion

if TYPE_CHECKING:
    from app.reproduction import Progress, Reproduction
    from core.papers.paper import Cell, Paper


def reproduce(
    name: Annotated[str, typer.Argument(metavar="PAPER", help="sfge or lodl.")],
    quick: Annotated[bool, typer.Option("--quick", help="Use less data, and take a few minutes.")] = False,
    as_json: JsonOption = False,
    home_path: HomeOption = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Run a paper's experiments and print our figures beside the paper's. Run again, it does what is left."""
    from app.commands.opening import opened
    from app.report import to_json
    from app.reproduction import Reproduction
    from core.papers.registry import PAPERS

    if name not in PAPERS:
        raise InputError(f"There is no paper '{name}'. {suggestion(name, PAPERS)}", code="unknown_name")
    paper = PAPERS[name]
    with opened(home_path, create=True) as home:
        reproduction = Reproduction(home, paper, quick)
        tell(f"{paper.title}: generating {counted(len(paper.experiments(quick)), 'data set')}.")
        parts = reproduction.queue()
        all_done = _train(reproduction, parts, workers, scheduler)
        cells = reproduction.cells(parts)
    if as_json:
        described = {"paper": name, "quick": quick, "cells": [cell.to_dict() for cell in cells]}
        emit(to_json(described | {"findings": paper.findings(cells), "notes": paper.notes}) + "\n")
    else:
        _print(paper, quick, cells)
    if not all_done:
        raise typer.Exit(1)


def _train(
    reproduction: "Reproduction", parts: "list[Progress]", workers: int | None, scheduler: str | None
) -> bool:
    from app.commands.training import await_studies
    from app.reproduction import expected_seconds, total_counts
    from db.runs import list_runs
    from jobs.supervisor import Supervisor

    counts = total_counts(parts)
    if counts.done == counts.total:
        return True
    tell(
        f"{counts.total - counts.done:,} of {counted(counts.total, 'run')} to do, which should take about "
        f"{duration(expected_seconds(parts, workers))}. If this is stopped, the same command does the rest."
    )
    studies = {part.study: part.experiment.name for part in parts if part.study}
    with Supervisor(reproduction.home, workers, scheduler) as supervisor:
        all_done = await_studies(reproduction.home, supervisor, list(studies))
    for study, name in studies.items():
        for run in list_runs(reproduction.home, study, status="failed"):
            tell(f"Run {run.id} ({name}, {run.label}) failed: {run.error}")
    return all_done


def _print(paper: "Paper", quick: bool, cells: "list[Cell]") -> None:
    from rich import box
    from rich.table import Table

    from app.commands.styled import out
    from app.tables.papers import AT_LIMIT_NOTE, FIGURES_NOTE, side_by_side

    out.print(paper.title, style="bold")
    out.print(paper.citation, FIGURES_NOTE, *([paper.reduced] if quick else []), sep="\n")
    for table in paper.tables:
        frame = side_by_side(table, cells)
        headings = (heading.replace(": ", "\n") for heading in frame.columns)
        grid = Table(*headings, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for row in frame.itertuples(index=False):
            grid.add_row(*row)
        # Squeezed into the terminal's width, figures would lose digits.
        grid.width = out.measure(grid, options=out.options.update_width(10_000)).maximum
        out.print(f"\n{table.title}", style="bold")
        out.print(*filter(None, [table.caption, grid]))
        if any(cell.unproven for cell in cells if cell.table == table.name):
            out.print(AT_LIMIT_NOTE)
    for heading, sentences in (("Findings", paper.findings(cells)), ("Where we differ", paper.notes)):
        out.print(f"\n{heading}", style="bold")
        out.print("\n".join(f"- {sentence}" for sentence in sentences))
