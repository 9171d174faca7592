"""Removes what an import leaves that can name a customer: the upload, the refused rows and the findings."""

from collections.abc import Collection
from uuid import UUID

from django.core.files.storage import default_storage
from django.utils import timezone

from records.actions.change import Change, change
from records.actor import Actor
from records.models import Workspace
from records.models.transfer import FILE_LIFETIME, ImportJob

ERASED = "An erasure removed the uploaded file, which may have named the customer. Upload it again."
EXPIRED = "The upload was deleted, as nobody imported it within 24 hours."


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
    old = ImportJob.objects.filter(workspace=workspace, cleared_at=None, updated_at__lt=timezone.now() - FILE_LIFETIME)
    if not old.exists():
        return 0
    with change(Actor.system(workspace)) as tx:
        return discard_files(tx, list(old.values_list("id", flat=True)), why=EXPIRED)


def delete_upload(job: ImportJob) -> None:
    default_storage.delete(job.upload_name)
