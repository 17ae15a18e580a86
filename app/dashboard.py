"""The Streamlit entry: what every page has in common."""

from pathlib import Path

import streamlit as st

from app import navigation
from app.access.headers import PAGE_SETUP
from app.access.visitor import logout_link
from app.display import refusals
from app.forms.screen import drawing

_ASSETS = Path(__file__).parent / "assets"
_WIDTH = 1120


def main() -> None:
    # A Material icon here would be fetched from a font service.
    st.set_page_config(page_icon=str(_ASSETS / "icon.svg"), layout="wide")
    st.logo(str(_ASSETS / "logo.svg"), size="large")
    page = st.navigation(navigation.pages(), position="top")
    st.set_page_config(page_title=f"{page.title} · dflboard")
    st.html(PAGE_SETUP, unsafe_allow_javascript=True)
    with st.container(horizontal_alignment="center"), st.container(width=_WIDTH):
        with drawing(), refusals():
            page.run()
        logout_link()
