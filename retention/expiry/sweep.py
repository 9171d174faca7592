"""The sweep: deletes what is due, in batches that each stand alone.

It finds what is due without the workspace's lock, then checks each batch again under it, so a hold, a recall or a
policy change that comes in between is respected. A batch's deletions, audit event and progress commit together. So a
sweep that is killed loses nothing, and the next one finds whatever is still due.
"""

import logging
import traceback

from celery import shared_task
from django.db import InterfaceError, OperationalError
from django.db.models import F, QuerySet
from django.utils import timezone

from records.actor import Actor
from records.change import change
from records.db.batches import chunks, let_writers_in
from records.db.dialect import has_id_among
from records.db.locks import sweep_lock
from records.errors import Conflict
from records.jobs import enqueue, resuming_task
from records.ledger.entry import AUDIT_HEAD
from records.models import Record, Workspace
from records.permissions import Permission
from retention.backups import sweeps_are_paused
from retention.compaction import compact_after_sweep
from retention.connectors.announcements import announce_expiry, expiry_is_announced
from retention.destroy import destroy_records
from retention.expiry.decisions import needing_a_decision
from retention.expiry.forecast import forecast
from retention.expiry.housekeeping import clear_leftovers
from retention.expiry.rulebook import Rulebook
from retention.expiry.schedule import SWEEP_TASK, ensure_schedules
from retention.expiry.sweep_health import sweep_health
from retention.forget import finish_forgetting
from retention.holds import Holds
from retention.models.policy import Disposition, PolicyAction
from retention.models.sweep import SweepRun

logger = logging.getLogger(__name__)

RESUME_TASK = "retention.resume_sweeps"
BATCH_SIZE = 4200  # a write waits for at most one

Status, Step, Trigger = SweepRun.Status, SweepRun.Step, SweepRun.Trigger


def request_sweep(*, actor: Actor) -> SweepRun:
    """Queues a sweep for a worker. If one is queued already, that is the one."""
    actor.require(Permission.MANAGE_POLICIES)
    with change(actor) as tx:
        if sweeps_are_paused(tx.workspace):
            raise Conflict("Sweeps are paused since a backup was restored. Confirm the restore first.", code="paused")
        run = _runs(tx.workspace).filter(status=Status.QUEUED).first()
        if run is None:
            run = SweepRun.objects.create(workspace=tx.workspace, trigger=Trigger.REQUEST, created_at=tx.now)
            tx.audit("sweep.requested", run=run.id)
        enqueue(RESUME_TASK)
    return run


def unpause_sweeps(*, actor: Actor) -> None:
    """An administrator's word that the policies of a restored backup are still the right ones."""
    actor.require(Permission.ADMINISTER)
    with change(actor) as tx:
        if tx.workspace.restores.filter(confirmed_at=None).update(confirmed_at=tx.now, confirmed_by=actor.id):
            tx.audit("sweep.unpaused")


def sweep(workspace: Workspace, trigger: str = Trigger.COMMAND) -> SweepRun:
    """Sweeps in this process. If another sweep is running, it waits for its turn."""
    with sweep_lock(workspace, wait=True):
        return _sweep(workspace, trigger)


def sweep_on_schedule(workspace: Workspace) -> None:
    """Gives way to a sweep that is running, rather than tie up a worker."""
    with sweep_lock(workspace, wait=False) as got:
        if got:
            _sweep(workspace, Trigger.SCHEDULE)


def resume(workspace: Workspace) -> None:
    """Runs the sweeps that were asked for, and finishes one that was killed."""
    with sweep_lock(workspace, wait=False) as got:
        while got and _runs(workspace).filter(status__in=(Status.QUEUED, Status.RUNNING)).exists():
            _sweep(workspace, Trigger.RESUME)


def make_up_for_missed(workspace: Workspace) -> None:
    """Beat's message may have been lost; and if beat was down at a daily sweep's hour, it waits for the next day."""
    if sweep_health(workspace).missed:
        sweep_on_schedule(workspace)


def _runs(workspace: Workspace) -> QuerySet[SweepRun]:
    return SweepRun.objects.filter(workspace=workspace).order_by("created_at")


def _sweep(workspace: Workspace, trigger: str) -> SweepRun:
    run = _start(workspace, trigger)
    if run.status == Status.PAUSED:
        return run
    try:
        _save(run, step=Step.FORGOTTEN)
        _end_grace_periods(run)
        _save(run, step=Step.RECORDS)
        _delete_due_records(run)
        _save(run, step=Step.DISPOSITIONS)
        _refer_to_operators(run)
        _save(run, step=Step.HOUSEKEEPING)
        run.cleared |= clear_leftovers(run.workspace, on_progress=lambda: _save(run))
        compact_after_sweep(run.workspace)
        _finish(run)
    except (OperationalError, InterfaceError):
        raise  # the lock may be gone too; the run stays open, so the next pick-up resumes it
    except Exception as error:
        # Without its message, which may quote content.
        trace = "".join(traceback.format_tb(error.__traceback__))
        logger.error("Sweep %s failed with %s\n%s", run.id, type(error).__name__, trace)
        run.refresh_from_db()  # the counts of the batches that committed
        _save(run, status=Status.FAILED, error=type(error).__name__[:100], finished_at=timezone.now())
    return run


