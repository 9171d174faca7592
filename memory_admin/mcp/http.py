"""MCP over streamable HTTP. It keeps no sessions, so any web process can answer any call."""

from typing import Any

from django.conf import settings
from django.http.request import split_domain_port, validate_host
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.types import INVALID_REQUEST
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from memory_admin.api.admission import bearer_secret
from memory_admin.api.problems import problem_headers
from memory_admin.api.wire import check_parts, check_request_size, encode
from memory_admin.mcp.calls import admit_token, in_thread
from memory_admin.mcp.server import build_server
from records.errors import Forbidden, Problem

_server = build_server(lambda context: context.request.scope["actor"])  # type: ignore[union-attr]


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    headers = Headers(scope=scope)
    try:
        _check_hosts(headers)
        actor = await in_thread(admit_token, bearer_secret(headers.get("authorization", "")))
        check_request_size(headers.get("content-length", ""))
        receive = await _checked_body(scope, receive)
    except ClientDisconnect:
        return None
    except Problem as problem:
        return await _refusal(problem)(scope, receive, send)
    # With no sessions a manager holds nothing, so one for each call spares the server a lifespan.
    manager = StreamableHTTPSessionManager(
        _server, json_response=True, stateless=True, max_request_body_size=settings.MAX_REQUEST_BYTES
    )
    async with manager.run():
        return await manager.handle_request({**scope, "actor": actor}, receive, send)


async def _checked_body(scope: Scope, receive: Receive) -> Receive:
    """Reads the body before the library parses it, and hands it on."""
    body = bytearray()
    async for piece in Request(scope, receive).stream():
        body += piece
        check_request_size(str(len(body)))
    unread: list[Any] = [{"type": "http.request", "body": bytes(body)}]
    check_parts(unread[0]["body"])

    async def again() -> Any:
        return unread.pop() if unread else await receive()

    return again


def _check_hosts(headers: Headers) -> None:
    """Against DNS rebinding, by Django's list of hosts rather than a second one."""
    hosts = [headers.get("host", "")]
    if "origin" in headers:
        hosts.append(headers["origin"].partition("://")[2])
    if not all(validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS) for host in hosts):
        raise Forbidden("This host or origin is not allowed. Set MEMORY_ADMIN_URL.", code="host_not_allowed")


def _refusal(problem: Problem) -> Response:
    """As a JSON-RPC error, whose message MCP clients pass on."""
    error = {"code": INVALID_REQUEST, "message": problem.detail, "data": {"code": problem.code}}
    body = encode({"jsonrpc": "2.0", "id": None, "error": error})
    return Response(body, problem.status, problem_headers(problem), "application/json")
