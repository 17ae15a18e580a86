"""What long work is doing just now, as one line of text that never stands still.

The work names its stage with `Watch.at`, and its loops count their turns with `Count`. A thread of the `Watch` reads
both twice a second, so the line goes on changing during a solve. Where nothing watches, counting does nothing.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic
from typing import Self, TypeVar

BEAT_SECONDS = 0.5
BRIEF_SECONDS = 1.0  # a loop is not shown before it has run this long
STILL_SECONDS = 2.0  # a line that has not changed for this long says so
LONG_SECONDS = 5.0  # less time left than this is not worth telling

T = TypeVar("T")
_WATCH: ContextVar["Watch | None"] = ContextVar("watch", default=None)


class Count:
    """Counts the turns of a loop for the length of a `with` block. Without a `total`, it only names some work."""

    def __init__(self, noun: str, total: int = 0) -> None:
        self.noun, self.total, self.done = noun, total, 0
        self.solving = 0  # how many solves the current turn is made of
        self.began = self.advanced = monotonic()
        self._counts = watch.counts if (watch := _WATCH.get()) else []

    def __enter__(self) -> Self:
        self._counts.append(self)
        return self

    def __exit__(self, *error: object) -> None:
        self._counts.remove(self)

    def advance(self, turns: int = 1) -> None:
        self.done, self.advanced = self.done + turns, monotonic()

    def __str__(self) -> str:
        turn = min(self.done + 1, self.total)
        return f"{self.noun} {turn:,} of {self.total:,}" if self.total > 1 else self.noun


def counting(items: Iterable[T], noun: str, total: int, *, solving: int = 0) -> Iterator[T]:
    """Yield `total` items, and count each as a turn of a loop. `solving` is the solves that each one takes."""
    with Count(noun, total) as count:
        count.solving = solving
        for item in items:
            yield item
            count.advance()


def is_watched() -> bool:
    return _WATCH.get() is not None


def time_left(seconds: float) -> str:
    """Word an estimate, no more exactly than it deserves."""
    if seconds < 55:
        return f"{5 * max(round(seconds / 5), 1)} s left"
    return f"{round(seconds / 60)} min left" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h left"


class Watch:
    """Follows some work, and passes its line to `show`: at each new stage, and regularly while `watching`."""

    def __init__(self, show: Callable[[str], None]) -> None:
        self.counts: list[Count] = []  # the outermost loop comes first
        self.stage, self.done, self._may_end_early = "", 0.0, False
        self._show, self._lock = show, threading.RLock()
        # The time and the share of the stage's first step, and of its latest.
        self._first = self._latest = monotonic(), 0.0
        self._news, self._news_since = "", monotonic()

    @contextmanager
    def watching(self, stage: str) -> Iterator[None]:
        """Follow the loops of a `with` block, which begins at `stage`. Nothing is shown after the block ends."""
        ended, token = threading.Event(), _WATCH.set(self)

        def beat() -> None:
            while not ended.wait(BEAT_SECONDS):
                self.show()

        thread = threading.Thread(target=beat, name="watch", daemon=True)
        thread.start()
        try:
            self.at(stage)
            yield
        finally:
            ended.set()
            thread.join()
            _WATCH.reset(token)

    def at(self, stage: str, done: float = 0.0, *, may_end_early: bool = False) -> None:
        """Note the share of a stage that is done."""
        with self._lock:
            is_new = stage != self.stage
            if is_new or done != self.done:
                self._latest = monotonic(), done
            if done < self.done or (is_new and not self.done):  # a share that goes on spans several stages
                self._first = self._latest
            self.stage, self.done, self._may_end_early = stage, done, may_end_early
            if is_new:
                self.show()

    def show(self) -> None:
        with self._lock:
            self._show(self._line(monotonic()))

    def _line(self, now: float) -> str:
        counts = [count for count in self.counts.copy() if now - count.began >= BRIEF_SECONDS]
        parts = [f"{self.stage}, {self.done:.0%}" if self.done >= 0.01 else self.stage, *map(str, counts)]
        if (news := ", ".join(parts)) != self._news:
            self._news, self._news_since = news, now
        solving = next((count for count in reversed(counts) if count.solving), None)
        if solving and (seconds := now - solving.advanced) >= STILL_SECONDS:
            what = "one solve has" if solving.solving == 1 else f"{solving.solving:,} solves have"
            parts.append(f"{what} taken {seconds:.0f} s")
        elif (seconds := now - self._news_since) >= STILL_SECONDS:
            parts.append(f"still working after {seconds:.0f} s")
        return ", ".join(parts + self._estimate(now, counts))

    def _estimate(self, now: float, counts: list[Count]) -> list[str]:
        """Tell the time left of the stage or, until that has made a step, of the outermost loop that has."""
        (began, first), (stepped, done) = self._first, self._latest
        if done > first:
            seconds = (stepped - began) * (1 - done) / (done - first) - (now - stepped)
            text = f"{'at most' if self._may_end_early else 'about'} {time_left(seconds)}"
        elif count := next((count for count in counts if count.done), None):
            seconds = (count.advanced - count.began) * count.total / count.done - (now - count.began)
            text = f"about {time_left(seconds)} until {count.noun} {count.total:,}"
        else:
            return []
        return [text] if seconds >= LONG_SECONDS else []
