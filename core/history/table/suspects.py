"""Finds the cell of a history that is likeliest to be mistyped, so that a plan's warning of drift can name it."""

from dataclasses import asdict, replace
from typing import Any

from core.errors import Location
from core.history.entries.entries import look_back
from core.history.inputs.built import WATCHED
from core.history.inputs.spikes import lone_spikes
from core.history.table.table import HistoryTable


def suspect_cells(table: HistoryTable) -> dict[str, dict[str, Any]]:
    """Find the likeliest typo in a history's last week: the greatest value that is far above its item's others.

    Returns `{WATCHED: {"item", "date", "value", "place"}}`, where `place` has the fields of its `Location`,
    or {} if there is none.
    """
    known, clock, rows = table.series.known, table.series.clock, table.file_rows
    spikes = lone_spikes(known, look_back(table.series.history))
    is_recent = known.periods[spikes] > table.timeline.newest - (7 * clock.per_day or 1)
    if not len(spike := known.take(spikes[is_recent & known.written[spikes]][:1])):
        return {}
    (item,), (row,), (value,), place = spike.items, spike.rows, spike.targets, Location(rows.file())
    if table.quantity.columns:
        column = table.quantity.columns[item if table.items_in_columns else 0]
        place = rows.place(row, column)
        if rows.numbers(column)[row] != value:  # it is the sum of several rows
            place = replace(place, row=None)
    found = {"item": table.series.names[item], "date": clock.spell(spike.periods)[0], "value": float(value)}
    return {WATCHED: found | {"place": asdict(place)}}
