"""Logging in and out."""

import logging
import math
import re
from urllib.parse import parse_qsl, quote

from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from app.access.bodies import read_body
from app.access.forms import render
from app.access.sessions import SESSION_SECONDS, Sessions
from app.access.throttle import Throttle

log = logging.getLogger(__name__)

_FORM_BYTES = 16_384
# Browsers read a backslash as a slash and skip tabs, and take a leading // as the start of another host.
_LOCAL_URL = re.compile(r"(?!//)/[^\\\x00-\x20\x7f]*")


class Login:
    def __init__(self, sessions: Sessions, base_path: str) -> None:
        self.path, self.logout_path = f"{base_path}/login", f"{base_path}/logout"
        self._sessions = sessions
        self._base_path = base_path
        self._home = f"{base_path}/"
        self._throttle = Throttle()

    def is_logged_in(self, connection: HTTPConnection) -> bool:
        return self._sessions.is_valid(self._token(connection))

    def prompt(self, request: Request) -> Response:
        """Return the login form, which is shown in place of the page that was asked for."""
        query = request.scope["query_string"].decode("latin-1")
        return self._form(quote(request.scope["path"]) + (f"?{query}" if query else ""))

    async def log_in(self, request: Request) -> Response:
        if request.method != "POST":
            return RedirectResponse(self._home, 303) if self.is_logged_in(request) else self._form(self._home)
        if (fields := await _read_form(request)) is None:
            return self._form(self._home, "That is too long to be the password.", 413)
        destination, address = fields.get("next", ""), request.client.host if request.client else ""

        # Nothing is awaited from here on, so guesses that arrive together are still counted one by one.
        if seconds := math.ceil(self._throttle.wait(address)):
            response = self._form(destination, f"Too many wrong passwords. Try again in {seconds} s.", 429)
            response.headers["Retry-After"] = str(seconds)
            return response
        if (token := self._sessions.issue(fields.get("password", ""))) is None:
            self._throttle.record_failure(address)
            log.warning("Wrong password from %r.", address)
            return self._form(destination, "That is not the password.")
        return self._redirect(request, self._safe_destination(destination), token, SESSION_SECONDS)

    def log_out(self, request: Request) -> Response:
        if not self.is_logged_in(request):
            return self._form(self._home)
        if request.method != "POST":
            return HTMLResponse(render("Log out", action=self.logout_path, destination=self._home))
        self._sessions.revoke(self._token(request))
        return self._redirect(request, self._home, "", 0)

    def _token(self, connection: HTTPConnection) -> str:
        return connection.cookies.get(self._sessions.cookie, "")

    def _form(self, destination: str, problem: str = "", status: int = 401) -> Response:
        page = render(
            "Log in", action=self.path, destination=self._safe_destination(destination), problem=problem
        )
        return HTMLResponse(page, status)

    def _safe_destination(self, url: str) -> str:
        """Return where to go after a login: the URL if it is a page of this dashboard, and otherwise the home page."""
        goes_up = ".." in url.partition("?")[0].lower().replace("%2e", ".")
        return url if _LOCAL_URL.fullmatch(url) and url.startswith(self._home) and not goes_up else self._home

    def _redirect(self, request: Request, url: str, token: str, seconds: int) -> Response:
        # The Origin header shows https even if the proxy is not trusted or sends no X-Forwarded-Proto.
        secure = request.scope["scheme"] == "https" or request.headers.get("origin", "").startswith("https:")
        response = RedirectResponse(url, 303)
        response.set_cookie(
            self._sessions.cookie,
            token,
            max_age=seconds,
            path=self._base_path or "/",
            secure=secure,
            httponly=True,
            samesite="lax",  # with strict, a link to a study from a mail would ask for the password again
        )
        return response


async def _read_form(request: Request) -> dict[str, str] | None:
    """Read a posted form's fields. Returns None if the body is too large or cut off."""
    try:
        body = await read_body(request, _FORM_BYTES)
    except ClientDisconnect:
        return None
    return None if body is None else dict(parse_qsl(body.decode(errors="replace")))
