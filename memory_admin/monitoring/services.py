"""Whether what the product depends on answers."""

from collections.abc import Callable

from django.conf import settings
from django.db import connection

from memory_admin.monitoring.traffic import redis_client
from records.ledger import files


def check_services() -> dict[str, bool]:
    checks: dict[str, Callable[[], object]] = {"database": _ask_database, "ledger": files.require}
    if settings.REDIS_URL:
        checks["redis"] = redis_client().ping
    return {name: _passes(check) for name, check in checks.items()}


def _ask_database() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM records_workspace LIMIT 1")


def _passes(check: Callable[[], object]) -> bool:
    try:
        check()
    except Exception:  # the ledger's storage may be any library
        return False
    return True
