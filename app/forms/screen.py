"""Which of a form's widgets the browser still shows.

A browser forgets a widget once a run has ended without it. If the widget came back under the same key, a browser that
lags would first report the old one, so be sent no value, and then draw and report it blank. Under a new key, Streamlit
sends the value until the browser has reported it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from uuid import uuid4

import streamlit as st


@dataclass
class Screen:
    shown: set[str] = field(default_factory=set)  # the keys of the last complete run, and of those since
    drawn: set[str] = field(default_factory=set)  # the keys of this run

    def draw(self, key: str | None) -> str:
        """Return the key for a widget that had `key`: the same if it is still shown, and otherwise a new one."""
        key = key if key is not None and key in self.shown else uuid4().hex
        self.shown.add(key)
        self.drawn.add(key)
        return key


def screen() -> Screen:
    """Return the record of the widgets that this browser tab shows."""
    return st.session_state.setdefault("screen", Screen())


@contextmanager
def drawing() -> Iterator[None]:
    """Wrap one run of a page. One that is interrupted takes nothing off the screen."""
    screen().drawn = set()
    yield
    screen().shown = set(screen().drawn)
