"""Imports, and their files."""

from collections import deque
from collections.abc import Collection
from contextlib import closing
from itertools import islice
from typing import IO, cast
from uuid import UUID

from django.core.files.storage import default_storage
from django.utils import timezone

from records.actor import Actor
from records.change import Change, change
from records.errors import NotFound, Problem
from records.importing.readers.options import Options
from records.importing.readers.reading import HEAD_ITEMS, Layout, read_rows
from records.models import Workspace
from records.models.transfer import FILE_LIFETIME, UPLOADS, ImportJob
from records.permissions import Permission

ERASED = "An erasure removed the uploaded file, which may have named the customer. Upload it again."
EXPIRED = "The upload was deleted, as nobody imported it within 24 hours."
LOOK_AHEAD = 20_000  # items that a page reads to find a store's customers; a dry run reads them all


def get_import(actor: Actor, job_id: UUID) -> ImportJob:
    actor.require(Permission.IMPORT)
    job = ImportJob.objects.filter(workspace=actor.workspace, pk=job_id).first()
    if job is None:
        raise NotFound("There is no such import.")
    return job


def open_upload(job: ImportJob) -> IO[bytes]:
    return cast(IO[bytes], default_storage.open(job.upload_name).file)


def survey_upload(job: ImportJob, options: Options) -> tuple[Layout, str]:
    """How the start of the upload reads with these options, and what is wrong with it, if anything."""
    layout = Layout()
    try:
        with (
            open_upload(job) as upload,
            closing(read_rows(upload, job.file_name, options, layout, lambda items: islice(items, LOOK_AHEAD))) as rows,
        ):
            deque(islice(rows, HEAD_ITEMS), maxlen=0)
    except FileNotFoundError:
        return layout, "The uploaded file is gone. Upload it again."
    except Problem as problem:
        return layout, problem.detail
    return layout, ""


def discard_files(tx: Change, job_ids: Collection[UUID], *, why: str = ERASED) -> int:
    """Also stops the imports among them that are not over. Returns how many imports it dealt with."""
    jobs = list(ImportJob.objects.filter(workspace=tx.workspace, id__in=job_ids))
    for job in jobs:
        delete_upload(job)
        job.refused_rows.all().delete()
        job.error = ""
        if job.state not in (ImportJob.State.DONE, ImportJob.State.STOPPED):
            job.state, job.error = ImportJob.State.STOPPED, why
        if why == ERASED:
            job.file_name = ""
        job.has_upload, job.lease, job.options, job.findings, job.cleared_at = False, None, {}, {}, tx.now
        # Not the counts: a run may be adding to them.
        job.save(
            update_fields=["state", "error", "file_name", "has_upload", "lease", "options", "findings", "cleared_at"]
        )
        tx.audit("import.files_removed", import_id=job.id)
    return len(jobs)


def clear_old_files(workspace: Workspace) -> int:
    """A run keeps its job's time fresh, so none that is alive is touched."""
    delete_stray_uploads()
    old = ImportJob.objects.filter(workspace=workspace, cleared_at=None, updated_at__lt=timezone.now() - FILE_LIFETIME)
    if not old.exists():
        return 0
    with change(Actor.system(workspace)) as tx:
        return discard_files(tx, list(old.values_list("id", flat=True)), why=EXPIRED)


def delete_stray_uploads() -> None:
    """Those whose job a restored backup lacks. Nothing says whose they are, and nothing can import them."""
    # The files are listed first: a job's row is committed before its file is saved.
    names = default_storage.listdir(UPLOADS)[1] if default_storage.exists(UPLOADS) else []
    if not names:
        return
    strays = set(names) - {each.hex for each in ImportJob.objects.filter(has_upload=True).values_list("id", flat=True)}
    for name in strays:
        default_storage.delete(f"{UPLOADS}/{name}")


def delete_upload(job: ImportJob) -> None:
    default_storage.delete(job.upload_name)
