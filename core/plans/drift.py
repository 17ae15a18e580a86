"""Whether the inputs of the latest decisions differ from the study's by more than chance and seasons explain.

A *gauge* is a statistic of one input: its mean, its spread, or the share of one value. A *reading* is a gauge's
value on one instance. The mean of the latest readings is compared with the readings of the study's own instances.
docs/reference/plans.md gives the rule.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from core.arrays import Floats, Ints, sums
from core.data.dataset import Dataset
from core.errors import Location, MessagePart, Notice, counted
from core.evaluation.formats import number, percent
from core.evaluation.interval import critical_t
from core.plans.record import Line
from core.rows.encoding import Input

WINDOWS = (1, 3, 7, 28, 112)  # how many of the latest instances are taken together
FALSE_ALARMS = 0.05 / 200  # at each look, so that 200 looks together raise one in under 5% of programmes
SMALLEST_SHIFT = 0.2  # standard deviations between rows. A smaller one is no warning, however certain
MOST_LEVELS = 10  # the commonest values of a category are watched
BEYOND_RANGE = 3.0  # how far dated readings must lie beyond all of the study's, in their short-term noise
YEAR = 360 * 86_400


def margin(deviation: float, skew: float, count: int, reference: int, tail: float) -> float:
    """Return how far the mean of `count` new values may lie above that of `reference` old ones by chance.

    It lies further with a chance of `tail`. It is Student's prediction interval, with the Cornish-Fisher term for a
    long tail on that side.
    """
    t = critical_t(max(reference - 1, 1), tail)
    return deviation * (t * math.sqrt(1 / count + 1 / reference) + max(skew, 0) * (t**2 - 1) / (6 * count))


def skewness(values: Floats) -> float:
    return float(((values - values.mean()) ** 3).mean() / values.std() ** 3) if np.ptp(values) else 0.0


@dataclass(frozen=True)
class Gauge:
    """A statistic by which one input is watched for drift, with its usual values in the study.

    It is the input's mean, its mean distance from the study's median, or the share of one category or of blanks.
    """

    input: str
    reads: Literal["mean", "spread", "share"]
    level: str = ""  # the value whose share is read. For a number, its blanks
    # A number is clipped to the outer two, and blanks get the middle.
    bounds: Sequence[float] = (0.0, 0.0, 0.0)
    # In the study: the readings' mean, standard deviation and skewness, and the deviation between rows.
    mean: float = 0.0
    deviation: float = 0.0
    skew: float = 0.0
    row_deviation: float = 0.0
    # If the instances are dated: the usual range for each of `WINDOWS`.
    ranges: Sequence[Sequence[float]] = ()
    # For a number: the study's figure without clipping, which is the one to report.
    true_mean: float = 0.0

    @cached_property
    def name(self) -> str:
        return f"{self.reads} {self.input} {self.level}"

    def read(self, one: Input, rows: Ints) -> Floats:
        """Return the values, (rows,), whose mean is this statistic of the input `one`.

        For a share they are 0 or 1. Otherwise they are the clipped numbers or, for a spread, their distances from
        the study's median. A blank counts as that median.
        """
        values = one.values[rows]
        if one.levels is not None:
            return (np.array(one.levels, dtype=object) == self.level)[values].astype(float)
        if self.reads == "share":
            return np.isnan(values).astype(float)
        low, middle, high = self.bounds
        values = np.nan_to_num(values, nan=middle).clip(low, high)
        return values if self.reads == "mean" else np.abs(values - middle)

    def read_true(self, one: Input, rows: Ints) -> Floats:
        """Return the input's unclipped numbers, (rows,), or for a spread their distances from the study's median.

        A blank is NaN. Warnings quote their mean.
        """
        values = one.values[rows].astype(np.float64)
        return values if self.reads == "mean" else np.abs(values - self.bounds[1])

    def true_reading(self, lines: Sequence[Line]) -> float | None:
        """Return this statistic, without clipping, over all the rows of these recorded lists. None if all are blank."""
        total, count = np.sum([line.input_totals[self.name] for line in lines], axis=0).tolist()
        return total / count if count else None

    def is_usual(self, reading: float, place: int) -> bool:
        """Whether `reading`, this statistic's mean over the last `WINDOWS[place]` lists, is like the study's.

        It is if it lies close to the study's mean, or within the range that a dated study's seasons covered. It
        also is if a dated study is too short to judge that window.
        """
        if abs(reading - self.mean) <= SMALLEST_SHIFT * self.row_deviation:
            return True
        if place >= len(self.ranges):
            return bool(self.ranges)  # a dated study that is too short for this window cannot judge it
        return self.ranges[place][0] <= reading <= self.ranges[place][1]

    def describe(self, reading: float, lines: Sequence[Line]) -> str:
        """Word this statistic on the recent lists beside the study's, as in "averages 12.0, against 8.00 in the study".

        `reading` is its clipped mean over the lists that `lines` summarise.
        """
        if self.reads == "share":
            what = f"'{self.level}'" if self.level else "blank"
            return f"is {what} on {percent(reading, 0)} of the rows, against {percent(self.mean, 0)} in the study"
        what = "averages" if self.reads == "mean" else "typically strays from its usual value by"
        true = self.true_reading(lines)
        return f"{what} {number(reading if true is None else true)}, against {number(self.true_mean)} in the study"


@dataclass(frozen=True)
class UsualInputs:
    """A summary of a study's inputs, with which new inputs are compared to notice drift."""

    gauges: Sequence[Gauge]
    units: int  # how many readings of each gauge the study gave
    unit_rows: float  # how many rows each was taken over
    by_row: bool  # whether the rows are one pool, so that each row of a new list is a reading of its own

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        layout, gauges = dataset.layout, []
        rows, sizes = np.arange(len(layout.rows)), np.diff(layout.offsets)
        is_short_history = dataset.history and layout.times is not None and np.ptp(layout.times) < YEAR
        for one in _watched(dataset).values():
            for gauge in _gauges(one):
                values = gauge.read(one, rows)
                if not np.ptp(values) or (is_short_history and gauge.reads == "spread"):
                    continue
                readings = sums(values, layout.offsets) / sizes
                gauge = replace(gauge, mean=float(readings.mean()), deviation=float(readings.std()))
                gauge = replace(gauge, skew=skewness(readings), row_deviation=float(values.std()))
                if gauge.reads != "share":
                    gauge = replace(gauge, true_mean=float(np.nanmean(gauge.read_true(one, rows))))
                if layout.times is not None:
                    unseen = _unseen_seasons(readings) if is_short_history else 0.0
                    gauge = replace(gauge, ranges=list(_ranges(readings, unseen)))
                gauges.append(gauge)
        return cls(gauges, len(layout), float(sizes.mean()), layout.deals_rows)

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{**stored, "gauges": [Gauge(**gauge) for gauge in stored["gauges"]]})

    def readings(self, dataset: Dataset, rows: Ints, offsets: Ints) -> list[dict[str, float]]:
        """Return, for each new instance, the value of every statistic that is watched for drift, by `Gauge.name`.

        `offsets` says where each instance starts in `rows`.
        """
        watched, names = _watched(dataset), [gauge.name for gauge in self.gauges]
        totals = [sums(gauge.read(watched[gauge.input], rows), offsets) for gauge in self.gauges]
        means = np.reshape(totals, (len(names), len(offsets) - 1)) / np.diff(offsets)
        return [dict(zip(names, own, strict=True)) for own in means.T.tolist()]

    def totals(self, dataset: Dataset, rows: Ints, offsets: Ints) -> list[dict[str, list[float]]]:
        """Return, for each new instance, [sum, count] of the unclipped values behind each watched mean and spread.

        They are keyed by `Gauge.name`, and leave blanks out. Warnings quote them.
        """
        watched, pairs = _watched(dataset), {}
        for gauge in (gauge for gauge in self.gauges if gauge.reads != "share"):
            values = gauge.read_true(watched[gauge.input], rows)
            summed = np.nan_to_num(values), (~np.isnan(values)).astype(float)
            pairs[gauge.name] = np.column_stack([sums(one, offsets) for one in summed]).tolist()
        return [{name: own[place] for name, own in pairs.items()} for place in range(len(offsets) - 1)]

    def warnings(self, lines: Sequence[Line], titles: Mapping[str, str] | None = None) -> Iterator[Notice]:
        """Yield a warning for each input whose values in the latest lists differ clearly from the study's.

        `lines` summarise the plan's lists, oldest first, and each must hold a value for all of `self.gauges`.
        `titles` name the inputs that dflboard derived.
        """
        drifted = set()
        for place, window in enumerate(window for window in WINDOWS if window <= len(lines)):
            sizes = np.array([line.rows for line in lines[-window:]])
            readings = [[line.inputs[gauge.name] for gauge in self.gauges] for line in lines[-window:]]
            means = np.average(readings, axis=0, weights=sizes if self.by_row else np.ones(window))
            count = int(sizes.sum()) if self.by_row else window
            # An instance that is smaller than the study's gives a noisier reading.
            smaller = max(float(np.mean(1 / sizes)) - 1 / self.unit_rows, 0.0)
            for gauge, reading in zip(self.gauges, means.tolist(), strict=True):
                if gauge.input in drifted or gauge.is_usual(reading, place):
                    continue
                if self._is_chance(gauge, reading - gauge.mean, count, smaller):
                    continue
                drifted.add(gauge.input)
                latest = "decision" if window == 1 else counted(window, "decision")
                title = (titles or {}).get(gauge.input, f"The input '{gauge.input}'")
                yield Notice(
                    "drift",
                    f"{title} has drifted. In the latest {latest} it {gauge.describe(reading, lines[-window:])}. ",
                    *_advice(gauge, reading, lines[-window:]),
                )

    def _is_chance(self, gauge: Gauge, shift: float, count: int, smaller: float) -> bool:
        """Whether chance explains that a statistic's mean over `count` instances lies `shift` from the study's.

        `smaller` adds the noise of instances that are smaller than the study's: it is their mean 1 / rows, less the
        study's.
        """
        deviation = math.sqrt(gauge.deviation**2 + smaller * gauge.row_deviation**2)
        tail = FALSE_ALARMS / (2 * len(self.gauges) * len(WINDOWS))
        return abs(shift) <= margin(deviation, gauge.skew * math.copysign(1, shift), count, self.units, tail)


