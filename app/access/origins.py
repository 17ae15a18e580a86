"""Keeps other websites from using a visitor's browser to reach the dashboard."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_UNKNOWN_HOST = (
    "dflboard does not answer to this host name. Whoever hosts it can add the name to --allowed-hosts."
)
_OTHER_SITE = (
    "dflboard takes no requests from other sites. A proxy in front of it must pass on the Host header."
)


@dataclass(frozen=True)
class CheckHostAndOrigin:
    """Middleware that refuses a request whose Host header is not among `names`, or whose Origin is another site.

    The first stops DNS rebinding, and the second forged forms and WebSockets. The health check is exempt.
    """

    app: ASGIApp
    names: Sequence[str]
    health_path: str  # a load balancer asks for it by whatever address it has

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] == self.health_path:
            await self.app(scope, receive, send)
        elif reason := self._refusal_reason(Headers(scope=scope)):
            refusal = PlainTextResponse(reason, 403) if scope["type"] == "http" else WebSocketClose()
            await refusal(scope, receive, send)
        elif scope["type"] == "websocket":
            # Streamlit would check Origin again and want the port in Host, where proxies often drop it.
            headers = [(name, value) for name, value in scope["headers"] if name != b"origin"]
            await self.app({**scope, "headers": headers}, receive, send)
        else:
            await self.app(scope, receive, send)

    def _refusal_reason(self, headers: Headers) -> str | None:
        host = _name(f"//{headers.get('host', '')}")
        if not host or not any(fnmatchcase(host, name) for name in self.names):
            return _UNKNOWN_HOST
        # Wildcards do not count for Origin, since another subdomain may belong to someone else.
        own = {host, *(name for name in self.names if "*" not in name)}
        if "origin" in headers and _name(headers["origin"]) not in own:
            return _OTHER_SITE
        return None


def _name(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").removesuffix(".")
    except ValueError:
        return ""
