"""Serves MCP beside Django, and loads the MCP library only once somebody calls it."""

from collections.abc import Awaitable, Callable
from importlib import import_module
from typing import Any

from asgiref.sync import sync_to_async

Application = Callable[[Any, Any, Any], Awaitable[None]]


def with_mcp(application: Application) -> Application:
    loaded: list[Application] = []

    async def dispatch(scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] != "http" or scope["path"] not in ("/mcp", "/mcp/"):
            return await application(scope, receive, send)
        if not loaded:
            # In a thread: the import takes a second, in which the loop would serve nobody.
            module = await sync_to_async(import_module, thread_sensitive=False)("memory_admin.mcp.http")
            loaded.append(module.application)
        return await loaded[0](scope, receive, send)

    return dispatch
