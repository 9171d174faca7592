"""The web application. Django runs on a pool of threads, which keep their database connections."""

import os
from typing import Any

from a2wsgi import WSGIMiddleware
from django.conf import settings
from django.core.wsgi import get_wsgi_application

from memory_admin.mcp.mount import with_mcp

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memory_admin.settings")

_django: Any = get_wsgi_application()
application = with_mcp(WSGIMiddleware(_django, workers=settings.WEB_THREADS))
