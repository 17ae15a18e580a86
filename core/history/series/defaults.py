"""The lags, windows and season of a history whose study leaves them open."""

from core.errors import InputError, Key
from core.history.dates.clock import SECONDS, Clock
from core.rows.options import History

_SEASONS = {"day": 7, "week": 52, "month": 12}
_WINDOWS = {"day": (7, 28), "week": (4, 13), "month": (3, 12)}


def with_defaults(history: History, clock: Clock, span: int) -> History:
    """Return `history` with its period, season, lags, windows and scale filled in where the study left them unset.

    `span` is the number of periods that the file covers.
    """
    day = clock.per_day
    if history.horizon:
        season, lags = 7 * day, _horizon_lags(history, clock)
    else:
        usual = _season(clock)
        season = history.season or (usual if span >= 2 * usual else 1)
        first = -(-history.lead // season) * season
        seasonal = range(first, first + (4 if day else 1) * season, season)
        weekly = [7 * day] if day > 1 and history.lead <= 7 * day else []
        lags = {history.lead, history.lead + 1, *seasonal, *weekly}
    windows = _WINDOWS.get(clock.period, (day, 7 * day) if day else _WINDOWS["day"])
    chosen: dict[str, object] = {
        "period": clock.period,
        "season": season,
        "lags": tuple(sorted(lags)),
        "windows": windows,
        "scale": "own",
    }
    if clock.stride > 1:
        chosen["stride"] = clock.stride
    return history.model_copy(update={key: chosen[key] for key in chosen if getattr(history, key) is None})


def _season(clock: Clock) -> int:
    """How many periods make the usual cycle: a day for hours, a week for days, and a year for weeks and months."""
    if clock.period == "day":
        return _SEASONS["day"]  # every seventh date has the same weekday, whatever the stride
    count, rest = divmod(_SEASONS.get(clock.period, 0), clock.stride)
    return clock.per_day or (1 if rest else count)


def _horizon_lags(history: History, clock: Clock) -> set[int]:
    """Return the default lags, in periods, for a history that is decided a day or a week at a time.

    They reach the same time in the two newest known days or weeks, and in the two newest known weeks. A
    horizon of under two periods is refused, and so are stated lags that are too short to be known.
    """
    horizon, week = str(history.horizon), 7 * clock.per_day
    size = SECONDS[horizon] // clock.seconds if week else 0
    if size < 2:
        raise InputError(
            Key("horizon", horizon),
            f" decides the periods of a {horizon} together, but this history counts in {clock.noun}s. Leave it out",
            *((", or choose ", Key("horizon", "week"), ".") if week else (".",)),
            code="conflicting_options",
        )
    shortest = history.lead * size
    if history.lags and min(history.lags) < shortest:
        raise InputError(
            f"the lag {min(history.lags)} reaches targets that are not yet known when a {horizon} is decided. "
            f"Lags count periods, so the shortest is {shortest}.",
            code="leak",
            at=("data", "history", "lags"),
        )
    weekly = -(-shortest // week) * week
    return {shortest, shortest + size, weekly, weekly + week}


def periods_per_year(clock: Clock) -> int:
    """How many periods make twelve months or 52 weeks, or 0 if no whole number does."""
    periods, rest = divmod(_SEASONS[clock.period] if clock.period in ("week", "month") else 0, clock.stride)
    return 364 * clock.per_day or (0 if rest else periods)
