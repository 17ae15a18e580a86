"""The pieces that every page shows in the same way: refusals, warnings, tables and charts."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

import altair as alt
import pandas as pd
import streamlit as st
from streamlit import runtime

from app.text import plain
from core.charts.style import panels, specification, to_svg
from core.errors import InputError
from core.tables.writing import to_csv

_MIME = {
    "csv": "text/csv",
    "html": "text/html",
    "json": "application/json",
    "svg": "image/svg+xml",
    "tex": "application/x-tex",
    "toml": "application/toml",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "zip": "application/zip",
}


@contextmanager
def refusals() -> Iterator[None]:
    """Catch an InputError in the block, show its message on the page, and carry on after the block."""
    try:
        yield
    except InputError as error:
        st.error(plain(error), icon=":material/error:")


def warnings(messages: Iterable[str]) -> None:
    for message in messages:
        st.warning(plain(message), icon=":material/warning:")


def table(frame: pd.DataFrame, key: str | None = None) -> None:
    """Show a small table of text, without its index. Unlike `st.dataframe`, it can be read aloud and searched."""
    escaped = frame.map(plain).set_axis([plain(name) for name in frame.columns], axis="columns")
    st.container(key=key).table(escaped, border="horizontal", hide_index=True)


def csv_download(frame: pd.DataFrame, name: str) -> None:
    """Show a button under a table that downloads it as CSV. `name` is unique on the page."""
    with st.container(horizontal_alignment="right"):
        download("CSV", f"{name}.csv", lambda: to_csv(frame), quiet=True)


def chart(drawing: alt.TopLevelMixin | dict[str, Any], name: str, save: bool = True) -> None:
    """Show an Altair chart or its Vega-Lite dict. `save` adds a download as SVG. `name` is unique on the page."""
    spec = drawing if isinstance(drawing, dict) else specification(drawing)
    with st.container(key=f"chart-{name}", gap=None):
        for panel in panels(spec):
            st.vega_lite_chart(spec=panel, theme=None, width="stretch")
        if save:
            with st.container(horizontal_alignment="right"):
                download("SVG", f"{name}.svg", lambda: to_svg(spec), quiet=True)


def download(label: str, name: str, make: Callable[[], str | bytes], quiet: bool = False) -> None:
    """Show a button that makes a file and downloads it. Every download uses this. `name` is unique on the page.

    `st.download_button` hands over the file of the page as it was drawn before the click, which misses a
    value that was typed and not yet entered. This button draws the page again and makes the file while it
    does, so the two always agree.
    """
    with st.container(width="content", gap=None):
        if st.button(
            label,
            key=f"download-{name}",
            type="tertiary" if quiet else "secondary",
            size="small" if quiet else None,
            icon=":material/download:",
        ):
            with refusals():
                _send(name, make())


def _send(name: str, content: str | bytes) -> None:
    """Have the browser save a file, by opening it as an attachment in a hidden frame."""
    click = uuid4().hex  # a new address for each click, or the browser would not fetch the same file twice
    path = runtime.get_instance().media_file_mgr.add(
        content.encode() if isinstance(content, str) else content,
        _MIME[name.rpartition(".")[2]],
        click,
        file_name=re.sub(r"[^\w.-]+", "-", name).strip("-."),
        is_for_static_download=True,
    )
    base = f"/{st.get_option('server.baseUrlPath')}".rstrip("/")
    st.iframe(f"{base}{path}?{click}", alt="Download")
