"""Middleware that requires a login. It runs before the router, so it covers every route of Streamlit's."""

from dataclasses import dataclass

from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from app.access.login import Login

_LOGGED_OUT = "You are not logged in. Reload the page to log in."
_POLICY_VIOLATION = 1008


@dataclass(frozen=True)
class RequireLogin:
    app: ASGIApp
    login: Login
    health_path: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
        elif scope["type"] == "http":
            answer = await self._route(Request(scope, receive))
            await answer(scope, receive, send)
        elif self.login.is_logged_in(connection := HTTPConnection(scope)):
            await self.app(scope, self._while_logged_in(connection, receive, send), send)
        else:
            await WebSocketClose()(scope, receive, send)

    async def _route(self, request: Request) -> ASGIApp:
        path, reads = request.scope["path"], request.method in ("GET", "HEAD")
        if path == self.login.path:
            return await self.login.log_in(request)
        if path == self.login.logout_path:
            return self.login.log_out(request)
        if (reads and path == self.health_path) or self.login.is_logged_in(request):
            return self.app
        if reads and "text/html" in request.headers.get("accept", ""):
            return self.login.prompt(request)
        return JSONResponse(_LOGGED_OUT, 401)  # an open tab shows the reason only if it is JSON

    def _while_logged_in(self, connection: HTTPConnection, receive: Receive, send: Send) -> Receive:
        """Return a WebSocket's `receive`, wrapped so that a message after the login has ended closes the socket.

        A tab can stay open for longer than its login, so each of its messages is checked.
        """

        async def checked() -> Message:
            message = await receive()
            if message["type"] != "websocket.receive" or self.login.is_logged_in(connection):
                return message
            await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
            return {"type": "websocket.disconnect", "code": _POLICY_VIOLATION}

        return checked
