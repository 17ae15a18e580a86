"""`dflboard decide`."""

import json
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from app.commands.console import emit, tell, warn
from app.commands.options import (
    DateOrderOption,
    DecimalOption,
    EncodingOption,
    HomeOption,
    JsonOption,
    LabelOption,
    RawOption,
    RunOrPlanArgument,
    SheetOption,
    run_id_in,
)
from app.text import gap_note
from jobs.environment import importing_without_gc


@importing_without_gc()  # on a usual file, imports are most of its time
def decide(
    context: typer.Context,
    run_or_plan: RunOrPlanArgument,
    features: Annotated[
        Path,
        typer.Argument(metavar="FEATURES", help="The new rows. They need no values for what is predicted."),
    ],
    stock: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="For goods that keep: each item's on_hand, and due_1, due_2 and so on."
        ),
    ] = None,
    in_stock: Annotated[
        str | None, typer.Option(metavar="FILE", help="A newer version of the study's in_stock file.")
    ] = None,
    predictions: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="For a run of `external`: your predictions for the new rows."),
    ] = None,
    scenarios: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Scenarios to decide on. Default: the best on validation."),
    ] = None,
    buffer: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="Plan for more demand, such as 0.1 for 10%, or for less."),
    ] = None,
    set: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="Change a known number, such as k=150, for this call."
        ),
    ] = None,
    next: Annotated[
        int | None,
        typer.Option(
            "--next",
            min=1,
            metavar="N",
            help="Decide the N periods, or horizons, after a history's last known value.",
        ),
    ] = None,
    periods: Annotated[
        bool,
        typer.Option("--periods", help="For a schedule: a row per period, such as its forecast and cover."),
    ] = False,
    date: Annotated[
        datetime | None,
        typer.Option(
            "--date",
            formats=["%Y-%m-%d", "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M"],
            metavar="DATE",
            help="Decide a history from this date on, such as 2025-03-14. Later values are not used.",
        ),
    ] = None,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="ITEM", help="Leave an item out. Another may take its place.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN", help="Copy a column, such as a phone number. The plan does not store it."
        ),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add each item's rank, distance from the cut and three reasons.")
    ] = False,
    range: Annotated[
        bool,
        typer.Option("--range", help="Add an accurate forecast and its 80% range, whichever method decides."),
    ] = False,
    groups: Annotated[
        bool, typer.Option("--groups", help="Print each group's share of the list instead of the list.")
    ] = False,
    holdout: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE", help="For a plan with a trial: give this share of the list no offer, by lot."
        ),
    ] = None,
    pilot: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE", help="For a plan with a log: give this share of the places to others, by lot."
        ),
    ] = None,
    label: LabelOption = None,
    replace: Annotated[
        bool,
        typer.Option(
            "--replace", help="For a plan: supersede a list that has a holdout, outcomes or a name."
        ),
    ] = False,
    anew: Annotated[
        bool, typer.Option("--anew", help="For a plan: decide again on rows that an earlier run has decided.")
    ] = False,
    as_json: JsonOption = False,
    raw: RawOption = False,
    decimal: DecimalOption = None,
    date_order: DateOrderOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    home_path: HomeOption = None,
) -> None:
    """Print a run's or a plan's decisions for new rows, as CSV. A plan also records them."""
    from app.answers import decide_with_plan, decide_with_run, printed_json
    from app.commands.opening import opened
    from core.decisions.printing import printed_table
    from core.decisions.request import DecisionRequest
    from core.tables import Files
    from core.tables.writing import to_csv

    # The parameters above give the options their help. Their values reach the request by name.
    options = {name: context.params[name] for name in DecisionRequest.options()}
    request = DecisionRequest.from_options(Files(Path.cwd()), str(features), options)
    with opened(home_path) as home:
        if (run_id := run_id_in(run_or_plan)) is None:
            # Nobody can act on a list that is not printed, so it must not supersede the one in the record.
            decided = decide_with_plan(home, run_or_plan, request, record=as_json or not groups)
        else:
            decided = decide_with_run(home, run_id, request)
    if as_json:
        printed = json.dumps(printed_json(decided, request), indent=2) + "\n"
    else:
        printed = to_csv(printed_table(decided, request), raw)
    warn(decided.warnings)
    if decided.gap:
        tell(gap_note(decided.gap))
    emit(printed)
