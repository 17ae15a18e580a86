"""The subcommands, and the options that come before any of them."""

from typing import Annotated

import typer

from app.commands.backup import backup
from app.commands.compare import compare
from app.commands.compile import compile
from app.commands.decide import decide
from app.commands.example import example
from app.commands.plans import adopt, plans, remove, rollback, score
from app.commands.record import record
from app.commands.refit import refit
from app.commands.reproduce import reproduce
from app.commands.run import cancel, resume, run
from app.commands.serve import serve
from core.version import __version__

# Typer's own tracebacks can show local variables, and so users' data.
cli = typer.Typer(
    no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
)
for command in (
    serve,
    run,
    compare,
    decide,
    refit,
    adopt,
    plans,
    score,
    record,
    rollback,
    remove,
    example,
    reproduce,
    resume,
    cancel,
    backup,
    compile,
):
    cli.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"dflboard {__version__}")
        raise typer.Exit


@cli.callback()
def _main_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Find which way of training a predictor gives the best decisions on your data, then make them."""
