"""`/healthz`."""

from typing import Any

from memory_admin.mcp.mount import Application


def with_liveness(application: Application) -> Application:
    """Outside Django's threads: a process whose threads all wait for the database gains nothing from a restart."""

    async def dispatch(scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] != "http" or scope["path"] != "/healthz":
            return await application(scope, receive, send)
        headers = [(b"content-type", b"application/json"), (b"cache-control", b"no-store")]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        return await send({"type": "http.response.body", "body": b'{"status": "ok"}'})

    return dispatch
