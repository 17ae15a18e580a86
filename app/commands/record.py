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
    rename: Annotated[str | None, typer.Option(metavar="NEW", help="Give the list this name.")] = None,
    withdraw: Annotated[
        bool, typer.Option("--withdraw", help="Take the list out of force. It stays in the record.")
    ] = False,
    restore: Annotated[bool, typer.Option("--restore", help="Put a withdrawn list back in force.")] = False,
    as_json: JsonOption = False,
    raw: RawOption = False,
    home_path: HomeOption = None,
) -> None:
    """Print a plan's lists with their versions, or one list's decisions. Or rename or withdraw a list."""
    from app.answers import RecordOptions, record_json
    from app.commands.opening import opened
    from app.tables.plans import version_table
    from core.errors import InputError
    from core.plans.amending import rename_list, restore_list, withdraw_list
    from core.plans.reading_back import recorded_decisions
    from core.tables.writing import to_csv
    from db.plans.store import open_plan

    with opened(home_path) as home:
        if amendments := (rename is not None) + withdraw + restore:
            if amendments > 1 or list_name is None or version is not None:
                raise InputError(
                    "Give a list's name with one of --rename, --withdraw and --restore, and no --version.",
                    code="conflicting_options",
                )
            if rename is not None:
                rename_list(open_plan(home, name), list_name, rename)
            else:
                (withdraw_list if withdraw else restore_list)(open_plan(home, name), list_name)
            list_name = None  # so that all the lists are printed, as they now stand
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
