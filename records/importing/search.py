"""Looking through imports for a customer, without reading a large file under the workspace's lock."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import cache
from typing import NamedTuple
from uuid import UUID

from django.core.cache.backends.locmem import LocMemCache
from django.core.files.storage import default_storage
from django.utils import timezone

from records.errors import Problem
from records.importing.readers.traces import texts_in
from records.importing.uploads import open_upload
from records.models import ImportJob, Workspace
from records.models.transfer import FILE_LIFETIME
from records.validation import strings_in

LARGE_BYTES = 100_000
LARGE_ROWS = 500
TIME_TO_SAVE = timedelta(minutes=1)

Test = Callable[[str], bool]

# An upload never changes, so what this process read before it took the lock is still true under it.
_answers = LocMemCache("imports", {"TIMEOUT": FILE_LIFETIME.total_seconds(), "OPTIONS": {"MAX_ENTRIES": 10_000}})


class Findings(NamedTuple):
    holding: list[UUID]
    unread: list[UUID]  # too large to read now, or still being saved


def search_imports(workspace: Workspace, question: str, make_test: Callable[[], Test], *, read_large: bool) -> Findings:
    """`question` is a fingerprint of what the test looks for. A file that cannot be read is taken to hold it."""
    findings, test = Findings([], []), cache(make_test)
    for job in ImportJob.objects.filter(workspace=workspace).exclude(file_name="", cleared_at__isnull=False):
        labels = (job.file_name, job.error, *strings_in(job.options), *strings_in(job.findings))
        answer = any(map(test(), labels)) or _contents_hold(job, question, test(), read_large)
        if answer is not False:
            (findings.holding if answer else findings.unread).append(job.id)
    return findings


def _contents_hold(job: ImportJob, question: str, test: Test, read_large: bool) -> bool | None:
    if job.cleared_at:
        return False
    if job.has_upload and not _is_saved(job):
        # Later than that, it is in a home that this process does not share.
        return None if timezone.now() - job.created_at < TIME_TO_SAVE else True
    if job.refused <= LARGE_ROWS and not (job.has_upload and job.file_size > LARGE_BYTES):
        return _read(job, test)
    # The rows that a run goes on to refuse come from the upload, so they add nothing to it.
    key = f"{question}:{job.id.hex}:{'upload' if job.has_upload else job.refused}:{job.options.get('encoding', '')}"
    if read_large and _answers.get(key) is None:
        _answers.set(key, _read(job, test))
    return _answers.get(key)


def _is_saved(job: ImportJob) -> bool:
    try:
        return default_storage.size(job.upload_name) >= job.file_size
    except FileNotFoundError:
        return False


def _read(job: ImportJob, test: Test) -> bool | None:
    try:
        return any(map(test, _contents(job)))
    except Problem:
        return True
    except FileNotFoundError:  # its import has just ended
        return None


def _contents(job: ImportJob) -> Iterator[str]:
    for cause, cells in job.refused_rows.values_list("cause", "cells").iterator():
        yield "\t".join([cause, *strings_in(cells)])
    if job.has_upload:
        with open_upload(job) as upload:
            yield from texts_in(upload, job.options.get("encoding", ""))
