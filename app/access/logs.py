"""Keeps users' data out of the server's log.

An exception's text, a warning's text and the arguments of a library's message can all quote a cell or a
column's name. What is left says what went wrong and where in the code.
"""

import logging
import traceback
import warnings
from collections.abc import Iterator
from typing import Any

_OWN = ("app", "core", "db", "jobs")
log = logging.getLogger(__name__)


def keep_data_out_of_logs() -> None:
    """Strip the text of exceptions and warnings from this process's log from now on.

    It acts where records are made, because Streamlit replaces handlers.
    """
    logging.setLogRecordFactory(_record)
    warnings.showwarning = _show_warning


def _record(*arguments: Any, **keywords: Any) -> logging.LogRecord:
    record = logging.LogRecord(*arguments, **keywords)
    if (record.name or "").partition(".")[0] not in _OWN:
        # asyncio lists the objects concerned, exceptions among them, below its first line.
        text = record.msg.partition("\n")[0] if isinstance(record.msg, str) else type(record.msg).__name__
        record.msg, record.args = text, ()
    if record.exc_info and record.exc_info[1]:
        summary = traceback.TracebackException.from_exception(record.exc_info[1])
        record.exc_text = "\n".join(_frames(record.exc_info[1], summary))
        record.exc_info = None
    return record


def _frames(error: BaseException, summary: traceback.TracebackException) -> Iterator[str]:
    """Yield the traceback of each exception in a chain, the cause first, with its type but not its message."""
    # The summary has no cycles, which a chain of exceptions can have.
    earlier = summary.__cause__ or summary.__context__
    if earlier and (cause := error.__cause__ or error.__context__):
        yield from _frames(cause, earlier)
    yield f"Traceback (most recent call last):\n{''.join(summary.stack.format())}{type(error).__name__}"


def _show_warning(
    message: object, category: type[Warning], filename: str, lineno: int, file: Any = None, line: Any = None
) -> None:
    log.warning("%s at %s, line %d", category.__name__, filename, lineno)
