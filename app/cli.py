"""The `dflboard` command."""

import atexit
import errno
import gc
import logging
import os
import signal
import sys
from contextlib import suppress

from app.commands.console import ConsoleHandler, tell
from app.commands.registry import cli
from core.errors import InputError
from jobs.environment import ONE_THREAD


def invoke(arguments: list[str] | None = None) -> None:
    """Run the command, and exit with 0 when done, 1 when a run failed, or 2 for bad input."""
    try:
        cli(arguments, prog_name="dflboard")
    except InputError as error:
        tell(f"Error: {error}")
        sys.exit(2)


def main() -> None:
    os.environ.update(ONE_THREAD)  # as in a worker, so that `decide` repeats a run's arithmetic
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # unwind, to stop the workers
    # Otherwise Python spends half a second collecting the libraries' objects on its way out.
    atexit.register(gc.freeze)
    log = logging.getLogger("jobs")
    log.addHandler(ConsoleHandler())
    log.propagate = False
    try:
        invoke()
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO):
            raise
        with suppress(OSError):
            tell(f"Error: The output is incomplete: {error.strerror}. Check that its disk has free space.")
        os._exit(1)  # a normal exit would try to write the buffered output again, and fail again
