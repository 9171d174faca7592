"""The frame of every change: one transaction, with the workspace's lock first, and the audit log and the ledger last.

    with change(actor) as tx:
        ...  # check, then change
        tx.audit("case.closed", customer=customer.id, records=3)

The lock serialises a workspace's changes, so what is checked under it stays true until the commit. A change inside
another shares its lock, its time and its transaction. One that does not get the lock in time raises `Busy`.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from records.actor import Actor
from records.db import dialect, health
from records.db.sql import Statement, adapted, fetch, insert, insertion, run_together, unsaved
from records.ledger.entry import Step
from records.ledger.writing import append
from records.models import AuditEvent, Record, Workspace
from records.sight import looking

_CODE = re.compile(r"[a-z0-9_.:-]{0,64}")
_COUNT = """
    INSERT INTO records_writetally (workspace_id, day, category, authority, outcome, count)
    VALUES (%s, %s, %s, %s, %s, %s)
    ON CONFLICT (workspace_id, day, category, authority, outcome)
    DO UPDATE SET count = records_writetally.count + excluded.count
"""
_MOVE_HEAD = "UPDATE records_workspace SET audit_sequence = %s, audit_digest = %s WHERE id = %s"
_open_change: ContextVar["Change | None"] = ContextVar("open_change", default=None)


@dataclass(frozen=True)
class Change:
    actor: Actor
    workspace: Workspace  # as read under the lock
    now: datetime
    events: list[AuditEvent] = field(default_factory=list)
    ledger_steps: list[Step] = field(default_factory=list)
    writes: list[tuple[str, str, str]] = field(default_factory=list)  # to count: a category, authority and outcome each
    last: list[Statement] = field(default_factory=list)  # they go with the audit events, and cost no round trip

    def audit(self, action: str, *, record: UUID | None = None, customer: UUID | None = None, **details: Any) -> None:
        """Adds an event. Details are internal ids, codes and counts, or lists and dicts of those.

        One about several records lists them in `records`, and is then found under each of them and of their customers.
        Those are looked up, so for records that are gone they have to be given, as `customers`.
        """
        if customer is None and isinstance(details.get("records"), list):
            owners = details.pop("customers") if "customers" in details else owners_of(details["records"])
            customer = owners[0] if len(owners) == 1 else None
            details |= {"customers": owners} if len(owners) > 1 else {}
        elif details.get("customers") == [customer]:
            del details["customers"]
        self.events.append(
            unsaved(
                AuditEvent,
                workspace=self.workspace,
                at=self.now,
                action=action,
                actor_kind=self.actor.kind,
                actor_id=self.actor.id,
                record_id=record,
                customer_id=customer,
                details=without_prose(details),
            )
        )

    def ledger(self, kind: str, **data: Any) -> None:
        """Notes a step that has to be done again after a backup is restored. `data` must hold no personal data."""
        self.ledger_steps.append(Step.of(kind, self.now, data))


@contextmanager
def change(actor: Actor) -> Iterator[Change]:
    outer = _open_change.get()
    if outer and outer.workspace.id == actor.workspace.id:
        yield from _inside(outer, actor)
        return
    with looking(None), transaction.atomic():
        # Written out, like the statements above, since every write pays for it.
        with dialect.waiting_for_lock():
            (workspace,) = fetch(Workspace, f"id = %(id)s {dialect.row_lock()}", id=actor.workspace.id)
        tx = Change(actor, workspace, timezone.now())
        reset = _open_change.set(tx)
        try:
            yield tx
        finally:
            _open_change.reset(reset)
        run_together([*tx.last, *_counting(tx), *_extending_chain(workspace, tx.events)])
        if tx.ledger_steps:
            append(workspace, tx.ledger_steps)
    health.note_commit()


@contextmanager
def going_on_with(tx: Change) -> Iterator[Change]:
    """In place of a change inside it, whose savepoint costs two round trips. After an error, `tx` cannot commit."""
    with transaction.mark_for_rollback_on_error():
        yield tx


@contextmanager
def backdated(tx: Change, at: datetime) -> Iterator[Change]:
    """The open change at an earlier time, also for the changes inside it. The audit log keeps the real one."""
    then, audited = replace(tx, now=at), len(tx.events)
    reset = _open_change.set(then)
    try:
        yield then
    finally:
        _open_change.reset(reset)
    for event in tx.events[audited:]:
        event.at = tx.now


def owners_of(record_ids: Iterable[UUID]) -> list[UUID]:
    records = Record.objects.filter(id__in=dialect.id_list(record_ids), customer__isnull=False)
    return sorted(records.values_list("customer", flat=True).distinct())


def open_change() -> Change | None:
    return _open_change.get()


def is_in_a_change() -> bool:
    """Whether this thread holds a workspace's lock."""
    return _open_change.get() is not None


def _inside(outer: Change, actor: Actor) -> Iterator[Change]:
    events, steps, writes, last = len(outer.events), len(outer.ledger_steps), len(outer.writes), len(outer.last)
    try:
        with transaction.atomic():
            yield replace(outer, actor=actor)
    except BaseException:
        del outer.events[events:], outer.ledger_steps[steps:], outer.writes[writes:], outer.last[last:]
        raise


def _counting(tx: Change) -> list[Statement]:
    """Adds to the day's tally, by the workspace's calendar."""
    today = adapted(tx.workspace.id), tx.now.astimezone(tx.workspace.zone).date()
    return [(_COUNT, [*today, *map(str, cell), count]) for cell, count in Counter(tx.writes).items()]


def _extending_chain(workspace: Workspace, events: list[AuditEvent]) -> list[Statement]:
    if not events:
        return []
    for event in events:
        event.sequence = workspace.audit_sequence = workspace.audit_sequence + 1
        event.digest = workspace.audit_digest = event.digest_after(workspace.audit_digest)
    insert(events[:-1])
    head = workspace.audit_sequence, workspace.audit_digest, adapted(workspace.id)
    return [insertion(events[-1]), (_MOVE_HEAD, head)]


def without_prose(detail: Any) -> Any:
    if isinstance(detail, UUID):
        return str(detail)
    if isinstance(detail, dict):
        return {without_prose(name): without_prose(part) for name, part in detail.items()}
    if isinstance(detail, list | tuple | set):
        return [without_prose(part) for part in detail]
    if isinstance(detail, int | None):
        return detail
    if isinstance(detail, str) and _CODE.fullmatch(detail):
        return str(detail)
    raise TypeError("An audit event holds only ids, codes and counts.")
