"""The web application. Django runs on a pool of threads, which keep their database connections."""

import os
from typing import Any

from a2wsgi import WSGIMiddleware
from django.conf import settings
from django.core.wsgi import get_wsgi_application

from memory_admin.mcp.mount import with_mcp
from memory_admin.monitoring.liveness import with_liveness
from memory_admin.monitoring.requests import observed
from memory_admin.threads import Threads

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memory_admin.settings")

_django: Any = get_wsgi_application()


def _on_threads(count: int) -> Any:
    served: Any = WSGIMiddleware(_django)
    served.executor = Threads(count)
    return served


_requests, _readiness = _on_threads(settings.WEB_THREADS), _on_threads(1)


async def _dispatch(scope: Any, receive: Any, send: Any) -> None:
    await (_readiness if scope.get("path") == "/readyz" else _requests)(scope, receive, send)


application = observed(with_liveness(with_mcp(_dispatch)))
