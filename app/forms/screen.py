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
from streamlit.runtime.scriptrunner import get_script_run_ctx


@dataclass
class Screen:
    shown: set[str] = field(default_factory=set)  # the keys of the last complete run, and of those since
    drawn: set[str] = field(default_factory=set)  # the keys of this run
    # In a session's first run, by widget id: the name and the content of each file that the browser already shows.
    inherited: dict[str, tuple[str, bytes | None]] = field(default_factory=dict)

    def draw(self, key: str | None, tag: str = "") -> str:
        """Note that a widget is being drawn, and return the Streamlit key to give it.

        It keeps its last `key` if the browser still shows it, and otherwise gets a new one that ends in `tag`.
        """
        key = key if key is not None and key in self.shown else uuid4().hex + tag
        self.shown.add(key)
        self.drawn.add(key)
        return key

    def inherit(self, tag: str) -> tuple[str, bytes | None] | None:
        """Return the name and content of the file that an uploader showed before this session began, and forget it.

        The uploader is the one whose key ended with `tag`. The content is None if a restart of the server lost it,
        and the result is None if there was no file.
        """
        return next((self.inherited.pop(key) for key in list(self.inherited) if key.endswith(tag)), None)


def screen() -> Screen:
    """Return the record of the widgets that this browser tab shows."""
    if "screen" not in st.session_state:
        st.session_state["screen"] = Screen(inherited=dict(_reported_uploads()))
    return st.session_state["screen"]


def _reported_uploads() -> Iterator[tuple[str, tuple[str, bytes | None]]]:
    """Yield (widget id, (file name, content)) for each upload that the browser says it shows.

    The content is None if it was uploaded before the server restarted. A tab that was left open over a restart gets a
    new session, which knows none of its widgets' keys.
    """
    if (context := get_script_run_ctx()) is None:
        return
    for state in context.session_state.get_widget_states():
        for file in state.file_uploader_state_value.uploaded_file_info:
            held = context.uploaded_file_mgr.get_files(context.session_id, [file.file_id])
            yield state.id, (file.name, held[0].data if held else None)


@contextmanager
def drawing() -> Iterator[None]:
    """Track which widgets one run of a page draws. Only a run that finishes marks the others as gone."""
    screen().drawn = set()
    yield
    screen().shown, screen().inherited = set(screen().drawn), {}
