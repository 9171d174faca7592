"""Takes each approved erasure as far as it can go. Safe to repeat, to run twice at once, and to kill."""

import logging
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from uuid import UUID

from django.utils import timezone

from records.actor import Actor
from records.change import Change, change
from records.db import deleted_bytes
from records.errors import Conflict
from records.jobs import enqueue, resuming_task
from records.recall.access_log import log_what_was_shelved
from retention.connectors import copies
from retention.connectors.status import copies_of
from retention.erasure import steps
from retention.erasure.approval import TASK, save_progress
from retention.erasure.files import read_uploads
from retention.erasure.intake import audit
from retention.erasure.receipt import issue_receipt
from retention.erasure.survey import Survey
from retention.erasure.target import Target
from retention.holds import Holds
from retention.models.erasure import ErasureRequest, ErasureStatus, Step
from retention.requests.lookup import get_erasure

logger = logging.getLogger(__name__)

Work = Callable[..., None]  # of a change, the request, and what was made ready outside the lock
IN_DATABASE: dict[str, Work] = {Step.MENTIONS: steps.redact, Step.STORES: steps.shred, Step.CHECK: steps.check}
MAX_STEPS = 12  # three rounds; a check that keeps finding more waits for the next pick-up
PICK_UP_SECONDS = 60
PURGE_RETRY_SECONDS = 2


def run_erasures() -> None:
    """New work comes first, so that it never waits for another request's slow connector."""
    unfinished = ErasureRequest.objects.filter(closed_at=None, answered_by=None).select_related("workspace")
    batches = [
        list(unfinished.filter(status__in=statuses).order_by("due_on"))
        for statuses in ([ErasureStatus.RUNNING, ErasureStatus.HELD], [ErasureStatus.WAITING])
    ]
    for batch in batches:
        for request in batch:
            with _noting_failure(request):
                _advance(request)
        _finish([request for request in batch if request.step == Step.PURGE])


def confirm_copy(request_id: UUID, name: str, *, actor: Actor) -> None:
    """A person's word that an outside copy is erased."""
    copies.confirm_copy(_waiting(request_id, actor).id, name, actor=actor)
    enqueue(TASK)


def retry_copies(request_id: UUID, *, actor: Actor) -> None:
    copies.retry_copies(_waiting(request_id, actor).id, actor=actor)
    enqueue(TASK)


def _waiting(request_id: UUID, actor: Actor) -> ErasureRequest:
    request = get_erasure(actor, request_id).carried_out_by
    if request.step != Step.COPIES:
        raise Conflict("This request is not waiting for an outside copy.", code="wrong_status")
    return request


def _advance(request: ErasureRequest) -> None:
    if request.status == ErasureStatus.HELD and _was_released(request):
        _take_step(request, _start_again)
    elif request.step == Step.CHECK:  # a run ended here, who knows how long ago
        _take_step(request, _back_to_copies)
    for _ in range(MAX_STEPS):
        if request.step in IN_DATABASE:
            log_what_was_shelved()
        if request.step in (Step.STORES, Step.CHECK):
            read_uploads(Target.of(request.workspace, request))
        if request.step == Step.CHECK:
            _take_step(request, IN_DATABASE[Step.CHECK], Survey(Target.of(request.workspace, request)))
        elif request.step in IN_DATABASE:
            _take_step(request, IN_DATABASE[request.step])
        elif request.step != Step.COPIES or not _erase_copies(request):
            return


def _finish(requests: list[ErasureRequest]) -> None:
    """One rewrite of SQLite's files serves them all."""
    if requests and not deleted_bytes.purge_deleted_bytes():
        checked = max(datetime.fromisoformat(request.last_check["at"]) for request in requests)
        _come_back_in(max((timezone.now() - checked).total_seconds(), PURGE_RETRY_SECONDS))
        return
    for request in requests:
        with _noting_failure(request):
            _take_step(request, issue_receipt)
            if request.status == ErasureStatus.HELD and _was_released(request):  # since the check
                enqueue(TASK)


def _take_step(request: ErasureRequest, work: Work, *ready: Survey) -> None:
    """Does nothing but catch up if another worker has moved the request on."""
    seen = (request.status, request.step, request.last_check)
    with change(Actor.system(request.workspace)) as tx:
        request.refresh_from_db(from_queryset=ErasureRequest.objects.select_related("workspace"))
        if (request.status, request.step, request.last_check) == seen:
            work(tx, request, *ready)
            request.error = ""
            save_progress(request)


def _erase_copies(request: ErasureRequest) -> bool:
    """Outside the lock, since it waits for other servers."""
    subject = Target.of(request.workspace, request).outside
    planned = _retry_times(request)
    progress = copies.erase_copies(request.workspace, request.id, subject) if subject else None
    if progress is None or progress.done:
        _take_step(request, _go_on_to_check)
        return True
    if request.status != ErasureStatus.WAITING:
        _take_step(request, _wait)
    # Only for this run's own attempts. If each run queued a task for each waiting request, the tasks would multiply.
    for retry_at in _retry_times(request) - planned:
        _come_back_in((retry_at - timezone.now()).total_seconds())
    return False


def _retry_times(request: ErasureRequest) -> set[datetime]:
    return {copy.retry_at for copy in copies_of(request.id) if copy.retry_at}


def _come_back_in(seconds: float) -> None:
    if seconds < PICK_UP_SECONDS:
        enqueue(TASK, countdown=max(seconds, 1))


def _back_to_copies(tx: Change, request: ErasureRequest) -> None:
    request.step = Step.COPIES


def _go_on_to_check(tx: Change, request: ErasureRequest) -> None:
    request.status, request.step = ErasureStatus.RUNNING, Step.CHECK


def _wait(tx: Change, request: ErasureRequest) -> None:
    request.status = ErasureStatus.WAITING
    audit(tx, "waiting", request)


def _was_released(request: ErasureRequest) -> bool:
    standing = Holds.active(request.workspace).rows.filter(id__in=request.blocking_holds)
    return standing.count() < len(request.blocking_holds)


def _start_again(tx: Change, request: ErasureRequest) -> None:
    request.status, request.step = ErasureStatus.RUNNING, Step.MENTIONS
    copies.reopen_copies(tx, request.id)
    audit(tx, "resumed", request)


@contextmanager
def _noting_failure(request: ErasureRequest) -> Iterator[None]:
    """One request's failure must not stop the others. The next pick-up tries it again."""
    try:
        yield
    except Exception as error:
        # Without its message, which may quote content.
        trace = "".join(traceback.format_tb(error.__traceback__))
        logger.error("Erasure %s failed with %s\n%s", request.id, type(error).__name__, trace)
        ErasureRequest.objects.filter(id=request.id).update(error=type(error).__name__[:100])
        request.refresh_from_db()


@resuming_task(TASK)
def resume_erasures() -> None:
    run_erasures()
