"""`dflboard record`."""

import json
from typing import Annotated

import typer

from app.commands.console import emit, tell
from app.commands.options import HomeOption, JsonOption, RawOption
from app.commands.plans import NameArgument, print_table


def record(
    name: NameArgument,
    list_name: Annotated[
        str | None, typer.Argument(metavar="[LIST]", help="The name or date of the list to print, as CSV.")
    ] = None,
    version: Annotated[
        int | None,
        typer.Option(metavar="N", help="Print this version of the list, even if it is superseded."),
    ] = None,
    as_json: JsonOption = False,
    raw: RawOption = False,
    home_path: HomeOption = None,
) -> None:
    """Print a plan's lists with their versions, or one list's recorded decisions."""
    from app.answers import RecordOptions, record_json
    from app.commands.opening import opened
    from app.tables.plans import version_table
    from core.plans.reading_back import recorded_decisions
    from core.tables.writing import to_csv
    from db.plans.store import open_plan

    with opened(home_path) as home:
        if list_name is not None and not as_json:
            emit(to_csv(recorded_decisions(open_plan(home, name), list_name, version), raw))
            return
        printed = record_json(home, name, RecordOptions(list=list_name, version=version))
    if as_json:
        emit(json.dumps(printed, indent=2) + "\n")
    elif not printed["lists"]:
        tell(f"The plan '{printed['plan']}' has decided nothing yet.")
    else:
        table = version_table(printed["lists"]).rename(columns=str.lower)
        print_table(list(table), tuple(table), table.to_dict("records"))
