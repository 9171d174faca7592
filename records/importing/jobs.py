"""An import's life: uploaded, checked by a dry run, imported. A command's import starts at the last of these."""

import logging
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import timedelta
from functools import partial
from typing import Any
from uuid import UUID, uuid4

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F, Q
from django.utils import timezone

from records.actor import Actor
from records.change import Change, change
from records.errors import Conflict, Problem
from records.importing.readers.options import Options
from records.importing.readers.reading import Row
from records.importing.readers.refusals import storable
from records.importing.readers.source import check_size
from records.importing.rows import Chunk, CountDue, StagedFile, import_rows, rehearse_rows, stage_file, tidy_file_name
from records.importing.uploads import delete_upload, discard_files, get_import, open_upload
from records.jobs import enqueue, resuming_task
from records.ledger.entry import Step
from records.ledger.replay import replays
from records.models.transfer import ImportJob, RefusedRow
from records.permissions import Permission
from records.vocabulary import Outcome

CANCELLED = "It was cancelled."

logger = logging.getLogger(__name__)

State = ImportJob.State
RUN_TASK = "records.run_import"
# A run saves its progress at each chunk. One that has been silent this long has died, and another takes over.
LEASE = timedelta(minutes=2)
NO_COUNTS = dict.fromkeys([*Outcome.values, "due_at_next_sweep"], 0)

RESUME_TASK = "records.resume_imports"


class _TakenAway(Conflict):
    """The job was stopped, or another run has it."""


def upload_file(file: File, *, actor: Actor) -> ImportJob:
    actor.require(Permission.IMPORT)
    check_size(file.size)
    # The row comes first, so that no file is ever on disk without one that leads an erasure or a sweep to it.
    with change(actor) as tx:
        job = _new_job(actor, file.name or "", file.size, has_upload=True)
        tx.audit("import.uploaded", import_id=job.id, bytes=file.size)
    try:
        default_storage.save(job.upload_name, file)
    except OSError:
        delete_upload(job)  # a part of it could pass for the whole
        raise
    if not ImportJob.objects.filter(pk=job.pk, has_upload=True).exists():
        delete_upload(job)
    return job


def check_import(job_id: UUID, options: Options, *, actor: Actor) -> ImportJob:
    """Starts a dry run."""
    with change(actor):
        job = _waiting_job(job_id, actor, State.UPLOADED, State.CHECKED)
        return _queue(job, actor, state=State.CHECKING, options=asdict(options), findings={}, rows_total=0)


def start_import(job_id: UUID, *, actor: Actor) -> ImportJob:
    with change(actor) as tx:
        job = _waiting_job(job_id, actor, State.CHECKED)
        tx.audit("import.started", import_id=job.id, rows=job.rows_total)
        return _queue(job, actor, state=State.IMPORTING, started_at=tx.now)


def cancel_import(job_id: UUID, *, actor: Actor) -> None:
    """Stops it and deletes its files. What it has stored stays."""
    with change(actor) as tx:
        discard_files(tx, [get_import(actor, job_id).id], why=CANCELLED)
        tx.ledger("import_cancelled", id=job_id)


@replays("import_cancelled")
def _cancel_again(tx: Change, step: Step) -> None:
    discard_files(tx, [step.data["id"]], why=CANCELLED)


def import_now(staged: StagedFile, size: int, report: Callable[[Chunk], None]) -> ImportJob:
    """Imports in this process, and keeps no copy of the file or of its refused rows."""
    actor = staged.actor
    with change(actor) as tx:
        running = {"state": State.IMPORTING, "started_at": tx.now, "lease": uuid4(), "rows_total": staged.rows_total}
        job = _new_job(actor, staged.drafter.file_name, size, **running)
        tx.audit("import.started", import_id=job.id, rows=job.rows_total)

    try:
        for chunk in import_rows(
            staged, job.id, lambda chunk: _save_chunk(job, replace(chunk, refusals=[])), started_at=job.started_at
        ):
            report(chunk)
    except BaseException:
        with suppress(_TakenAway):
            _finish(job, actor, State.STOPPED, "It was interrupted. Import the file again to add the rest.")
        raise
    _finish(job, actor, State.DONE)
    return job


def abandoned_jobs() -> list[UUID]:
    return list(ImportJob.objects.filter(_is_free()).values_list("id", flat=True))


def run_job(job_id: UUID, count_due: CountDue) -> None:
    """Does a job's dry run or import, unless another run has it. An import goes on from its last chunk."""
    if not ImportJob.objects.filter(_is_free(), pk=job_id).update(lease=(lease := uuid4()), updated_at=timezone.now()):
        return
    job = ImportJob.objects.select_related("workspace").get(pk=job_id)
    job.lease, actor = lease, _author(job)
    failed = State.UPLOADED if job.state == State.CHECKING else State.STOPPED
    with suppress(_TakenAway):
        try:
            _run(job, actor, count_due)
        except (_TakenAway, OperationalError, InterfaceError):
            raise
        except Problem as problem:
            _finish(job, actor, failed, problem.detail)
        except Exception as error:
            logger.error("Import %s failed: %s", job.id, type(error).__name__)  # the message may quote a row
            _finish(job, actor, State.STOPPED, f"It failed ({type(error).__name__}). Importing the file again is safe.")


