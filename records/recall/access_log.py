"""Who got which records. An agent's read also keeps its records from going idle.

Logging takes no workspace lock, and is no part of the audit chain.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from records.actor import Actor
from records.db.dialect import id_array, is_among, row_lock
from records.db.noting import write_when_free
from records.db.shelf import empty_shelf, shelve, unshelves
from records.db.sql import execute, together
from records.jobs import resuming_task
from records.models import Access, Customer, Merge, Record, RecordQuerySet, Workspace
from records.models.columns import new_id
from records.permissions import Permission
from records.reads import is_logged, log_read
from records.tracing import note_got
from records.visibility import Scope
from records.vocabulary import Way

# Written out, since every recall pays for it. A customer who is unknown or restricted is logged as nobody.
_LOG = """
    INSERT INTO records_access (id, workspace_id, at, route, actor_kind, actor_id, customer_id, purpose, record_ids)
    VALUES (%(id)s, %(workspace)s, %(now)s, %(route)s, %(kind)s, %(actor)s, (
        SELECT id FROM records_customer
        WHERE workspace_id = %(workspace)s AND external_id = %(customer)s AND restricted_at IS NULL
    ), %(purpose)s, %(records)s)
"""

# The log has no index by record, which would slow every recall, so a look reads only this many of its newest entries.
ENTRIES_READ = 100_000


def log_get(record: Record, *, actor: Actor) -> None:
    """For a record whose content was fetched by its id."""
    customer = record.customer.external_id if record.customer else ""
    note_use("get", Scope(record.workspace_id, customer, record.purpose, record.case, timezone.now()), [record], actor)


def note_shown(route: str, scope: Scope, records: Sequence[Record], actor: Actor) -> None:
    """For records that nobody asked for, which is no use of them."""
    if records:
        note_use(route, scope, [], actor, unasked=records)


def note_use(route: str, scope: Scope, records: Sequence[Record], actor: Actor, unasked: Sequence[Record] = ()) -> None:
    """The `unasked` are logged too, and may still go idle."""
    if actor.run:
        note_got(route, [record.id for record in (*records, *unasked)], scope.purpose, scope.now, actor=actor)
    if is_logged(actor):
        log_read(Way.API, {record.id: record.customer_id for record in (*records, *unasked)}, actor=actor)
    yesterday = scope.now - timedelta(days=1)
    idle = [record.id for record in records if not record.last_recalled_at or record.last_recalled_at <= yesterday]
    entry = {
        "id": new_id().hex,
        "workspace": scope.workspace_id.hex,
        "route": route,
        "kind": str(actor.kind),
        "actor": actor.id and actor.id.hex,
        "purpose": scope.purpose,
        "records": " ".join(record.id.hex for record in (*records, *unasked)),
        "idle": id_array(idle) if idle and not actor.can(Permission.INSPECT) else None,
    }
    write_when_free(partial(_write, entry, scope.customer, scope.now), instead=partial(_shelve, entry, scope))


def _write(entry: dict[str, Any], customer: str, now: datetime) -> None:
    # It never waits for a row, so it cannot deadlock with a sweep.
    free = f"SELECT id FROM records_record WHERE id {is_among('idle')} {row_lock(skip_locked=True)}"
    touch = f"UPDATE records_record SET last_recalled_at = %(now)s WHERE id IN ({free})"
    if entry["idle"]:
        together(touch, _LOG, **entry, customer=customer, now=now)
    else:
        execute(_LOG, **entry, customer=customer, now=now)


def _shelve(entry: dict[str, Any], scope: Scope) -> Callable[[], None]:
    """No record is served before its entry is on disk. Returns what is left to do."""
    customer = Customer.objects.filter(workspace=scope.workspace_id, external_id=scope.customer).first()
    return shelve("access", {"entry": entry, "customer": customer and customer.id, "at": scope.now})


@unshelves("access")
def _write_shelved(item: dict[str, Any]) -> None:
    if not Access.objects.filter(pk=item["entry"]["id"]).exists():
        customer = Customer.objects.filter(pk=item["customer"]).first()
        _write(item["entry"], customer.external_id if customer else "", datetime.fromisoformat(item["at"]))


@resuming_task("records.log_what_was_shelved")
def log_what_was_shelved() -> None:
    empty_shelf()


@dataclass
class Reader:
    """One key, or the tokens that it issued."""

    actor_kind: str
    actor_id: UUID | None
    first_at: datetime
    last_at: datetime
    times: int = 0
    purposes: list[str] = field(default_factory=list)  # the most recent first
    record_ids: set[str] = field(default_factory=set)
    customer_ids: set[UUID] = field(default_factory=set)


@dataclass(frozen=True)
class Readership:
    readers: list[Reader]  # the most recent first
    read_back_to: datetime | None = None  # set when older entries were left unread


def who_recalled(workspace: Workspace, records: RecordQuerySet) -> Readership:
    rows = list(records.order_by().values_list("id", "customer_id", "created_at"))
    if not rows:
        return Readership([])
    ids, customers, written = zip(*rows, strict=True)
    wanted = {each.hex for each in ids}
    log = Access.objects.filter(workspace=workspace, at__gte=min(written))
    if None not in customers:
        owners = records.order_by().values("customer")
        merges = Merge.objects.filter(Q(into__in=owners) | Q(into__merged_into__in=owners) | Q(customer__in=owners))
        joined = {each for pair in merges.values_list("customer", "into") for each in pair}
        log = log.filter(Q(customer_id__in=owners) | Q(customer_id__in=joined))
    read_back_to = log.order_by("-at").values_list("at", flat=True)[ENTRIES_READ:].first()
    if read_back_to:
        log = log.filter(at__gt=read_back_to)
    if len(ids) == 1:
        log = log.filter(record_ids__contains=ids[0].hex)

    readers: dict[UUID | None, Reader] = {}
    entries = log.order_by("-at").values_list("actor_kind", "actor_id", "at", "purpose", "customer_id", "record_ids")
    for kind, actor_id, at, purpose, customer_id, record_ids in entries.iterator():
        if got := wanted.intersection(record_ids.split()):
            reader = readers.setdefault(actor_id, Reader(kind, actor_id, first_at=at, last_at=at))
            reader.first_at = at
            reader.times += 1
            if purpose not in reader.purposes:
                reader.purposes.append(purpose)
            reader.record_ids |= got
            if customer_id:
                reader.customer_ids.add(customer_id)
    return Readership(list(readers.values()), read_back_to)
