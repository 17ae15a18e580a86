"""`dflboard example`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from app.commands.console import tell
from app.commands.options import HomeOption
from core.errors import InputError, listing, suggestion


def example(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="Leave it out to list them.")] = None,
    folder: Annotated[Path | None, typer.Argument(metavar="DIR", help="Where to write its files.")] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="Change a setting of its generator, such as degree=6."
        ),
    ] = None,
    home_path: HomeOption = None,  # unused, but a script may pass it to every subcommand
) -> None:
    """List the examples, or write one's data and study.toml into a folder."""
    from core.examples.registry import EXAMPLES

    if name is None:
        width = max(map(len, EXAMPLES))
        for key, entry in EXAMPLES.items():
            needs = "" if entry.available else f" (needs: pip install {entry.package})"
            typer.echo(f"{key:{width}}  {entry.title}{needs}")
        return
    if name not in EXAMPLES:
        raise InputError(f"There is no example '{name}'. {suggestion(name, EXAMPLES)}", code="unknown_name")
    if folder is None:
        raise InputError(
            f"Name a folder for the files, as in: dflboard example {name} {name}", code="missing_option"
        )
    _write(EXAMPLES[name].with_settings(_read_settings(settings or [])).files(), folder)
    tell(f"{EXAMPLES[name].summary}\n{EXAMPLES[name].credit}")
    typer.echo(f"dflboard run {shlex.quote(str(folder / 'study.toml'))}")


def _read_settings(given: list[str]) -> dict[str, str]:
    settings = {key.strip(): value.strip() for key, _, value in (one.partition("=") for one in given)}
    if len(settings) < len(given) or not all(settings.values()):
        raise InputError("--set: give each setting once, with a number, such as degree=6.", code="bad_option")
    return settings


def _write(files: dict[str, bytes], folder: Path) -> None:
    from db.errors import storage_errors
    from db.store import write_atomically

    with storage_errors(folder):
        present = [name for name in files if (folder / name).exists()]
        if differing := [name for name in present if (folder / name).read_bytes() != files[name]]:
            raise InputError(
                f"{folder} already holds a different {listing(differing)}, so nothing was written. "
                "Choose another folder.",
                code="bad_option",
            )
        for name in files.keys() - present:
            write_atomically(folder / name, files[name])
