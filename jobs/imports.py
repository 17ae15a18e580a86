"""Loading the libraries quickly."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def lasting() -> Iterator[None]:
    """For imports, whose objects live as long as the process: the garbage collector need never search them."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
