from threading import BoundedSemaphore

from celery import shared_task

from records.actions.extract import EXTRACT_TASK, due_transcripts, extract
from records.jobs import RESUMERS, enqueue

RESUME_TASK = "records.resume_extractions"
_AT_ONCE = 100
# A slow model must not take all of a worker's threads, and keep an erasure waiting.
turns = BoundedSemaphore(2)


@shared_task(name=EXTRACT_TASK)
def extract_memories(transcript_id: str) -> None:
    if not turns.acquire(blocking=False):
        return  # it stays due, and whoever has a turn queues it again
    try:
        extract(transcript_id)
    finally:
        turns.release()
    if following := due_transcripts().order_by("next_attempt_at").first():
        enqueue(EXTRACT_TASK, following.id)


@shared_task(name=RESUME_TASK)
def resume_extractions() -> None:
    """Starts the retries that are due, and whatever a lost message or a killed worker left."""
    for transcript_id in due_transcripts().order_by("next_attempt_at").values_list("id", flat=True)[:_AT_ONCE]:
        enqueue(EXTRACT_TASK, transcript_id)


RESUMERS.append(RESUME_TASK)
