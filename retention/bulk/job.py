"""Doing what a preview showed, a few records in each transaction.

A record's item goes in the transaction that changes it, under the workspace's lock. So a run may be killed, or two may
run at once, and each record is still changed once.
"""

import logging
import time
from collections import Counter
from datetime import timedelta
from uuid import UUID

from celery import shared_task
from django.db import InterfaceError, OperationalError
from django.utils import timezone

from records.actor import Actor
from records.change import Change, change
from records.db.batches import let_writers_in
from records.db.dialect import id_list
from records.db.sql import insert
from records.errors import Conflict, NotFound
from records.jobs import enqueue, resuming_task
from records.ledger.entry import Step
from records.ledger.replay import replays
from records.models import Quarantine, Record
from records.permissions import Permission
from records.review.quarantine import add_to_selection, open_selection
from records.writing.notes import checked_note
from records.writing.rephrase import put_in_force
from retention.bulk.preview import Preview, with_customers
from retention.bulk.rules import NEEDS, Fix, Skip, as_seen, require_right_to, sort_out
from retention.forget import forget_as_a_person
from retention.models.bulk import BulkAction, BulkFix, BulkItem, BulkStatus

logger = logging.getLogger(__name__)

RUN_TASK = "retention.run_bulk_fix"
CHUNK = 50
TURN_SECONDS = 10  # then it queues itself again, behind the jobs that have waited
SILENCE = timedelta(seconds=30)  # after which a run is taken for dead


def start_fix(preview: Preview, digest: str, reason: str = "", *, actor: Actor) -> BulkFix:
    """`preview` is a new one, and `digest` that of the one which the operator read."""
    fix, reason = preview.fix.checked(actor), checked_note(reason, actor)
    with change(actor) as tx:
        if digest != preview.digest:
            raise Conflict(
                "The records have changed since the preview, so nothing was done. Read it again.", code="stale_preview"
            )
        if under_way := tx.workspace.bulk_fixes.filter(digest=digest, finished_at=None).first():
            return under_way
        is_quarantine = fix.action == BulkAction.QUARANTINE and preview.seen
        job = BulkFix.objects.create(
            workspace=tx.workspace,
            action=fix.action,
            digest=digest,
            author_kind=actor.kind,
            author_id=actor.id,
            created_at=tx.now,
            updated_at=tx.now,
            find=fix.find,
            replace=fix.replace or "",
            match_case=fix.match_case,
            reason=reason,
            quarantine_id=open_selection(tx, reason).id if is_quarantine else None,
            total=len(preview.seen),
            skipped=dict(preview.skipped),
        )
        insert([BulkItem(fix=job, record_id=each, seen=seen) for each, seen in preview.seen.items()])
        tx.audit("bulk.started", bulk=job.id, kind=job.action, count=job.total)
        enqueue(RUN_TASK, job.id)
    return job


def get_fix(actor: Actor, job_id: UUID) -> BulkFix:
    actor.require(Permission.INSPECT)
    job = BulkFix.objects.filter(workspace=actor.workspace, id=job_id).first()
    if job is None:
        raise NotFound("There is no such fix in bulk.")
    return job


def stop_fix(job_id: UUID, *, actor: Actor) -> BulkFix:
    """What it has changed stays changed."""
    with change(actor) as tx:
        job = get_fix(actor, job_id)
        require_right_to(job.action, actor)
        if job.finished_at:
            raise Conflict("It has already ended.", code="already_finished")
        _finish(tx, job, BulkStatus.STOPPED)
    return job


@shared_task(name=RUN_TASK)
def run_fix(job_id: str) -> None:
    job = BulkFix.objects.select_related("workspace").filter(id=job_id, finished_at=None).first()
    if job is None:
        return None
    rights = frozenset({Permission.FORGET, NEEDS[job.action]})  # as the operator who started it
    actor = Actor(workspace=job.workspace, kind=job.author_kind, id=job.author_id, permissions=rights)
    until = time.monotonic() + TURN_SECONDS
    try:
        while _take_a_step(job, actor):
            let_writers_in()
            if time.monotonic() > until:
                return enqueue(RUN_TASK, job.id)
    except (OperationalError, InterfaceError, OSError):
        raise
    except Exception as error:
        logger.error("Fix in bulk %s failed: %s", job.id, type(error).__name__)  # the message may quote a record
        with change(Actor.system(job.workspace)) as tx:
            job.refresh_from_db()
            _finish(tx, job, BulkStatus.STOPPED)


