"""The login and logout pages. Each is one document, since no other file is served before a login."""

from importlib.resources import files
from urllib.parse import quote

from jinja2 import StrictUndefined, Template

from app import theme
from core.charts.style import MUTED


def _data_url(name: str) -> str:
    return f"data:image/svg+xml,{quote((files('app') / 'assets' / name).read_bytes())}"


_SOURCE = (files("app.access") / "page.html").read_text(encoding="utf-8")
_PAGE = Template(_SOURCE, autoescape=True, undefined=StrictUndefined)


def render(title: str, **fields: str) -> str:
    """Return the HTML of the login or logout page.

    `title` is "Log in" or "Log out", and page.html shows which fields each takes.
    """
    return _PAGE.render(title=title, theme=theme, muted=MUTED, data_url=_data_url, **fields)