def _advice(gauge: Gauge, reading: float, lines: Sequence[Line]) -> tuple[MessagePart, ...]:
    """Return the end of a drift warning, which says what to do.

    If the statistic has risen and one of the lists has a cell that may be mistyped, it names that cell.
    """
    cells = [line.suspects[gauge.input] for line in lines if gauge.input in line.suspects]
    if not cells or reading < gauge.mean:
        return ("Check how it is recorded, and if the change is real, retrain the plan.",)
    cell = max(cells, key=lambda cell: abs(cell["value"]))
    whose = f" for '{cell['item']}'" if cell["item"] else ""
    return (
        "First check ",
        Location(**cell["place"]),
        f": {cell['value']:,.10g}{whose} on {cell['date']} is far above the values before it. If it is mistyped, "
        "correct it and decide again. If the change is real and lasts, retrain the plan.",
    )


def _watched(dataset: Dataset) -> dict[str, Input]:
    """Return the inputs to watch: the file's own except dates, which always move on, and any that a history adds."""
    own = [one for one in dataset.inputs if one.name in dataset.kinds]
    return {one.name: one for one in (*own, *dataset.built.watched())}


def _gauges(one: Input) -> Iterator[Gauge]:
    if one.levels is not None:
        commonest = np.argsort(-np.bincount(one.values), kind="stable")[:MOST_LEVELS]
        yield from (Gauge(one.name, "share", one.levels[code]) for code in commonest)
    elif len(known := one.values[~np.isnan(one.values)]):
        # Clipped, so that a few wild values are no drift. They have a warning of their own.
        low, middle, high = np.quantile(known, [0.01, 0.5, 0.99]).tolist()
        reach = max(high - low, abs(middle))
        bounds = low - reach, middle, high + reach
        yield from (Gauge(one.name, reads, bounds=bounds) for reads in ("mean", "spread", "share"))


