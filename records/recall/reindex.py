"""Indexes stored records again after `TERMS_VERSION` was raised. Each row's version says whether it is done."""

from uuid import UUID

from django.db import transaction

from records.jobs import resuming_task, work_in_turns
from records.models import Record
from records.recall.index import entry_for, outdated_entries, update_entries

TASK = "records.reindex"
BATCH_SIZE = 200


@resuming_task(TASK)
def reindex() -> None:
    if _next_ids(1):
        work_in_turns(TASK, reindex_batch)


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
