"""How many tabs watch a running study. The more there are, the less often each is refreshed."""

import time
from threading import Lock
from uuid import uuid4

import streamlit as st

FEW = 4  # tabs that are refreshed at the full pace
SLOWEST = 4  # times as slow as that
GONE_SECONDS = 20  # a tab that has not asked for this long is closed, or hidden


class Watchers:
    def __init__(self) -> None:
        self._seen: dict[str, float] = {}
        self._lock = Lock()

    def note(self, tab: str, now: float) -> None:
        with self._lock:
            self._seen[tab] = now

    def slowdown(self, now: float) -> int:
        """Return the factor by which to lengthen the time between two refreshes, given how many tabs are watching."""
        with self._lock:
            self._seen = {tab: seen for tab, seen in self._seen.items() if now - seen < GONE_SECONDS}
            count = len(self._seen)
        return 1 if count <= FEW else 2 if count <= 2 * FEW else SLOWEST


_WATCHERS = Watchers()


def note_this_tab() -> None:
    _WATCHERS.note(st.session_state.setdefault("watcher", uuid4().hex), time.monotonic())


def slowdown() -> int:
    return _WATCHERS.slowdown(time.monotonic())
