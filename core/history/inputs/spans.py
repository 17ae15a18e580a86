"""Numbers of periods in words, such as "four weeks", for telling users what an input from the past is."""

from core.history.dates.clock import Clock

_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def span(periods: int, clock: Clock) -> str:
    """Name a length of time in the largest unit that divides it: weeks, days, or the clock's own periods."""
    units = (("week", 7 * clock.per_day), ("day", clock.per_day), (clock.noun, 1))
    noun, count = next((noun, periods // size) for noun, size in units if size and periods % size == 0)
    return f"{_NUMBERS[count - 1] if count <= len(_NUMBERS) else count} {noun}{'s' * (count != 1)}"


def on_average(periods: int, clock: Clock) -> str:
    return f"on average over the last {span(periods, clock).removeprefix('one ')}"
