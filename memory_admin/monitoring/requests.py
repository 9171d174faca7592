"""Gives each request an id, a log line and a count. They show its route's pattern, and never its path or query."""

import logging
import time
import uuid
from collections.abc import Callable
from http import HTTPMethod
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from memory_admin.addresses import WORKSPACE_PART
from memory_admin.mcp.mount import Application
from memory_admin.monitoring.logs import request_id
from memory_admin.monitoring.traffic import traffic

logger = logging.getLogger(__name__)

Handler = Callable[[HttpRequest], HttpResponse]

PROBE_PATHS = ("/healthz", "/readyz", "/metrics")
ROUTE = "memory_admin.route"  # in the ASGI scope


def observed(application: Application) -> Application:
    """Around everything, so that the time includes the wait for a thread, and MCP is counted too."""

    async def observe(scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] != "http":
            return await application(scope, receive, send)
        started, status, id_ = time.perf_counter(), 500, uuid.uuid4().hex

        async def send_with_id(message: Any) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", id_.encode())]
            await send(message)

        request_id.set(id_)
        try:
            return await application(scope, receive, send_with_id)
        finally:
            _report(scope, status, time.perf_counter() - started)

    return observe


def note_route(get_response: Handler) -> Handler:
    """Django middleware, since only Django knows the pattern."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if request.resolver_match:
            request.META.get("asgi.scope", {})[ROUTE] = WORKSPACE_PART.sub("", f"/{request.resolver_match.route}")
        return response

    return middleware


def _report(scope: Any, status: int, seconds: float) -> None:
    route = _route_of(scope)
    method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "OTHER"
    traffic.count(route, method, status, seconds)
    is_routine = status < 400 and route in (*PROBE_PATHS, settings.STATIC_URL)
    level = logging.ERROR if status >= 500 else logging.DEBUG if is_routine else logging.INFO
    fields = {"method": method, "route": route, "status": status, "scheme": scope["scheme"]}
    logger.log(level, "request", extra={"fields": fields | {"ms": round(seconds * 1000, 1)}})


def _route_of(scope: Any) -> str:
    path = scope["path"]
    if path in (*PROBE_PATHS, "/mcp", "/mcp/"):
        return path.rstrip("/")
    return scope.get(ROUTE) or (settings.STATIC_URL if path.startswith(settings.STATIC_URL) else "unmatched")
