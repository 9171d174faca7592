"""Imports, and what their files hold."""

import re
import unicodedata
from collections import deque
from collections.abc import Collection, Iterator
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
from records.importing.readers.traces import texts_in
from records.models import Workspace
from records.models.transfer import FILE_LIFETIME, ImportJob
from records.permissions import Permission
from records.validation import strings_in

# An erasure asks under the workspace's lock. Anything larger is taken to hold the customer, unread.
MAX_SEARCHED_BYTES = 2_000_000
MAX_SEARCHED_ROWS = 10_000

ERASED = "An erasure removed the uploaded file, which may have named the customer. Upload it again."
EXPIRED = "The upload was deleted, as nobody imported it within 24 hours."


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
            closing(read_rows(upload, job.file_name, options, layout)) as rows,
        ):
            deque(islice(rows, HEAD_ITEMS), maxlen=0)
    except FileNotFoundError:
        return layout, "The uploaded file is gone. Upload it again."
    except Problem as problem:
        return layout, problem.detail
    return layout, ""


def files_holding(workspace: Workspace, ids: Collection[str], contacts: Collection[str]) -> list[UUID]:
    """The imports whose upload, refused rows, findings or name may hold one of these. In doubt, they do."""
    patterns = [_pattern(each) for each in (*ids, *contacts) if each.strip()]
    if not patterns:
        return []
    wanted = re.compile("|".join(patterns))
    jobs = ImportJob.objects.filter(workspace=workspace).exclude(file_name="", cleared_at__isnull=False)
    return [job.id for job in jobs if _may_hold(job, wanted)]


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _pattern(identifier: str) -> str:
    whole = rf"(?<![0-9a-z]){re.escape(_fold(identifier))}(?![0-9a-z])"
    digits = re.sub(r"\D", "", identifier)
    if len(digits) < 7 or not re.fullmatch(r"[\d\s+().-]+", identifier):
        return whole
    return whole + "|" + r"[\s().\-/]*".join(digits[-7:])  # a phone number's end, however it is grouped


def _may_hold(job: ImportJob, wanted: re.Pattern[str]) -> bool:
    if (job.has_upload and job.file_size > MAX_SEARCHED_BYTES) or (
        not job.cleared_at and job.refused > MAX_SEARCHED_ROWS
    ):
        return True
    try:
        return any(wanted.search(_fold(text)) for text in _texts(job))
    except Problem:
        return True
    except FileNotFoundError:  # still being saved, or in a home that this process does not share
        return True


def _texts(job: ImportJob) -> Iterator[str]:
    yield from (job.file_name, job.error, *strings_in(job.options), *strings_in(job.findings))
    if job.cleared_at:
        return
    for cause, cells in job.refused_rows.values_list("cause", "cells"):
        yield from (cause, *cells.values())
    if job.has_upload:
        with open_upload(job) as upload:
            yield from texts_in(upload, job.options.get("encoding", ""))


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
