"""What every response tells the browser: load nothing from outside, and keep no copy of the data."""

import base64
import hashlib
import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

PAGE_SETUP = (files("app") / "assets" / "setup.html").read_text(encoding="utf-8")


@dataclass(frozen=True)
class SecurityHeaders:
    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = content_security_policy()
                headers["X-Content-Type-Options"] = "nosniff"
                headers["Referrer-Policy"] = "same-origin"
                headers.setdefault("Cache-Control", "no-store")  # scripts and fonts come with their own
            await send(message)

        await self.app(scope, receive, send_with_headers)


@cache
def content_security_policy() -> str:
    return "; ".join(
        [
            "default-src 'self'",
            f"script-src 'self' {' '.join(_inline_scripts())}",
            "style-src 'self' 'unsafe-inline'",  # Streamlit writes its styles as it runs
            "img-src 'self' data: blob:",
            "font-src 'self' data:",
            "object-src 'none'",
            "base-uri 'none'",
            "form-action 'self'",
            "frame-ancestors 'self'",
        ]
    )


def _inline_scripts() -> list[str]:
    """Return the hashes of the only inline scripts that may run: those in Streamlit's page, and our `PAGE_SETUP`."""
    page = (files("streamlit") / "static" / "index.html").read_text(encoding="utf-8") + PAGE_SETUP
    scripts = re.findall(r"(?s)<script>(.*?)</script>", page)
    digests = (hashlib.sha256(script.encode()).digest() for script in scripts)
    return [f"'sha256-{base64.b64encode(digest).decode()}'" for digest in digests]
