"""The API's addresses and its token. It is middleware, so that it comes before the dashboard's login."""

import hashlib
import hmac
import logging
import math
import re
from pathlib import Path

from anyio import CapacityLimiter, to_thread
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from app.access.bodies import read_body
from app.access.settings import Access
from app.access.throttle import Throttle
from core.error_codes import Code
from core.options import limits

log = logging.getLogger(__name__)

# So many requests are worked on. The others wait, so that the pages and the workers keep their share.
AT_ONCE = 2
METHODS = {"decide": "POST", "score": "POST", "record": "GET"}
_MB = 2**20
# The error's code for each status that is answered before the engine is asked.
_CODES: dict[int, Code] = {
    400: "bad_request",
    401: "unauthorised",
    404: "not_found",
    405: "bad_request",
    413: "past_limit",
    429: "past_limit",
    500: "other",
}


class Api:
    """ASGI middleware that answers the addresses under /api/plans/, and passes all others on to the dashboard."""

    def __init__(self, app: ASGIApp, access: Access, home: Path) -> None:
        self._app, self._home = app, home
        self._prefix = f"{access.base_path}/api/plans/"
        self._token = _digest(access.api_token.encode()) if access.api_token else None
        self._throttle, self._turns = Throttle(), CapacityLimiter(AT_ONCE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_own = scope["type"] == "http" and scope["path"].startswith(self._prefix)
        answer = await self._answer(Request(scope, receive)) if is_own else self._app
        await answer(scope, receive, send)

    async def _answer(self, request: Request) -> Response:
        if refused := self._refusal(request):
            return refused
        route = re.fullmatch("([^/]+)/([a-z]+)", request.scope["path"].removeprefix(self._prefix))
        if route is None or route[2] not in METHODS:
            return _error(
                404, f"The addresses are {', '.join(f'{self._prefix}NAME/{one}' for one in METHODS)}."
            )
        if request.method != (method := METHODS[route[2]]):
            return _error(405, f"Send this request with {method}.", {"Allow": method})
        try:
            body = await read_body(request, limits.UPLOAD_MB.value * _MB)
        except ClientDisconnect:
            return _error(400, "The request was cut off.")
        if body is None:
            return _error(413, limits.UPLOAD_MB.refusal("The request"))

        def work() -> Response:
            from app.api.calls import call  # the engine takes seconds to import

            is_json = "json" in request.headers.get("content-type", "").lower()
            query = request.query_params.multi_items()
            status, content = call(self._home, route[1], route[2], query, body, is_json=is_json)
            return JSONResponse(content, status)

        try:
            return await to_thread.run_sync(work, limiter=self._turns)
        except Exception:
            log.exception("A request to the API failed.")
            return _error(500, "dflboard met an unexpected fault. Its log says where.")

    def _refusal(self, request: Request) -> Response | None:
        """Return the error response for a request that may not use the API, or None if its token is right.

        It also refuses while the API is off, or after too many wrong tokens. Nothing is awaited here, so guesses that
        arrive together are still counted one by one.
        """
        if self._token is None:
            return _error(404, "The API is off. Whoever hosts dflboard can set DFLBOARD_API_TOKEN.")
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        challenge, address = {"WWW-Authenticate": "Bearer"}, request.client.host if request.client else ""
        if scheme.lower() != "bearer" or not given.strip():
            return _error(401, "Send the token in the header 'Authorization: Bearer TOKEN'.", challenge)
        if seconds := math.ceil(self._throttle.wait(address)):
            return _error(
                429, f"Too many wrong tokens. Try again in {seconds} s.", {"Retry-After": str(seconds)}
            )
        if not hmac.compare_digest(_digest(given.strip().encode("latin-1")), self._token):
            self._throttle.record_failure(address)
            log.warning("Wrong API token from %r.", address)
            return _error(401, "That is not the token.", challenge)
        return None


def _digest(token: bytes) -> bytes:
    """Hash a token. Comparing hashes takes the same time whatever the token's length."""
    return hashlib.sha256(token).digest()


def _error(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"error": message, "code": _CODES[status]}, status, headers)
