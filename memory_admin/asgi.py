"""The web application. Django runs on a pool of threads, which keep their database connections."""

import os
from typing import Any

from a2wsgi import WSGIMiddleware
from django.conf import settings
from django.core.wsgi import get_wsgi_application

from memory_admin.mcp.mount import with_mcp
from memory_admin.monitoring.liveness import with_liveness
from memory_admin.monitoring.requests import observed

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memory_admin.settings")

_django: Any = get_wsgi_application()
application = observed(with_liveness(with_mcp(WSGIMiddleware(_django, workers=settings.WEB_THREADS))))
