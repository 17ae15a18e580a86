"""What a page may know about the person in front of it."""

from html import escape

import streamlit as st

from app.access.settings import Access

_LONGEST_NAME = 100
_access = Access()


def configure(access: Access) -> None:
    """Store the access settings for the pages. The server calls it once, as Streamlit passes a page no arguments."""
    global _access
    _access = access


def owner() -> str | None:
    """Return the visitor's user name from the proxy's header. None if --owner-header is unset, or the header blank."""
    if not _access.owner_header:
        return None
    # A proxy that adds its header to the browser's, instead of replacing it, puts its own last.
    values = st.context.headers.get_all(_access.owner_header)
    name = values[-1].encode("latin-1").decode(errors="replace") if values else ""
    return name.strip()[:_LONGEST_NAME] or None


def logout_link() -> None:
    """Show the link to log out. It is HTML, since Streamlit's own links stay within its pages or open a new tab."""
    if _access.password:
        url, style = escape(f"{_access.base_path}/logout"), "color: inherit; font-size: 0.875rem"
        st.html(f'<p style="text-align: right"><a href="{url}" style="{style}">Log out</a></p>')
