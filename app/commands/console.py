"""The terminal. Results go to standard output, and all else to standard error."""

import logging
import re
import sys
from collections.abc import Iterable

from core.errors import Notice

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def inert(text: str) -> str:
    """Replace the control characters that a terminal would obey with U+FFFD. Tabs and line feeds stay."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def tell(text: str) -> None:
    """Print a message on standard error. While a progress bar is shown, Rich keeps the text clear of it."""
    sys.stderr.write(f"{inert(text)}\n")


def warn(warnings: Iterable[Notice]) -> None:
    for warning in warnings:
        tell(f"Warning: {warning.message}")


def emit(text: str | bytes) -> None:
    """Write a result to standard output: as UTF-8 whatever the locale, and with its line ends as they are."""
    sys.stdout.flush()
    # With PYTHONUNBUFFERED set, `sys.stdout.buffer` would write what fits on the disk and report no error.
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        output.write(text if isinstance(text, bytes) else text.encode())


class ConsoleHandler(logging.Handler):
    """A logging handler that prints each record with `tell`."""

    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())
