"""The job that labels records which were stored before there were labels. It holds back and refuses nothing."""

from collections import defaultdict
from uuid import UUID

from records.actor import Actor
from records.change import change
from records.db.dialect import id_list
from records.jobs import resuming_task, work_in_turns
from records.models import Record, RecordQuerySet, Workspace
from records.writing import labels
from records.writing.labelling import add_labels

TASK = "records.label"
BATCH_SIZE = 200


@resuming_task(TASK)
def label_earlier_records() -> None:
    if _unlabelled().exists():
        work_in_turns(TASK, label_batch)


def still_to_label(workspace: Workspace) -> int:
    return _unlabelled().filter(workspace=workspace).count()


def label_batch() -> int:
    """Returns how many records it read."""
    first = _unlabelled().select_related("workspace").first()
    if first is None:
        return 0
    guesses = {each.id: labels.guessed(each) for each in _unlabelled().filter(workspace=first.workspace)[:BATCH_SIZE]}
    with change(Actor.system(first.workspace)) as tx:
        # While the texts were read, a reviewer may have labelled one.
        waiting = _unlabelled().filter(pk__in=id_list(guesses))
        by_kinds: dict[frozenset[str], list[UUID]] = defaultdict(list)
        for record_id in waiting.values_list("id", flat=True):
            by_kinds[guesses[record_id]].append(record_id)
        gained = {each for kinds, ids in by_kinds.items() for each in add_labels(ids, kinds)}
        waiting.update(labelled=True)
        if gained:
            tx.audit("records.labelled", count=len(gained), records=sorted(gained))
    return len(guesses)


def _unlabelled() -> RecordQuerySet:
    return Record.objects.filter(labelled=False).order_by("workspace_id", "id")
