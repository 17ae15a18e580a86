"""Inputs from the columns that are known only afterwards, such as the same day's number of customers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.arrays import Floats
from core.errors import InputError, Key, Location, Notice, listing
from core.history.columns.roles import are_filled
from core.history.entries.entries import look_back
from core.history.entries.reading import read_targets, rows_with_targets
from core.history.inputs.spans import on_average
from core.history.inputs.timeline import REACH, Timeline
from core.history.request import HistoryRequest
from core.history.series.series import Series
from core.rows.encoding import Input
from core.rows.rows import Rows


@dataclass(frozen=True)
class PastColumn:
    """A column that is known only afterwards. Its newest known value and its recent mean are inputs."""

    name: str
    timeline: Timeline  # with the column's values in place of the targets

    @classmethod
    def of(cls, name: str, rows: Rows, timeline: Timeline) -> Self:
        """The past of the column `name` in the file's `rows`, as the targets' `timeline` would see it."""
        known = replace(timeline.known, targets=rows.numbers(name)[timeline.known.rows])
        if not len(known := known.take(known.written & ~np.isnan(known.targets))):
            raise InputError(
                Location(rows.file(name)),
                f": '{name}' is empty, but its earlier values are inputs. Fill it in.",
                code="no_data",
            )
        return cls(name, replace(timeline, known=known))

    def inputs(self) -> Iterator[Input]:
        """Yield two inputs: the column's newest known value, and its recent mean.

        With `scale = "own"`, they are standardised by the column's recent mean and deviation for that item.
        """
        timeline = replace(self.timeline)  # so that its working arrays are not kept
        for figure, values, when in self._figures(timeline):
            if relative := timeline.history.scale == "own":
                level, size = timeline.own_scale
                values = np.divide(values - level, size, out=np.zeros(len(level)), where=size > 0).clip(
                    -REACH, REACH
                )
            yield Input.from_past(self.name, figure, values, when, relative=relative)

    def in_own_units(self, one: Input) -> Input | None:
        """Return one of this column's `inputs` as it was before it was standardised, or None for any other input."""
        if one.past_of != self.name:
            return None
        own = (Input.from_past(self.name, *found) for found in self._figures(self.timeline))
        return next((other for other in own if other.figure == one.figure), None)

    def _figures(self, timeline: Timeline) -> Iterator[tuple[str, Floats, str]]:
        window = min(timeline.history.windows or (look_back(timeline.history),))
        yield "newest", timeline.means(1), "most recently"
        yield (
            f"mean of {window // timeline.parts}",
            timeline.means(window),
            on_average(window, timeline.clock),
        )


def unread_values(request: HistoryRequest, series: Series) -> Iterator[Notice]:
    """Warn if a new file gives values of `past_inputs` for the periods to decide, since those are not used."""
    rows, columns = request.rows, request.data.past_inputs
    if series.coming is None or not columns:
        return
    coming = series.coming.rows[series.coming.written]
    undecided = coming[~rows_with_targets(read_targets(request))[coming]]
    if filled := [column for column in columns if are_filled(rows, column)[undecided].any()]:
        yield Notice(
            "column_roles",
            Location(rows.file()),
            f" has {listing(filled)} for the periods to decide, but this run learned from earlier values only, "
            "and does not use these. If they are known ahead, run the study with them under ",
            Key("inputs"),
            ".",
        )
