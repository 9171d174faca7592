"""Erasing a customer from the outside copies: count, delete, count again."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.utils import timezone

from records.actor import Actor
from records.change import Change, change
from records.errors import Conflict, NotFound
from records.models import Customer, Workspace
from records.permissions import Permission
from retention.connectors import Connector, ConnectorError, Subject
from retention.connectors.calls import back_off, call, is_gone, note_health
from retention.connectors.config import Unreadable
from retention.connectors.manual import ManualTask
from retention.connectors.status import copies_of, declared_copies
from retention.models.connector import CopyErasure, Fault

Status, VerifiedBy = CopyErasure.Status, CopyErasure.VerifiedBy

# An application may write again while a request waits. A receiver that cannot count is told again after this long.
RECOUNT_AFTER = timedelta(minutes=10)


@dataclass(frozen=True)
class Progress:
    done: bool
    retry_at: datetime | None  # None when done, or when only a person is awaited


def erase_copies(workspace: Workspace, request_id: UUID, subject: Subject) -> Progress:
    """Works on each copy that is due. Safe to repeat and to be killed in; never call it under the workspace's lock."""
    subject = replace(subject, request_id=request_id)
    connectors = {each.name: each for each in declared_copies(workspace)}
    with change(Actor.system(workspace)) as tx:
        _plan(tx, request_id, connectors, workspace.fingerprint("subject", sorted(subject.ids)))
    if not (planned := copies_of(request_id)):
        return Progress(done=True, retry_at=None)
    for copy in planned:
        if copy.retry_at and copy.retry_at <= tx.now and copy.connector in connectors:
            _attempt(workspace, copy, connectors[copy.connector], subject)
    for copy in _cleared_earlier(copies_of(request_id), since=tx.now):
        if copy.connector in connectors:
            _attempt(workspace, copy, connectors[copy.connector], subject)
    copies = copies_of(request_id)
    return Progress(
        done=all(copy.status == Status.DONE for copy in copies),
        retry_at=min((copy.retry_at for copy in copies if copy.retry_at), default=None),
    )


def confirm_copy(request_id: UUID, name: str, *, actor: Actor) -> CopyErasure:
    """A person's word that the customer is gone from a store that no connector can clear."""
    actor.require(Permission.HANDLE_REQUESTS)
    with change(actor) as tx:
        copy = CopyErasure.objects.filter(workspace=tx.workspace, request_id=request_id, connector=name).first()
        if copy is None:
            raise NotFound("This request has no such outside copy.")
        if copy.status == Status.DONE:
            raise Conflict("This copy has already been erased.", code="already_decided")
        if not copy.can_be_confirmed:
            raise Conflict("This copy is erased by its connector. Repair the connector, then try again.")
        _finish(tx, copy, VerifiedBy.PERSON)
    return copy


def retry_copies(request_id: UUID, *, actor: Actor) -> int:
    actor.require(Permission.HANDLE_REQUESTS)
    with change(actor) as tx:
        failing = CopyErasure.objects.filter(workspace=tx.workspace, request_id=request_id, status=Status.FAILING)
        count = failing.exclude(fault=Fault.REMOVED).update(retry_at=tx.now)
        if count:
            tx.audit("copy.retried", request=request_id, copies=count)
    return count


def reopen_copies(tx: Change, request_id: UUID) -> None:
    """For a request that starts again: what a store or a person said before holds no longer."""
    cleared = CopyErasure.objects.filter(workspace=tx.workspace, request_id=request_id, status=Status.DONE)
    cleared.filter(kind=ManualTask.kind).update(status=Status.MANUAL, verified_by="")
    cleared.update(status=Status.PENDING, retry_at=tx.now, attempts=0, remaining=None, verified_by="")


def restore_copies(tx: Change, request_id: UUID, lines: list[dict[str, Any]]) -> None:
    """Makes a restored backup agree with the lines of a request's final receipt."""
    CopyErasure.objects.filter(workspace=tx.workspace, request_id=request_id).delete()
    for line in lines:
        CopyErasure.objects.create(
            workspace=tx.workspace,
            request_id=request_id,
            connector=line["name"],
            status=Status.DONE,
            counts={} if line["found"] is None else {"receipt": line["found"]},
            **{name: line[name] for name in ("kind", "label", "remaining", "verified_by", "finished_at")},
        )


def _plan(tx: Change, request_id: UUID, connectors: dict[str, Connector], digest: str) -> None:
    """Gives each declared copy a row. One that leaves the file half-way is not excused by that."""
    copies = {copy.connector: copy for copy in copies_of(request_id)}
    for name, connector in connectors.items():
        copy = copies.pop(name, None) or CopyErasure(workspace=tx.workspace, request_id=request_id, connector=name)
        changed = copy.kind != connector.kind or copy.fault == Fault.REMOVED
        if copy.subject_digest != digest or (changed and copy.status != Status.DONE):
            _update(
                copy,
                kind=connector.kind,
                label=connector.label,
                instructions=getattr(connector, "instructions", ""),
                subject_digest=digest,
                status=Status.MANUAL if connector.is_manual else Status.PENDING,
                retry_at=None if connector.is_manual else tx.now,
                **{"attempts": 0, "fault": "", "remaining": None, "verified_by": "", "finished_at": None},
            )
    if any(isinstance(each, Unreadable) for each in connectors.values()):
        return  # the others may be in the part that could not be read
    for copy in copies.values():
        if copy.kind == Unreadable.kind:
            copy.delete()
        elif copy.status not in (Status.DONE, Status.MANUAL):
            _update(copy, status=Status.FAILING, fault=Fault.REMOVED, retry_at=None)


