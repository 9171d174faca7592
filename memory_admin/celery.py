import os
from typing import Any

from celery import Celery
from celery.signals import setup_logging

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memory_admin.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")  # each command has run the checks that it needs

app = Celery("memory_admin")
app.config_from_object("django.conf:settings", namespace="CELERY")
# The current app is per thread; without a default, tasks sent from request threads vanish.
app.set_default()


@setup_logging.connect
def keep_our_logging(**_: Any) -> None:
    """Celery sets up its own, which prints exceptions' messages, unless something listens to this."""
