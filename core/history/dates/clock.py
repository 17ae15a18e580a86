"""The `Clock`, which numbers a history's periods, and how its period is found from the dates."""

from dataclasses import dataclass, replace
from math import gcd
from typing import Self

import numpy as np

from core.arrays import Ints, Texts, sorted_distinct
from core.history.dates.zones import DAY, HOUR, Zone, instants_of, spell_offset
from core.rows.options import Period

MONDAY = 4  # days from 1970-01-01 to the first Monday
SECONDS = {"minute": 60, "15min": 900, "30min": 1_800, "hour": HOUR, "day": DAY, "week": 7 * DAY}
NOUNS = {
    ("15min", 1): "quarter hour",
    ("30min", 1): "half hour",
    ("week", 2): "fortnight",
    ("month", 3): "quarter",
    ("month", 12): "year",
}
REGULAR_STEPS = 24  # so many equal steps at one end of a file show that its step has changed


def infer_period(dates: np.ndarray) -> Period:
    """Guess the period of some dates, such as "hour", "day" or "month". Irregular times of day give "day".

    The dates may be several such periods apart: see `regular_stride`.
    """
    distinct = sorted_distinct(dates)
    seconds = distinct.astype(np.int64)
    if _differ(seconds % DAY):
        return _infer_time_of_day(seconds)
    steps = np.diff(seconds // DAY)
    if len(steps) == 0:
        return "day"
    months = np.diff(distinct.astype("datetime64[M]")).astype(np.int64)
    if len(steps) > 2 and (steps == 28).all():
        return "week"
    if months.all() and (27 < np.median(steps) < 32 or (np.median(steps) > 31 and (steps % 7).any())):
        return "month"
    return "week" if not (steps % 7).any() else "day"


def _infer_time_of_day(seconds: Ints) -> Period:
    if not _differ(seconds % HOUR):
        return "hour"
    steps = np.diff(seconds)
    for period in ("30min", "15min"):
        at_an_end = any(
            (end == SECONDS[period]).all() for end in (steps[:REGULAR_STEPS], steps[-REGULAR_STEPS:])
        )
        if not _differ(seconds % SECONDS[period]) and (np.median(steps) < HOUR or at_an_end):
            return period
    if steps.min() > 60 and not (steps % 60).any() and regular_stride(seconds // 60) > 1:
        return "minute"
    return "day"  # these are the time stamps of transactions, which people plan for by the day


def _differ(numbers: Ints) -> bool:
    return bool((numbers != numbers[:1]).any())


def regular_stride(counts: Ints) -> int:
    """Return the usual step between the sorted distinct `counts` if all steps are multiples of it, or else 1."""
    steps = np.diff(sorted_distinct(counts))
    stride = int(np.gcd.reduce(steps))
    return stride if len(steps) > 2 and np.mean(steps == stride) > 0.5 else 1


def are_month_ends(dates: np.ndarray) -> bool:
    """Whether every date is the last day of its month."""
    return bool(((dates.astype("datetime64[D]") + 1).astype("datetime64[M]") > dates).all())


def per_day(period: Period) -> int:
    """How many periods a day of 24 hours has. 0 for weeks and months."""
    return DAY // SECONDS[period] if period in SECONDS else 0


@dataclass(frozen=True)
class Clock:
    """Converts between times and numbered periods.

    Periods shorter than a day are numbered without gap or repeat across a clock change.
    """

    period: Period
    shift: int = 0  # seconds from 1970-01-01 00:00 to the start of period 0, or months if those are counted
    zone: Zone | None = None  # for periods shorter than a day, where it is known
    stride: int = 1  # how many of `period` make one period: 2 for fortnights
    marks_end: bool = False  # whether the date that `starts` gives a week is its last day

    @classmethod
    def of(cls, period: Period, local: Ints, zone: Zone | None = None) -> Self:
        """Make the clock that counts in `period`, aligned with the `local` times, which are seconds since 1970.

        Weeks start on those times' weekday, or on Monday if they have several. `zone` is kept only for
        periods under a day.
        """
        if period == "week":
            weekdays = np.unique(local // DAY % 7)
            return cls(period, DAY * (int(weekdays[0]) if len(weekdays) == 1 else MONDAY))
        if zone is None or per_day(period) <= 1:
            return cls(period)
        return cls(period, int(-zone(local[:1])[0] % SECONDS[period]), zone)  # India's hours start at :30 UTC

    def every(self, stride: int, local: Ints) -> Self:
        """Return a clock whose periods are `stride` times as long, such as fortnights from weeks.

        They start at the `local` times, if those are all a whole number of such periods apart.
        """
        if stride == 1 or (self.period != "month" and HOUR % (stride * self.seconds) == 0):
            return replace(self, stride=stride)
        wall = replace(self, zone=None, shift=0) if self.zone else self  # such steps keep to the wall clock
        phases = np.unique(wall.count(local) % stride)
        phase = int(phases[0]) if len(phases) == 1 else 0
        if self.period != "month":
            return replace(wall, stride=stride, shift=wall.shift + phase * self.seconds)
        ends = len(phases) == 1 and are_month_ends(local.astype("datetime64[s]"))
        return replace(wall, stride=stride, shift=(phase + ends) % stride)

    @property
    def noun(self) -> str:
        """What one period is called, such as "day" or "fortnight"."""
        if self.stride == 1:
            return NOUNS.get((self.period, 1), self.period)
        return NOUNS.get((self.period, self.stride), f"{self.stride}-{self.period} period")

    @property
    def seconds(self) -> int:
        """The length of a period in seconds. A clock that counts months has none."""
        return SECONDS[self.period] * self.stride

    @property
    def is_longer_than_day(self) -> bool:
        return self.period == "month" or self.seconds > DAY

    @property
    def per_day(self) -> int:
        """How many periods make a day. 0 if they do not divide one."""
        return 0 if self.period == "month" or DAY % self.seconds else DAY // self.seconds

    @property
    def cycle(self) -> int:
        """The number of periods after which opening times repeat.

        That is a week's worth, or a year's for months. It is 1 for other periods that do not divide a day,
        such as weeks.
        """
        return 12 // gcd(12, self.stride) if self.period == "month" else 7 * self.per_day or 1

    def count(self, seconds: Ints) -> Ints:
        """Return the number of the period that each time falls in.

        The times are seconds since 1970: in UTC if the clock has a time zone, and otherwise on the local clock.
        """
        if self.period == "month":
            months = seconds.astype("datetime64[s]").astype("datetime64[M]").astype(np.int64)
            return (months - self.shift) // self.stride
        return (seconds - self.shift) // self.seconds

    def at(self, dates: np.ndarray) -> Ints:
        """Return the number of the period that each local time falls in. A repeated hour counts as its first."""
        local = dates.astype("datetime64[s]").astype(np.int64) + self._before_label
        return self.count(instants_of(local, self.zone)[0] if self.zone else local)

    def starts(self, periods: Ints) -> np.ndarray:
        """The local time at which each period starts."""
        if self.period == "month":
            return (periods * self.stride + self.shift).astype("datetime64[M]").astype("datetime64[s]")
        return (self._seconds(periods) + self._offsets(periods)).astype("datetime64[s]")

    def first_days(self, periods: Ints) -> np.ndarray:
        """The first day of each period. It differs from `starts` where a week is labelled by its last day."""
        return (self.starts(periods) - self._before_label).astype("datetime64[D]")

    def on_wall(self, periods: Ints) -> Ints:
        """Renumber periods by the wall clock, so that 08:00 is a whole number of days from every other 08:00."""
        return self.starts(periods).astype(np.int64) // self.seconds if self.zone else periods

    def is_weekend(self, periods: Ints) -> np.ndarray:
        return ~np.is_busday(self.starts(periods).astype("datetime64[D]"))

    def before(self, periods: Ints, lag: int) -> Ints:
        """The periods `lag` earlier. A lag of whole days keeps the clock time across a clock change."""
        if self.zone is None or lag % self.per_day:
            return periods - lag
        return periods - lag + (self._offsets(periods) - self._offsets(periods - lag)) // self.seconds

    def spell(self, periods: Ints, *, offsets: bool = True) -> Texts:
        """Write each period's start in ISO form. With `offsets`, add its UTC offset if the clock has a zone."""
        spelled = np.datetime_as_string(self.starts(periods), unit="m" if per_day(self.period) > 1 else "D")
        if self.zone is None or not offsets:
            return spelled.astype(object)
        distinct, codes = np.unique(self._offsets(periods), return_inverse=True)
        return spelled.astype(object) + np.array([*map(spell_offset, distinct)], dtype=object)[codes]

    @property
    def _before_label(self) -> int:
        """The seconds from a period's first day to the date that labels it: 0, unless its last day does."""
        return self.seconds - DAY if self.marks_end else 0

    def _seconds(self, periods: Ints) -> Ints:
        return periods * np.int64(self.seconds) + self.shift

    def _offsets(self, periods: Ints) -> Ints:
        return self.zone(self._seconds(periods)) if self.zone else np.zeros_like(periods)


@dataclass(frozen=True)
class Horizons:
    """Numbers the horizons: the days or weeks whose periods are decided together.

    Where each period is decided by itself, it is its own horizon.
    """

    clock: Clock
    calendar: Clock  # counts the horizons. Where each period is decided by itself, this is `clock`

    @classmethod
    def of(cls, clock: Clock, horizon: Period | None) -> Self:
        return cls(clock, Clock(horizon, MONDAY * DAY if horizon == "week" else 0) if horizon else clock)

    def containing(self, periods: Ints) -> Ints:
        """The horizon that each period lies in."""
        return periods if self.calendar is self.clock else self.calendar.at(self.clock.starts(periods))

    def firsts(self, horizons: Ints) -> Ints:
        """The first period of each horizon."""
        return horizons if self.calendar is self.clock else self.clock.at(self.calendar.starts(horizons))

    def periods(self, horizon: int) -> Ints:
        """The periods of one horizon."""
        return np.arange(*self.firsts(np.array([horizon, horizon + 1])))

    def cutoffs(self, periods: Ints, lead: int) -> Ints:
        """Return for each period the newest one whose target is known when it is decided, `lead` horizons ahead."""
        if self.calendar is self.clock:
            return periods - lead
        distinct, codes = np.unique(self.containing(periods), return_inverse=True)
        return self.firsts(distinct - lead + 1)[codes] - 1
