"""Choices that the page's address keeps by their value, whatever words the widget shows for them."""

from collections.abc import Collection
from typing import Any

import streamlit as st


def kept_in_address(key: str, options: Collection[str], default: str) -> dict[str, Any]:
    """Return the keywords that keep a widget's value in the page's address.

    Streamlit's own `bind` would write the shown words there, and links break when those change.
    """
    if (linked := st.query_params.get(key, "")) in options:
        st.session_state[key] = linked
    elif st.session_state.get(key) not in options:
        st.session_state[key] = default
    return {"key": key, "on_change": lambda: st.query_params.update({key: st.session_state[key]})}
