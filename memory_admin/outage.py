"""The page for a failure, which tells an outage from a fault."""

import logging
import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views.defaults import server_error
from redis import RedisError

from memory_admin.portal.failures import customers_page
from records.db.health import is_out_of_room, note_failure
from records.db.waiting import Busy
from records.ledger.entry import LedgerUnavailable

logger = logging.getLogger(__name__)


def failure_page(request: HttpRequest) -> HttpResponse:
    error, own = sys.exception(), customers_page(request)
    is_full = is_out_of_room(error)
    if not (is_full or isinstance(error, OperationalError | InterfaceError | RedisError | LedgerUnavailable)):
        return HttpResponse(own, status=500) if own else server_error(request)
    note_failure(error)
    if lacks_ledger := isinstance(error, LedgerUnavailable):
        logger.error("%s", error)
    # Without the request: the context processors would ask the database again.
    service = "Redis" if isinstance(error, RedisError) else "The database"
    causes = {"is_busy": isinstance(error, Busy), "is_full": is_full, "lacks_ledger": lacks_ledger}
    page = own or render_to_string("503.html", {"service": service, **causes})
    return HttpResponse(page, status=503, headers={"Retry-After": "5"})
