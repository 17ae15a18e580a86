"""Reading what a request sends. Starlette's own readers have no limit, or write uploads to disk."""

from starlette.requests import Request


async def read_body(request: Request, most: int) -> bytes | None:
    """Read a request's body, or return None as soon as it is past `most` bytes.

    It stays in memory, since it may hold personal data.
    """
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > most:
        return None
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most:
            return None
    return bytes(body)
