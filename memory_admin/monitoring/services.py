"""Whether what the product depends on answers."""

from collections.abc import Callable

from django.conf import settings
from django.db import OperationalError

from memory_admin.monitoring.traffic import redis_client
from records.db.health import takes_writes
from records.ledger import files


def check_services() -> dict[str, bool]:
    checks: dict[str, Callable[[], object]] = {"database": _ask_database, "ledger": files.require_room}
    if settings.REDIS_URL:
        checks["redis"] = redis_client().ping
    return {name: _passes(check) for name, check in checks.items()}


def _ask_database() -> None:
    if not takes_writes():
        raise OperationalError("The database takes no writes.")


def _passes(check: Callable[[], object]) -> bool:
    try:
        check()
    except Exception:  # the ledger's storage may be any library
        return False
    return True