def _run(job: ImportJob, actor: Actor, count_due: CountDue) -> None:
    if not job.has_upload or not default_storage.exists(job.upload_name):
        cause = "The worker cannot find the upload: it must share the server's home." * job.has_upload
        return _finish(job, actor, State.STOPPED, cause or "It was interrupted. Import the file again to add the rest.")

    def keep_lease(rows: Iterator[Row]) -> Iterator[Row]:
        for count, row in enumerate(rows, 1):
            if count % 10_000 == 0:
                _update(job)
            yield row

    with (
        open_upload(job) as upload,
        stage_file(upload, job.file_name, Options(**job.options), actor=actor, watch=keep_lease) as staged,
    ):
        if job.state == State.IMPORTING:
            deque(
                import_rows(staged, job.id, partial(_save_chunk, job), started_at=job.started_at, skip=job.rows_done),
                maxlen=0,
            )
            return _finish(job, actor, State.DONE)
        _update(job, rows_total=staged.rows_total, findings=staged.findings(), **NO_COUNTS)
        job.refused_rows.all().delete()
        rehearse_rows(staged, job.id, partial(_save_chunk, job), count_due)
        return _finish(job, actor, State.CHECKED)


def _new_job(actor: Actor, name: str, size: int, **more: Any) -> ImportJob:
    return ImportJob.objects.create(
        workspace=actor.workspace, file_name=tidy_file_name(name), file_size=size, **_authorship(actor), **more
    )


def _authorship(actor: Actor) -> dict[str, Any]:
    return {"author_kind": actor.kind, "author_id": actor.id, "by_administrator": actor.can(Permission.ADMINISTER)}


def _author(job: ImportJob) -> Actor:
    granted = {Permission.IMPORT, Permission.WRITE, *([Permission.ADMINISTER] if job.by_administrator else [])}
    return Actor(workspace=job.workspace, kind=job.author_kind, id=job.author_id, permissions=frozenset(granted))


def _waiting_job(job_id: UUID, actor: Actor, *states: str) -> ImportJob:
    job = get_import(actor, job_id)
    if job.state not in states or not job.has_upload:
        needed = "It needs a dry run first." if job.state == State.UPLOADED else "It has started, or is over."
        raise Conflict(f"This import cannot do that now. {needed}", code="import_moved_on")
    return job


def _queue(job: ImportJob, actor: Actor, **changes: Any) -> ImportJob:
    job.refused_rows.all().delete()
    changes |= {**_authorship(actor), **NO_COUNTS, "error": "", "lease": None, "updated_at": timezone.now()}
    ImportJob.objects.filter(pk=job.pk).update(**changes)
    job.refresh_from_db()
    enqueue(RUN_TASK, job.id)
    return job


def _is_free() -> Q:
    return Q(state__in=[State.CHECKING, State.IMPORTING]) & (Q(lease=None) | Q(updated_at__lt=timezone.now() - LEASE))


def _update(job: ImportJob, **changes: Any) -> None:
    if not ImportJob.objects.filter(pk=job.pk, lease=job.lease).update(updated_at=timezone.now(), **changes):
        raise _TakenAway("The import was stopped from elsewhere. What it stored until then stays.")


def _save_chunk(job: ImportJob, chunk: Chunk) -> None:
    counts = {str(outcome): count for outcome, count in chunk.counts.items()}
    counts["due_at_next_sweep"] = chunk.due_at_next_sweep
    with transaction.atomic():
        _update(job, **{name: F(name) + count for name, count in counts.items()})
        RefusedRow.objects.bulk_create(RefusedRow(job=job, **asdict(refusal)) for refusal in chunk.refusals)


def _finish(job: ImportJob, actor: Actor, state: str, error: str = "") -> None:
    with change(actor) as tx:
        is_over = state in (State.DONE, State.STOPPED)
        _update(job, state=state, error=storable(error), lease=None, has_upload=job.has_upload and not is_over)
        job.refresh_from_db()
        if is_over:
            counts = {outcome: getattr(job, outcome) for outcome in Outcome.values}
            tx.audit("import.finished" if state == State.DONE else "import.stopped", import_id=job.id, **counts)
            delete_upload(job)


@resuming_task(RESUME_TASK)
def resume_imports() -> None:
    for job_id in abandoned_jobs():
        enqueue(RUN_TASK, job_id)
