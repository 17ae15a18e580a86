"""The home folder that this server shows."""

import os
from pathlib import Path

import streamlit as st

from db.home import Home, open_home


def store() -> Home:
    """Return the open home folder. There is one for the whole process, shared by every tab."""
    return _opened(os.environ.get("DFLBOARD_HOME"))


@st.cache_resource(show_spinner=False)
def _opened(folder: str | None) -> Home:
    return open_home(Path(folder) if folder else None)