@resuming_task("retention.resume_bulk_fixes")
def resume_fixes() -> None:
    silent = BulkFix.objects.filter(finished_at=None, updated_at__lte=timezone.now() - SILENCE)
    for job_id in silent.values_list("id", flat=True):
        enqueue(RUN_TASK, job_id)


def _take_a_step(job: BulkFix, actor: Actor) -> bool:
    """Returns whether there is more to do."""
    with change(actor) as tx:
        job.refresh_from_db()
        if job.finished_at:
            return False
        if job.quarantine_id and not Quarantine.objects.filter(id=job.quarantine_id, closed_at=None).exists():
            _finish(tx, job, BulkStatus.STOPPED)
            return False
        items = list(job.items.order_by("id")[:CHUNK])
        skipped = _change_records(tx, job, {item.record_id: item.seen for item in items})
        BulkItem.objects.filter(id__in=id_list(item.id for item in items)).delete()
        job.done, job.changed = job.done + len(items), job.changed + len(items) - skipped.total()
        job.status, job.updated_at, job.skipped = BulkStatus.RUNNING, tx.now, dict(skipped + Counter(job.skipped))
        job.save()
        if not job.items.exists():
            erased = Counter({Skip.CHANGED.value: job.total - job.done})  # an erasure takes its records' items
            job.done, job.skipped = job.total, dict(erased + Counter(job.skipped))
            _finish(tx, job, BulkStatus.COMPLETED)
    return job.finished_at is None


def _change_records(tx: Change, job: BulkFix, seen: dict[UUID, str]) -> Counter[str]:
    """Returns why some were skipped."""
    present = with_customers(list(seen))
    as_previewed = [each for each in present if as_seen(tx.workspace, each) == seen[each.id]]
    found = sort_out(tx, Fix(job.action, job.find, job.replace, job.match_case), as_previewed)
    if job.action == BulkAction.CORRECT:
        put_in_force(tx, found.chosen, job.reason)
        for old, new in found.chosen.items():
            tx.audit("record.corrected", record=old.id, customer=old.customer_id, correction=new.id, bulk=job.id)
    elif job.quarantine_id:
        add_to_selection(tx, Quarantine.objects.get(id=job.quarantine_id), [each.id for each in found.chosen])
    else:
        _forget(tx, job, list(found.chosen))
    # One that is to be forgotten may have gone already, with another.
    expected = len(present) if job.action == BulkAction.FORGET else len(seen)
    return found.skipped + Counter({Skip.CHANGED.value: expected - len(as_previewed)})


def _forget(tx: Change, job: BulkFix, records: list[Record]) -> None:
    gone: set[UUID] = set()
    for record in records:
        if record.id not in gone:
            gone |= forget_as_a_person(tx, record, bulk=job.id).deleted


def _finish(tx: Change, job: BulkFix, status: str) -> None:
    job.items.all().delete()
    job.status, job.finished_at = status, tx.now
    job.find = job.replace = job.reason = ""
    job.save()
    if status == BulkStatus.STOPPED:
        tx.ledger("bulk_stopped", id=job.id)
        tx.audit("bulk.stopped", bulk=job.id, count=job.changed)
    else:
        tx.audit("bulk.completed", bulk=job.id, count=job.changed, skipped=job.skipped)


@replays("bulk_stopped")
def _stop_again(tx: Change, step: Step) -> None:
    if job := tx.workspace.bulk_fixes.filter(id=step.data["id"], finished_at=None).first():
        _finish(tx, job, BulkStatus.STOPPED)
