"""A history's rows for the periods to come. Deciding needs them, and training leaves them out."""

import numpy as np

from core.errors import Location, Notice, counted, listing
from core.history.entries.reading import read_targets, rows_with_targets
from core.history.request import HistoryRequest
from core.rows.rows import Rows


def without_blank_future(request: HistoryRequest) -> tuple[Rows, tuple[Notice, ...]]:
    """Return the rows without those dated after the last target, and a warning if there were any.

    A file with a column per item keeps them, since its blanks are skipped anyway.
    """
    rows, date, columns = request.rows, request.data.instance[0], request.quantity.columns
    if not rows.can_be_dates(date):
        return rows, ()
    has_target = rows_with_targets(read_targets(request))
    if has_target.all() or not has_target.any():
        return rows, ()
    dates = rows.dates(date)
    last = np.flatnonzero(has_target)[dates[has_target].argmax()]
    if not (later := dates > dates[last]).any():
        return rows, ()
    notice = Notice(
        "blank_future",
        Location(rows.file(columns[0])),
        f" has {counted(int(later.sum()), 'row')} after {rows.text(date)[last]} with no value for "
        f"{listing(columns, most=3)}. Such rows are taken as still to be decided, and are left out of training.",
    )
    # In a file with a column per item, a blank already gives no entry.
    return rows.take(np.flatnonzero(~later)) if len(columns) == 1 else rows, (notice,)
