"""The middleware that every request passes through before it reaches Streamlit."""

from dataclasses import dataclass
from pathlib import Path

from starlette.middleware import Middleware
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from app.access.gate import RequireLogin
from app.access.headers import SecurityHeaders
from app.access.login import Login
from app.access.origins import CheckHostAndOrigin
from app.access.sessions import Sessions
from app.access.settings import HEALTH, Access
from app.api.routes import Api


def middleware(access: Access, host: str, home: Path) -> list[Middleware]:
    """Build the middleware, outermost first, for a server that listens on `host`."""
    stack = [Middleware(SecurityHeaders)]
    if access.base_path:
        stack.append(Middleware(_RedirectToBasePath, access.base_path))
    stack.append(Middleware(CheckHostAndOrigin, access.host_names(host), access.health_path))
    stack.append(Middleware(Api, access, home))
    if access.password:
        login = Login(Sessions(access.password, home), access.base_path)
        stack.append(Middleware(RequireLogin, login, access.health_path))
    return stack


@dataclass(frozen=True)
class _RedirectToBasePath:
    """Redirects the root to the base path, and serves the health check with or without the base path."""

    app: ASGIApp
    base_path: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"] if scope["type"] == "http" else None
        if path in ("/", self.base_path):
            # Starlette's own redirect names a host and a scheme, which behind a proxy may be the wrong ones.
            await RedirectResponse(f"{self.base_path}/")(scope, receive, send)
        elif path == HEALTH:  # so that one health check suits every container
            await self.app({**scope, "path": self.base_path + HEALTH}, receive, send)
        else:
            await self.app(scope, receive, send)
