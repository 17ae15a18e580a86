"""`dflboard reproduce`."""

from typing import TYPE_CHECKING, Annotated

import typer

from app.commands.compare import train_suite
from app.commands.console import emit, tell
from app.commands.options import HomeOption, JsonOption, SchedulerOption, WorkersOption
from app.text import duration
from core.errors import InputError, suggestion

if TYPE_CHECKING:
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
    from jobs.supervisor import Supervisor

    if name not in PAPERS:
        raise InputError(f"There is no paper '{name}'. {suggestion(name, PAPERS)}", code="unknown_name")
    paper = PAPERS[name]
    with opened(home_path, create=True) as home:
        reproduction = Reproduction(home, paper, quick)
        tell(
            f"{paper.title}: what is left should take about {duration(reproduction.expected_seconds(workers))}."
        )
        all_done = train_suite(home, reproduction.queue(), Supervisor(home, workers, scheduler))
        cells = reproduction.cells()
    if as_json:
        described = {"paper": name, "quick": quick, "cells": [cell.to_dict() for cell in cells]}
        emit(to_json(described | {"findings": paper.findings(cells), "notes": paper.notes}) + "\n")
    else:
        _print(paper, quick, cells)
    if not all_done:
        raise typer.Exit(1)


def _print(paper: "Paper", quick: bool, cells: "list[Cell]") -> None:
    from app.commands.styled import out
    from app.commands.tables import print_frame
    from app.tables.papers import AT_LIMIT_NOTE, FIGURES_NOTE, side_by_side

    out.print(paper.title, style="bold")
    out.print(paper.citation, FIGURES_NOTE, *([paper.reduced] if quick else []), sep="\n")
    for table in paper.tables:
        frame = side_by_side(table, cells).rename(columns=lambda heading: heading.replace(": ", "\n"))
        print_frame(table.title, frame)
        if table.caption:
            out.print(table.caption)
        if any(cell.unproven for cell in cells if cell.table == table.name):
            out.print(AT_LIMIT_NOTE)
    for heading, sentences in (("Findings", paper.findings(cells)), ("Where we differ", paper.notes)):
        out.print(f"\n{heading}", style="bold")
        out.print("\n".join(f"- {sentence}" for sentence in sentences))
