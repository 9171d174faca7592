"""Indexes stored records again after `TERMS_VERSION` was raised. Each row's version says whether it is done."""

import time
from uuid import UUID

from django.core.cache import cache
from django.db import transaction

from records.jobs import enqueue, resuming_task
from records.models import Record
from records.recall.index import entry_for, outdated_entries, update_entries

TASK = "records.reindex"
BATCH_SIZE = 200
TURN_SECONDS = 5
_TURN_KEY = "reindexing-turn"


@resuming_task(TASK)
def reindex() -> None:
    """Works for a few seconds and then makes way, so that a large backlog does not hold up an erasure."""
    if not _next_ids(1) or not cache.add(_TURN_KEY, True, 60):
        return
    ends = time.monotonic() + TURN_SECONDS
    try:
        while reindex_batch():
            if time.monotonic() >= ends:
                enqueue(TASK, countdown=1)
                break
    finally:
        cache.delete(_TURN_KEY)


def reindex_batch(size: int = BATCH_SIZE) -> int:
    """Returns how many entries it brought up to date."""
    ids = _next_ids(size)
    entries = [entry_for(record) for record in Record.objects.filter(pk__in=ids)]
    # A redaction or a note since that read has given the row the current version, and a deletion has removed it. So
    # only rows that are still outdated are updated. It never waits for one, so it cannot deadlock with a sweep.
    with transaction.atomic():
        locked = outdated_entries().select_for_update(skip_locked=True).filter(pk__in=ids)
        still_outdated = set(locked.values_list("pk", flat=True))
        update_entries([entry for entry in entries if entry.pk in still_outdated])
    return len(still_outdated)


def _next_ids(count: int) -> list[UUID]:
    """The order keeps a planner on the index, also when its statistics are from before the job ran."""
    return list(outdated_entries().order_by("terms_version").values_list("pk", flat=True)[:count])
