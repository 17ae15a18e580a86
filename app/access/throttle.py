"""Slows the guessing of the password."""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class RateLimit:
    """A rate of wrong guesses: `burst` at once, and from then on one every `seconds`."""

    burst: int
    seconds: float

    def wait(self, debt: float) -> float:
        return max(0.0, debt - (self.burst - 1) * self.seconds)


EACH_ADDRESS = RateLimit(burst=5, seconds=15)
ALL_TOGETHER = RateLimit(burst=60, seconds=1)  # against a guesser with many addresses


class Throttle:
    """Limits wrong guesses at a password or token.

    A leaky bucket: each wrong guess adds some seconds of debt, which runs down as time passes.

    A guess that comes too early is refused unread instead of being delayed, so that sending many at
    once gains nothing and holds no connection open.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._paid_at: dict[str, float] = {}
        self._all_paid_at = clock()

    def wait(self, address: str) -> float:
        """Return how many seconds this address must wait before it may guess again."""
        now = self._clock()
        own_debt = self._paid_at.get(address, now) - now
        return max(EACH_ADDRESS.wait(own_debt), ALL_TOGETHER.wait(self._all_paid_at - now))

    def record_failure(self, address: str) -> None:
        now = self._clock()
        self._paid_at = {other: moment for other, moment in self._paid_at.items() if moment > now}
        self._paid_at[address] = self._paid_at.get(address, now) + EACH_ADDRESS.seconds
        self._all_paid_at = max(self._all_paid_at, now) + ALL_TOGETHER.seconds
