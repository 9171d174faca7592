"""Finding the events of a record or a customer. An event about several lists them among its details."""

import re
from uuid import UUID

from django.db.models import F, Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.db.models.lookups import Contains, Exact

from records.db.dialect import has_id_among
from records.models import AuditEvent, Record
from records.models.audit import NOT_A_WRITE, ShownId

Events = QuerySet[AuditEvent]


def read_id(typed: str) -> UUID | str | None:
    """An internal id, or the last eight characters of one, which is how tables show it."""
    if re.fullmatch("[0-9a-fA-F]{8}", typed):
        return typed.lower()
    try:
        return UUID(typed)
    except ValueError:
        return None


def naming(internal_id: UUID | str) -> Q:
    return Q(Contains(Cast("details", TextField()), f'{internal_id}"'))


def of_record(events: Events, record_id: UUID | str) -> Events:
    return _of(events, "record_id", record_id, naming(record_id))


def of_customer(events: Events, customer_id: UUID | str) -> Events:
    listed = naming(customer_id)
    if isinstance(customer_id, UUID):
        # The first release's batches name no customers, and have the time of their records.
        written_at = Record.objects.filter(customer=customer_id).values("created_at")
        listed |= Q(~naming("customers"), action="records.written", customer_id=None, at__in=written_at)
    return _of(events, "customer_id", customer_id, listed)


def _of(events: Events, column: str, wanted: UUID | str, listed: Q) -> Events:
    """Separate queries, so that each has its index: in one, the planner walks the whole log in order."""
    # Without the workspace, which the last filter adds: SQLite would prefer an index that starts with it.
    own = AuditEvent.objects.filter(Exact(F(column) if isinstance(wanted, UUID) else ShownId(column), wanted))
    parts = (own, events.filter(NOT_A_WRITE, listed))
    return events.filter(
        has_id_among({each for part in parts for each in part.order_by().values_list("id", flat=True)})
    )
