"""The pages, their URLs, and links between them. Each page is `show()` in the module of its name."""

from importlib import import_module
from typing import Literal, NoReturn, TypeAlias

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

Name: TypeAlias = Literal["home", "new", "study", "decide", "plan", "brief", "compare", "papers"]

# A page that is about one study or run is reached from there, and not from the menu.
_PAGES: dict[Name, tuple[str, Literal["visible", "hidden"]]] = {
    "home": ("Home", "visible"),
    "new": ("New study", "visible"),
    "study": ("Study", "hidden"),
    "decide": ("Decide", "hidden"),
    "plan": ("Plan", "hidden"),
    "brief": ("Brief", "hidden"),
    "compare": ("Compare", "visible"),
    "papers": ("Papers", "visible"),
}

# The widgets that keep their value in the address, and whose value means something for one study only.
_PER_STUDY = ("view", "at", "measure", "method", "decision")
_LONGEST_LIST = 5_000


def page(name: Name) -> st.Page:
    def show() -> None:
        import_module(f"app.pages.{name}").show()

    title, visibility = _PAGES[name]
    return st.Page(show, title=title, url_path=name, default=name == "home", visibility=visibility)


def pages() -> list[st.Page]:
    return [page(name) for name in _PAGES]


def link(name: Name, /, label: str, icon: str | None = None, **query: object) -> None:
    """Show a link to a page, which opens in this tab. `label` is Markdown."""
    st.page_link(page(name), label=label, icon=icon, query_params=_as_text(query))


def go(name: Name, /, **query: object) -> NoReturn:
    st.switch_page(page(name), query_params=_as_text(query))


def comes_from(name: Name, /) -> bool:
    """Whether the browser was on the page of this name just before the current run of the script."""
    context = get_script_run_ctx()  # `st.context.url` would give the page that it asked for
    return bool(context and context.context_info and context.context_info.url.endswith(f"/{name}"))


def requested(key: str) -> int | None:
    """Return the URL's query parameter `key` as a whole number, or None if it is absent or is not one."""
    return _whole_number(st.query_params.get(key, ""))


def requested_list(key: str) -> list[int]:
    """Return the different whole numbers that the URL's query parameter `key` lists, with commas between them."""
    numbers = map(_whole_number, st.query_params.get(key, "").split(",")[:_LONGEST_LIST])
    return list(dict.fromkeys(number for number in numbers if number is not None))


def turn_to(study_id: int) -> None:
    """Note which study the page now shows, and clear the choices that were made for another study.

    Streamlit would otherwise carry them over, and write them into the URL.
    """
    if st.session_state.get("shown study", study_id) != study_id:
        for key in _PER_STUDY:
            st.session_state.pop(key, None)
    st.session_state["shown study"] = study_id


def _whole_number(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 18 else None


def _as_text(query: dict[str, object]) -> dict[str, str]:
    return {key: str(value) for key, value in query.items() if value is not None}