def _cleared_earlier(copies: list[CopyErasure], since: datetime) -> list[CopyErasure]:
    """Once all are done, those whose answer is too old for a receipt."""
    if any(copy.status != Status.DONE for copy in copies):
        return []
    long_ago = timezone.now() - RECOUNT_AFTER
    cutoffs: dict[str, datetime] = {VerifiedBy.RECOUNT: max(since, long_ago), VerifiedBy.ACKNOWLEDGEMENT: long_ago}
    return [c for c in copies if c.verified_by in cutoffs and c.finished_at and c.finished_at < cutoffs[c.verified_by]]


def _attempt(workspace: Workspace, copy: CopyErasure, connector: Connector, subject: Subject) -> None:
    try:
        if is_gone(workspace, connector):
            raise ConnectorError(Fault.GONE)
        confusable = _confusable(workspace, connector, subject)
        remaining: int | None = 0
        if own := tuple(each for each in subject.ids if each not in confusable):
            remaining = _clear(workspace, copy, connector, replace(subject, ids=own, deletions=copy.deletions))
        if remaining:
            note_health(workspace, connector, Fault.STILL_THERE)
            _fail(workspace, copy, Fault.STILL_THERE, remaining)
            return
        call(workspace, connector, partial(_check_nothing_is_left, connector, subject, confusable))
        if not copy.found and call(workspace, connector, partial(connector.misses, subject)):
            raise ConnectorError(Fault.NO_MATCH)
        caveat = call(workspace, connector, connector.caveat)
    except ConnectorError as error:
        _fail(workspace, copy, error.fault)
        return
    with change(Actor.system(workspace)) as tx:
        if _is_unfinished(copy):
            copy.remaining, copy.caveat = remaining, caveat
            _finish(tx, copy, VerifiedBy.ACKNOWLEDGEMENT if remaining is None else VerifiedBy.RECOUNT)


def _confusable(workspace: Workspace, connector: Connector, subject: Subject) -> set[str]:
    customers = Customer.objects.filter(workspace=workspace).exclude(external_id__in=subject.ids)
    others = list(customers.values_list("external_id", flat=True))
    return call(workspace, connector, partial(connector.confusable, subject.ids, others), proves_health=False)


def _clear(workspace: Workspace, copy: CopyErasure, connector: Connector, subject: Subject) -> int | None:
    """Returns how many items are left, if the store can say."""
    found = call(workspace, connector, lambda: connector.count(subject))
    if found is not None:
        _note_found(workspace, copy, found)
    if found == 0 and copy.finished_at:
        return 0  # as it was left
    call(workspace, connector, lambda: connector.delete(subject))
    with change(Actor.system(workspace)):
        CopyErasure.objects.filter(pk=copy.pk, deletions=subject.deletions).update(deletions=subject.deletions + 1)
    return call(workspace, connector, lambda: connector.count(subject))


def _check_nothing_is_left(connector: Connector, subject: Subject, confusable: set[str]) -> None:
    """What may be somebody else's was not deleted, and is for a person to look at."""
    if confusable and connector.count(Subject(tuple(confusable), request_id=subject.request_id)) != 0:
        raise ConnectorError(Fault.BAD_ID)
    if connector.has_doubtful(subject):
        raise ConnectorError(Fault.BAD_ID)


def _note_found(workspace: Workspace, copy: CopyErasure, found: int) -> None:
    """Before the delete, since an attempt that follows a crash finds less."""
    round_ = f"{copy.subject_digest} {copy.finished_at or ''}".strip()
    with change(Actor.system(workspace)):
        if _is_unfinished(copy):
            _update(copy, counts={**copy.counts, round_: max(found, copy.counts.get(round_, 0))})


def _fail(workspace: Workspace, copy: CopyErasure, fault: Fault, remaining: int | None = None) -> None:
    with change(Actor.system(workspace)) as tx:
        if not _is_unfinished(copy):
            return
        if copy.fault != fault:
            tx.audit("copy.failed", request=copy.request_id, connector=copy.connector, fault=fault.value)
        attempts = copy.attempts + 1
        retry_at = None if fault == Fault.BAD_ID else tx.now + back_off(attempts)
        _update(copy, status=Status.FAILING, fault=fault, remaining=remaining, attempts=attempts, retry_at=retry_at)


def _finish(tx: Change, copy: CopyErasure, verified_by: str) -> None:
    _update(copy, status=Status.DONE, verified_by=verified_by, finished_at=tx.now, fault="", retry_at=None)
    tx.audit("copy.erased", request=copy.request_id, connector=copy.connector, found=copy.found, by=str(verified_by))


def _is_unfinished(copy: CopyErasure) -> bool:
    """Reads the row again under the lock. False if another worker finished it since we last read it."""
    current = CopyErasure.objects.filter(pk=copy.pk, finished_at=copy.finished_at, subject_digest=copy.subject_digest)
    if not current.exists():
        return False
    copy.refresh_from_db()
    return True


def _update(copy: CopyErasure, **values: Any) -> None:
    for name, value in values.items():
        setattr(copy, name, value)
    copy.save()
