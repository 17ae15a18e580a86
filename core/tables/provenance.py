"""A table that is stored as Parquet keeps the name and row numbers of the user's file, for messages."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from core.arrays import Selection
from core.tables.table import Content, Table

_KEY = "dflboard_source"


def with_source(frame: pd.DataFrame, table: Table, rows: Selection = slice(None)) -> pd.DataFrame:
    """Note in a frame's `attrs` which file and which rows of `table` it came from.

    To save space, row numbers are noted only where they do not count on by one.
    """
    steps = np.diff(table.lines[rows], prepend=0)
    jumps = np.flatnonzero(steps != 1)
    frame.attrs[_KEY] = {"name": table.name, "rows": jumps.tolist(), "steps": steps[jumps].tolist()}
    return frame


def as_in_source(content: Content, metadata: Mapping[bytes, bytes] | None) -> Content:
    """Restore the file name and row numbers that `with_source` noted, if the Parquet `metadata` has them."""
    with suppress(LookupError, TypeError, ValueError, OverflowError):
        source = json.loads((metadata or {})[b"PANDAS_ATTRS"])[_KEY]
        steps = np.ones(len(content.lines), np.int64)
        steps[source["rows"]] = source["steps"]
        return replace(content, source=str(source["name"]), lines=steps.cumsum())
    return content
