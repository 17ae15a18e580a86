"""Opening the home folder for a command, and closing it when the command ends."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from core.errors import InputError
from db.home import DATABASE, Home, home_folder, open_home
from jobs.environment import choose_kernel_cache


@contextmanager
def opened(given: Path | None, *, create: bool = False) -> Iterator[Home]:
    """Open the home folder for a `with` block. Without `create`, refuse one that has no database: it may be a typo."""
    folder = home_folder(given)
    if not create and not (folder / DATABASE).exists():
        raise InputError(
            f"No studies are stored in {folder}. Name the home folder with --home.", code="missing_file"
        )
    with closing(open_home(folder)) as home:
        choose_kernel_cache(folder)
        yield home
