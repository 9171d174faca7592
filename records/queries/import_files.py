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

from records.actor import Actor
from records.errors import NotFound, Problem
from records.importers.options import Options
from records.importers.reading import HEAD_ITEMS, Layout, read_rows
from records.importers.traces import texts_in
from records.models import Workspace
from records.models.transfer import ImportJob
from records.rules.inputs import strings_in
from records.rules.permissions import Permission

# An erasure asks under the workspace's lock. Anything larger is taken to hold the customer, unread.
MAX_SEARCHED_BYTES = 2_000_000
MAX_SEARCHED_ROWS = 10_000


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
