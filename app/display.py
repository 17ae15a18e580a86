"""The pieces that every page shows in the same way: refusals, warnings, tables and charts."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from app.charts.style import specification, to_svg
from app.text import plain
from core.errors import InputError

_MIME = {
    "csv": "text/csv",
    "html": "text/html",
    "json": "application/json",
    "svg": "image/svg+xml",
    "tex": "application/x-tex",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "zip": "application/zip",
}


@contextmanager
def refusals() -> Iterator[None]:
    """Show an InputError as its one message, and go on after the block."""
    try:
        yield
    except InputError as error:
        st.error(plain(error), icon=":material/error:")


def warnings(messages: Iterable[str]) -> None:
    for message in messages:
        st.warning(plain(message), icon=":material/warning:")


def table(frame: pd.DataFrame, key: str | None = None) -> None:
    """A small table of text, without its index. Unlike `st.dataframe`, it can be read aloud and searched."""
    escaped = frame.map(plain).set_axis([plain(name) for name in frame.columns], axis="columns")
    st.container(key=key).table(escaped, border="horizontal", hide_index=True)


def chart(drawing: alt.TopLevelMixin | dict[str, Any], name: str, save: bool = True) -> None:
    """A chart or its `specification`, with a download as SVG. `name` is unique on the page."""
    spec = drawing if isinstance(drawing, dict) else specification(drawing)
    with st.container(key=f"chart-{name}", gap=None):
        st.vega_lite_chart(spec=spec, theme=None, width="stretch")
        if save:
            with st.container(horizontal_alignment="right"):
                download("SVG", f"{name}.svg", lambda: to_svg(spec), quiet=True)


def download(label: str, name: str, make: Callable[[], str | bytes], quiet: bool = False) -> None:
    """A button whose file is made only when it is clicked. `name` is unique on the page."""
    st.download_button(
        label,
        make,
        file_name=re.sub(r"[^\w.-]+", "-", name).strip("-."),
        mime=_MIME[name.rpartition(".")[2]],
        key=f"download-{name}",
        on_click="ignore",
        type="tertiary" if quiet else "secondary",
        size="small" if quiet else None,
        icon=":material/download:",
    )
