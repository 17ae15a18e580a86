"""`dflboard adopt`, `plans`, `score`, `rollback` and `remove`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.commands.console import emit, inert, tell, warn
from app.commands.options import (
    DateOrderOption,
    DecimalOption,
    EncodingOption,
    HomeOption,
    JsonOption,
    LabelOption,
    RunArgument,
    SheetOption,
)
from core.errors import counted

if TYPE_CHECKING:
    from db.plans.names import Plan

NameArgument = Annotated[str, typer.Argument(metavar="NAME", help="The plan's name.")]
SHOWN_INSTANCES = 20


def adopt(run_id: RunArgument, name: NameArgument, home_path: HomeOption = None) -> None:
    """Put a run into use under a name, or move the name to it."""
    from app.commands.opening import opened
    from db.plans import names

    with opened(home_path) as home:
        tell_run(names.adopt(home, run_id, name))


def rollback(name: NameArgument, home_path: HomeOption = None) -> None:
    """Move a plan back to the run that it used before. Its record stays."""
    from app.commands.opening import opened
    from db.plans.names import go_back

    with opened(home_path) as home:
        tell_run(go_back(home, name))


def remove(
    name: NameArgument,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask before removing a record.")] = False,
    home_path: HomeOption = None,
) -> None:
    """Remove a plan and its record for good. Its studies stay."""
    from app.commands.opening import opened
    from db.plans.names import get_plan, remove_plan

    with opened(home_path) as home:
        plan = get_plan(home, name)
        if plan.instances and not yes:
            question = f"Remove '{plan.name}' and its record of {counted(plan.instances, 'decision')}?"
            typer.confirm(question, abort=True, err=True)
        remove_plan(home, name)
    tell(f"Removed the plan '{plan.name}'.")


def plans(as_json: JsonOption = False, home_path: HomeOption = None) -> None:
    """List the plans, each with its run."""
    from app.commands.opening import opened
    from db.plans.names import list_plans

    with opened(home_path) as home:
        found = list_plans(home)
    listed = [_described(plan) for plan in found]
    warn([notice for plan in found for notice in plan.notices])
    if as_json:
        emit(json.dumps({"plans": listed}, indent=2) + "\n")
    elif not listed:
        tell("There are no plans. Put a run into use with: dflboard adopt RUN NAME")
    else:
        columns = ("name", "run", "method", "study", "instances", "earlier_runs")
        print_table(["plan", "run", "method", "study", "decisions", "other runs"], columns, listed)


def score(
    name: NameArgument,
    outcomes: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FILE]", help="What happened, in the study's form. Without it, nothing is added."
        ),
    ] = None,
    label: LabelOption = None,
    as_json: JsonOption = False,
    decimal: DecimalOption = None,
    date_order: DateOrderOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    home_path: HomeOption = None,
) -> None:
    """Take a file with what happened, and print the plan's track record."""
    from app.commands.opening import opened
    from core.decisions.request import ReadingOptions
    from core.evaluation.formats import number
    from core.plans import reviewing
    from core.tables import Files
    from db.plans.store import open_plan

    dialect = ReadingOptions(decimal=decimal, date_order=date_order, sheet=sheet, encoding=encoding).dialect
    with opened(home_path) as home:
        plan = open_plan(home, name)
        if outcomes is None:
            record = reviewing.track_record(plan)
        else:
            record = reviewing.score(plan, Files(Path.cwd()), str(outcomes), label=label, dialect=dialect)
    warn(record.warnings if as_json else record.further_warnings)
    if as_json:
        emit(json.dumps(record.to_dict(), indent=2) + "\n")
        return
    figures = {"achieved": "plan", "baseline": record.baseline_name, "best": "best"}
    if record.follows_baseline:
        del figures["baseline"]
    rows = [
        vars(line)
        | {key: number(getattr(line, key)) for key in figures}
        | {"known": f"{line.known}/{line.rows}" + (f", {line.sold_out} sold out" if line.sold_out else "")}
        for line in record.lines[-SHOWN_INSTANCES:]
    ]
    if rows:
        headers = ["decision", "run", "outcomes", *figures.values()]
        print_table(headers, ("instance", "run", "known", *figures), rows)
    typer.echo(inert(record.sentence))


def tell_run(plan: "Plan") -> None:
    tell(f"The plan '{plan.name}' now decides with run {plan.run.id} ({plan.run.label}).")


def _described(plan: "Plan") -> dict[str, Any]:
    waiting = plan.next_run
    return {
        "name": plan.name,
        "run": plan.run.id,
        "method": plan.run.label,
        "study": plan.run.study_id,
        "instances": plan.instances,
        "earlier_runs": [one.run.id for one in plan.runs if one.run.id != plan.run.id],
        "next_run": waiting and {"run": waiting.id, "status": waiting.status, "objection": plan.objection},
    }


def print_table(headers: list[str], keys: tuple[str, ...], rows: list[dict[str, Any]]) -> None:
    from rich.table import Table
    from rich.text import Text

    from app.commands.styled import out

    table = Table(box=None, pad_edge=False)
    for header in headers:
        table.add_column(Text(inert(header)), overflow="fold")
    for row in rows:
        cells = (
            ", ".join(map(str, row[key])) if isinstance(row[key], list) else str(row[key]) for key in keys
        )
        table.add_row(*(Text(inert(cell)) for cell in cells))
    out.print(table)
