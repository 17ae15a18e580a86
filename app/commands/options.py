"""The options that several subcommands share."""

from pathlib import Path
from typing import Annotated, Literal, TypeAlias

import typer

from core.errors import InputError

Output: TypeAlias = Literal["tables", "json", "latex"]

HomeOption = Annotated[
    Path | None,
    typer.Option(
        "--home",
        metavar="DIR",
        help="Where studies are stored. Default: DFLBOARD_HOME, else your user data folder.",
    ),
]
WorkersOption = Annotated[
    int | None,
    typer.Option(
        "--workers",
        envvar="DFLBOARD_WORKERS",
        min=1,
        max=1_024,
        metavar="N",
        help="How many runs train at once. Default: as many as the cores and memory allow.",
    ),
]
SchedulerOption = Annotated[
    str | None,
    typer.Option(
        "--scheduler",
        envvar="DFLBOARD_SCHEDULER",
        metavar="ADDRESS",
        help="Train on the Dask cluster with this scheduler.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object instead of tables.")]
RunArgument = Annotated[int, typer.Argument(metavar="RUN", help="The id of a run that is done.")]
RunOrPlanArgument = Annotated[
    str, typer.Argument(metavar="RUN|NAME", help="The id of a run that is done, or a plan's name.")
]
StudyArgument = Annotated[int, typer.Argument(metavar="STUDY", help="The id of a stored study.")]
StudiesArgument = Annotated[list[int], typer.Argument(metavar="STUDY...", help="The ids of stored studies.")]
LatexOption = Annotated[
    bool, typer.Option("--latex", help="Print only the table of the headline metric, as LaTeX for booktabs.")
]
LabelOption = Annotated[
    str | None,
    typer.Option(
        metavar="TEXT", help="For a plan whose lists no column names: this list's name in the record."
    ),
]
RawOption = Annotated[
    bool, typer.Option("--raw", help="Leave text as it is, even where a spreadsheet would run it.")
]
DecimalOption = Annotated[str | None, typer.Option(metavar=".|,", help="The file's decimal mark.")]
DateOrderOption = Annotated[
    Literal["day-first", "month-first"] | None, typer.Option(help="How the file's dates are written.")
]
SheetOption = Annotated[str | None, typer.Option(metavar="NAME", help="The workbook's sheet to read.")]
EncodingOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The file's encoding, such as cp1250.")
]


def output_of(as_json: bool, as_latex: bool) -> Output:
    if as_json and as_latex:
        raise InputError(
            "Give either --json or --latex. `dflboard resume STUDY` prints a finished study again.",
            code="conflicting_options",
        )
    return "json" if as_json else "latex" if as_latex else "tables"


def run_id_in(run_or_plan: str) -> int | None:
    """Return the run's id that an argument gives, or None if it is a plan's name, which always has a letter."""
    try:
        return int(run_or_plan)
    except ValueError:
        return None
