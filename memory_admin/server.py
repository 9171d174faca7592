"""The web server."""

import signal
import socket
from contextlib import nullcontext

import uvicorn
from django.conf import settings
from django.core.management import CommandError

from memory_admin.embedded import running_jobs

SECONDS_TO_FINISH_REQUESTS = 20


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host} port {port}: {error}. Choose another with --port.") from None


def serve(listener: socket.socket) -> None:
    """Serves until SIGTERM or SIGINT, then finishes the requests and jobs in hand."""
    config = uvicorn.Config(
        "memory_admin.asgi:application",
        log_config=None,
        access_log=False,  # its lines show the path and the query
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=SECONDS_TO_FINISH_REQUESTS,
    )
    config.load()
    server = uvicorn.Server(config)
    # uvicorn raises the signal again once it has stopped, which would end the process before the jobs do.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, server.handle_exit)
    with nullcontext() if settings.REDIS_URL else running_jobs():
        server.run([listener])
