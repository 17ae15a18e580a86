"""Messages through a worker's standard streams, which are all that a child process inherits on every system."""

import os
import pickle
from collections.abc import Iterator
from contextlib import suppress
from threading import Lock
from typing import IO, Any


class Sender:
    """Pickles messages into a pipe, from any thread."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe, self._lock = pipe, Lock()

    def __call__(self, message: object) -> None:
        pickled = pickle.dumps(message)
        with self._lock:
            self._pipe.write(pickled)
            self._pipe.flush()


def received(pipe: IO[bytes]) -> Iterator[Any]:
    """Yield the messages from a pipe until its other end closes, and then close it."""
    with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            yield pickle.load(pipe)


def take_standard_streams() -> list[int]:
    """Return new descriptors of standard input, output and error, and point the usual ones at the null device.

    Then no library can read a message, or print into one. What it prints may also quote the data.
    """
    taken, null = [os.dup(stream) for stream in range(3)], os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(null, stream)
    os.close(null)
    return taken
