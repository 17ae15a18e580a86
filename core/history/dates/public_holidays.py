"""A country's public holidays as an input."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from core.arrays import Ints
from core.errors import Key, Notice, listing
from core.history.dates.clock import Clock
from core.rows.encoding import Input

_KINDS = ("a holiday", "before a holiday", "after a holiday", "ordinary")
_COMPARED_YEAR = 2025


def holiday_input(name: str, country: str, clock: Clock, periods: Ints) -> Input:
    """Make an input from a country's public holidays, with a value for each of the `periods`.

    For days or shorter periods it is a category: a holiday, before one, after one, or ordinary. For longer
    periods it counts their holidays.
    """
    import holidays

    starts, ends = (clock.first_days(periods + step) for step in (0, 1))
    first, last = np.array([starts.min() - 1, ends.max() + 1]).astype("datetime64[Y]").astype(int) + 1970
    code, _, region = country.partition("-")
    dates = np.array(
        sorted(holidays.country_holidays(code, region or None, range(first, last + 1))), "datetime64[D]"
    )
    if not clock.per_day:
        return Input(
            f"{name} (holidays)",
            (np.searchsorted(dates, ends) - np.searchsorted(dates, starts)).astype(float),
        )
    kinds = np.select([np.isin(starts + step, dates) for step in (0, 1, -1)], [0, 1, 2], 3)
    return Input(f"{name} (holiday)", kinds, _KINDS, wording="The day is {value}")


def regional_holidays(country: str | None) -> Iterator[Notice]:
    """Warn if a country is given without a region, and so lacks several holidays that most of its regions keep."""
    if country is None or "-" in country:
        return
    import holidays

    national = holidays.country_holidays(country, years=_COMPARED_YEAR)
    regions = national.subdivisions
    kept = Counter(day for one in regions for day in holidays.country_holidays(country, one, _COMPARED_YEAR))
    lacking = sum(day not in national and count > len(regions) / 2 for day, count in kept.items())
    if lacking > 1:
        yield Notice(
            "regional_holidays",
            Key("country", country),
            f" leaves out {lacking} holidays that most of its regions keep. Name the region: "
            f"{listing([f'{country}-{region}' for region in regions], 30)}.",
        )