def _unseen_seasons(readings: Floats) -> float:
    """Return how much to widen a statistic's usual range, for the seasons that a short history has not shown.

    `readings` has its value on each of the study's instances. The result is 0 if there are at least 120 and they
    show no autocorrelation, and so no seasons.
    """
    centred, count = readings - readings.mean(), len(readings)
    if count >= 120 and centred[1:] @ centred[:-1] < 2 / math.sqrt(count) * (centred @ centred):
        return 0.0
    return float(max(4 * readings.std(), abs(readings.mean()) / 2))


def _ranges(readings: Floats, further: float) -> Iterator[tuple[float, float]]:
    """Yield the usual (low, high) of a statistic's moving mean for each of `WINDOWS` that the study is long enough for.

    `readings` has its value on each of the study's instances. The range that was seen is widened by the moving
    mean's noise, and by `further`.
    """
    for window in WINDOWS:
        lag = max(window, 7)
        if len(readings) < 2 * window + lag and window > 1:
            return
        means = np.convolve(readings, np.ones(window) / window, "valid")
        steps = means[lag:] - means[:-lag] if len(means) > 2 * lag else means - means.mean()
        slack = BEYOND_RANGE * math.sqrt(np.mean(steps**2) / 2) + further
        yield float(means.min() - slack), float(means.max() + slack)