def _start(workspace: Workspace, trigger: str) -> SweepRun:
    with change(Actor.system(workspace)) as tx:
        # We hold the sweep lock, so whoever left a run running is dead.
        _runs(workspace).filter(status=Status.RUNNING).update(status=Status.INTERRUPTED, finished_at=F("progress_at"))
        run = _runs(workspace).filter(status=Status.QUEUED).first() or SweepRun(trigger=trigger, created_at=tx.now)
        run.workspace = tx.workspace
        if sweeps_are_paused(tx.workspace):
            _save(run, status=Status.PAUSED, started_at=tx.now, finished_at=tx.now)
        else:
            _save(run, status=Status.RUNNING, started_at=tx.now)
    return run


def _end_grace_periods(run: SweepRun) -> None:
    if count := finish_forgetting(run.workspace):
        _save(run, deleted=run.deleted + count, cleared={"forgotten_records": count})


def _delete_due_records(run: SweepRun) -> None:
    workspace = run.workspace
    book = Rulebook.of(workspace)
    due = Record.objects.filter(book.due_by(timezone.now()))
    # A webhook gets a message for each customer in a batch, so a customer's records are then kept together.
    order = ["customer_id", "id"] if expiry_is_announced(workspace) else ["id"]
    found, protected = (
        list(due.filter(workspace=workspace).order_by(*order).values_list("id", flat=True)),
        Holds.against_sweeps(workspace).record_ids(),
    )
    ids = [each for each in found if each not in protected]
    _save(run, due=len(ids), held=len(found) - len(ids))
    for number, batch in enumerate(chunks(ids, BATCH_SIZE)):
        if number:
            let_writers_in()
        with change(Actor.system(workspace)) as tx:
            if not (present := Rulebook.of(tx.workspace)).says_the_same_as(book):  # building the filter is dear
                book, due = present, Record.objects.filter(present.due_by(tx.now))
            still_due = due.filter(has_id_among(batch))
            # Nearly always all of them are, and counting is cheaper than reading the ids again.
            doomed = batch if still_due.count() == len(batch) else list(still_due.values_list("id", flat=True))
            announce_expiry(tx, doomed)
            done = destroy_records(tx, doomed, cause="retention")
            if done.deleted:
                tx.ledger("swept", record_ids=list(map(str, done.deleted | done.held)), tombstones=done.sweep_marks)
                tx.audit("sweep.deleted", run=run.id, **done.for_audit)
            _save(run, checked=run.checked + len(batch), deleted=run.deleted + len(done.deleted))


def _refer_to_operators(run: SweepRun) -> None:
    """Brings the queue of decisions into line with the rules. The queue checks its rows again at each look."""
    book, queue = Rulebook.of(run.workspace), Disposition.objects.filter(workspace=run.workspace)
    due = dict(needing_a_decision(book, timezone.now()).values_list("id", book.due_at(PolicyAction.REVIEW)))
    queued = dict(queue.values_list("record", "due_at"))
    outdated = [each for each in due.keys() | queued.keys() if due.get(each) != queued.get(each)]
    for number, batch in enumerate(chunks(outdated, BATCH_SIZE)):
        if number:
            let_writers_in()
        with change(Actor.system(run.workspace)) as tx:
            queue.filter(record__in=batch).delete()
            rows = [
                Disposition(record_id=each, workspace=tx.workspace, due_at=due[each]) for each in batch if each in due
            ]
            Disposition.objects.bulk_create(rows)
            if added := sum(each not in queued for each in batch):
                tx.audit("disposition.queued", count=added)
            _save(run, referred=run.referred + added)


def _finish(run: SweepRun) -> None:
    coming = forecast(run.workspace)
    with change(Actor.system(run.workspace)) as tx:
        tx.ledger(AUDIT_HEAD, sequence=tx.workspace.audit_sequence, digest=tx.workspace.audit_digest)
        _runs(tx.workspace).exclude(forecast={}).update(forecast={})
        _save(run, status=Status.COMPLETED, step="", forecast=coming, finished_at=timezone.now())


def _save(run: SweepRun, **changes: object) -> None:
    for name, value in changes.items():
        setattr(run, name, value)
    run.progress_at = timezone.now()
    run.save()


@shared_task(name=SWEEP_TASK)
def scheduled_sweep(workspace_id: str) -> None:
    for workspace in Workspace.objects.filter(pk=workspace_id):
        sweep_on_schedule(workspace)


@resuming_task(RESUME_TASK)
def resume_sweeps() -> None:
    unfinished = SweepRun.objects.filter(status__in=(SweepRun.Status.QUEUED, SweepRun.Status.RUNNING))
    for workspace in Workspace.objects.filter(pk__in=unfinished.values("workspace")):
        resume(workspace)
    ensure_schedules()
    for workspace in Workspace.objects.all():
        make_up_for_missed(workspace)
