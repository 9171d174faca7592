"""The read log: which person or operator key looked at a customer. Agents' recalls are in `recall.access_log`.

Logging takes no workspace lock, and is no part of the audit chain. Revealing is in both.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from functools import partial
from typing import Any
from uuid import UUID, uuid5

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from records.actor import Actor
from records.change import change
from records.customers.merged import account_of, former_rows
from records.db.dialect import id_list
from records.db.noting import write_when_free
from records.db.shelf import shelve, unshelves
from records.db.sql import adapted, cursor
from records.errors import NotFound, TooLarge
from records.lookup import records_in_reach
from records.models import ActorKind, Customer, Read, Workspace
from records.models.record import is_sensitive
from records.permissions import Permission
from records.sight import Sight
from records.vocabulary import Way

MOST_REVEALED = 1000

# Written out: the ORM cannot insert on a condition, and a look must not bring back a customer who was just erased.
_LOG = """
    INSERT INTO records_read (id, workspace_id, at, way, actor_kind, actor_id, customer_id, record_ids)
    SELECT %s, workspace_id, %s, %s, %s, %s, id, %s FROM records_customer WHERE id = %s AND workspace_id = %s
    ON CONFLICT (id) DO NOTHING
"""


def is_logged(actor: Actor) -> bool:
    """People, and keys that read more than an agent gets."""
    sees_customers = actor.can(Permission.INSPECT) or actor.can(Permission.PROCESS_REQUESTS)
    return sees_customers and actor.kind in (ActorKind.USER, ActorKind.KEY)


def log_read(way: str, records: Mapping[UUID, UUID | None], customers: Iterable[UUID] = (), *, actor: Actor) -> None:
    """`records` gives each one's customer. `customers` were looked at, even if none of their records was."""
    _log(actor, way, dict.fromkeys(customers, way), records)


def log_page(sight: Sight, *, actor: Actor) -> None:
    _log(actor, Way.LIST, sight.opened, sight.shown)


def log_export_of_everyone(*, actor: Actor) -> None:
    Read.objects.create(
        workspace=actor.workspace, at=timezone.now(), way=Way.EXPORT, actor_kind=actor.kind, actor_id=actor.id
    )


def reveal(record_ids: Collection[UUID], *, actor: Actor) -> list[UUID]:
    """Notes that the actor unmasks these records. Returns those that are still there, and sensitive."""
    actor.require(Permission.REVEAL)
    if len(record_ids) > MOST_REVEALED:
        raise TooLarge(f"At most {MOST_REVEALED:,} records can be revealed at once.")
    with change(actor) as tx:
        found = records_in_reach(actor).filter(is_sensitive(), id__in=id_list(record_ids))
        if not (owners := dict(found.order_by("id").values_list("id", "customer"))):
            raise NotFound("There is no such sensitive record. It may have been deleted.")
        tx.audit("records.revealed", records=list(owners))
        log_read(Way.REVEAL, owners, actor=actor)
    return list(owners)


def reads_in(workspace: Workspace) -> QuerySet[Read]:
    return Read.objects.filter(workspace=workspace).order_by("-at", "-id")


def of_customer(customer: Customer) -> Q:
    """Under every id that a merge has joined to theirs, and each export of everyone since they came."""
    account = account_of(customer)
    rows = [account, *former_rows(account)]
    since = min(each.created_at for each in rows)
    return Q(customer_id__in=[each.id for each in rows]) | Q(customer_id=None, at__gte=since)


def _log(actor: Actor, way: str, ways: Mapping[UUID, str], records: Mapping[UUID, UUID | None]) -> None:
    by_customer: dict[UUID, list[str]] = defaultdict(list, {each: [] for each in ways})
    for record_id, customer_id in records.items():
        if customer_id:
            by_customer[customer_id].append(record_id.hex)
    now = timezone.now()
    entries: list[Any] = [_entry(actor, now, ways.get(each, way), each, ids) for each, ids in by_customer.items()]
    if entries:
        write_when_free(partial(_insert, entries), instead=partial(shelve, "reads", entries))


@unshelves("reads")
def _insert(entries: list[Any]) -> None:
    with transaction.atomic(savepoint=False), cursor() as opened:
        opened.executemany(_LOG, entries)


def _entry(actor: Actor, now: datetime, way: str, customer_id: UUID, record_ids: list[str]) -> list[object]:
    ids = " ".join(sorted(record_ids))
    # The same look within a minute, such as a reload, has the same id and so is one entry.
    entry_id = uuid5(customer_id, f"{actor.id} {way} {now:%Y%m%d%H%M} {ids}")
    values = entry_id, now, str(way), str(actor.kind), actor.id, ids, customer_id, actor.workspace.id
    return [adapted(each) for each in values]
