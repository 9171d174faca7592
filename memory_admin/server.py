"""The web server."""

import gc
import logging
import signal
import socket

import uvicorn
from django.conf import settings
from django.core.management import CommandError

from memory_admin.embedded import running_jobs
from memory_admin.monitoring.logs import log_crashes
from memory_admin.monitoring.traffic import traffic

logger = logging.getLogger(__name__)

SECONDS_TO_FINISH_REQUESTS = 20
# Longer than proxies keep an idle connection, or one would now and then reuse it just as it closes.
KEEP_ALIVE_SECONDS = 75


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
        lifespan="off",
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=SECONDS_TO_FINISH_REQUESTS,
    )
    config.load()
    gc.freeze()  # what is loaded stays, so no request should wait while it is searched for garbage
    server = uvicorn.Server(config)
    # uvicorn raises the signal again once it has stopped, which would end the process before the jobs do.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, server.handle_exit)
    log_crashes()
    with traffic.sharing() if settings.REDIS_URL else running_jobs():
        logger.info("Serving on %s port %d.", *listener.getsockname()[:2])
        server.run([listener])
    logger.info("Stopped.")
