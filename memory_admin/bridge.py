"""Runs Django, which speaks WSGI, on a pool of threads under the ASGI server.

Each hand-over between the event loop and a thread waits for the interpreter's lock. So a short request is read before
it gets a thread, and a reply that is no stream goes back in one piece.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import closing
from contextvars import copy_context
from io import BytesIO
from typing import Any

from a2wsgi.wsgi import Body, build_environ

from memory_admin.mcp.mount import Application

SHORT_BYTES = 65_536

Message = dict[str, Any]


def on_threads(django: Any, threads: Executor) -> Application:
    async def serve(scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] != "http":
            return
        loop = asyncio.get_running_loop()
        request: Any = build_environ(scope, Body(loop, receive))
        length = request.get("CONTENT_LENGTH", "")
        if length.isdecimal() and int(length) <= SHORT_BYTES:
            request["wsgi.input"] = BytesIO(await _whole_body(receive))

        def send_and_wait(message: Message) -> None:
            asyncio.run_coroutine_threadsafe(send(message), loop).result()

        for message in await loop.run_in_executor(threads, copy_context().run, _answer, django, request, send_and_wait):
            await send(message)

    return serve


async def _whole_body(receive: Any) -> bytes:
    body, has_more = b"", True
    while has_more:
        message = await receive()
        body, has_more = body + message.get("body", b""), message.get("more_body", False)
    return body


def _answer(django: Any, environ: Any, send_and_wait: Callable[[Message], None]) -> list[Message]:
    """Returns what is still to be sent."""
    start: Message = {"type": "http.response.start"}

    def start_response(status: str, headers: list[tuple[str, str]]) -> None:
        start["status"] = int(status.partition(" ")[0])
        start["headers"] = [(name.lower().encode("latin1"), text.strip().encode("latin1")) for name, text in headers]

    with closing(django(environ, start_response)) as response:
        if not response.streaming:
            return [start, {"type": "http.response.body", "body": response.content}]
        send_and_wait(start)
        for chunk in response:
            send_and_wait({"type": "http.response.body", "body": chunk, "more_body": True})
        return [{"type": "http.response.body"}]
