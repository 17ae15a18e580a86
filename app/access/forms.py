"""The login and logout pages. Each is one document, since no other file is served before a login."""

from html import escape
from importlib.resources import files
from string import Template
from urllib.parse import quote

from app import theme

_ASSETS = files("app") / "assets"
_PAGE = Template((files("app.access") / "page.html").read_text(encoding="utf-8"))


def login_form(action: str, destination: str, problem: str = "") -> str:
    alert = f'<p role="alert">{escape(problem)}</p>' if problem else ""
    fields = f"""<label for="password">Password</label>
      <input id="password" name="password" type="password" autocomplete="current-password" required autofocus>
      <input name="next" type="hidden" value="{escape(destination)}">
      {alert}"""
    return _page("Log in", action, fields, "Whoever hosts this dashboard has the password.")


def logout_form(action: str, home: str) -> str:
    fields = "<p>This ends your login in every tab of this browser. Training goes on.</p>"
    return _page("Log out", action, fields, f'<a href="{escape(home)}">Back to the dashboard</a>')


def _page(title: str, action: str, fields: str, footer: str) -> str:
    return _PAGE.substitute(
        title=title,
        action=escape(action),
        fields=fields,
        footer=footer,
        icon=_inline("icon.svg"),
        logo=_inline("logo.svg"),
        accent=theme.ACCENT,
        ink=theme.INK,
        muted=theme.MUTED,
        faint=theme.FAINT,
    )


def _inline(name: str) -> str:
    return f"data:image/svg+xml,{quote((_ASSETS / name).read_bytes())}"
