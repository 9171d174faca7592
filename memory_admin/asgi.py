"""The web application. Django runs on a pool of threads, which keep their database connections."""

import os
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application

from memory_admin.bridge import on_threads
from memory_admin.mcp.mount import with_mcp
from memory_admin.monitoring.liveness import with_liveness
from memory_admin.monitoring.requests import observed
from memory_admin.threads import Threads

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memory_admin.settings")

_django = get_wsgi_application()
_requests, _readiness = on_threads(_django, Threads(settings.WEB_THREADS)), on_threads(_django, Threads(1))


async def _dispatch(scope: Any, receive: Any, send: Any) -> None:
    await (_readiness if scope.get("path") == "/readyz" else _requests)(scope, receive, send)


application = observed(with_liveness(with_mcp(_dispatch)))
