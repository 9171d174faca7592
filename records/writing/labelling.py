"""Adding labels to records, and passing them on."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from uuid import UUID

from records.db.batches import chunks
from records.db.dialect import id_list
from records.lineage import descendants
from records.models import Record
from records.vocabulary import State
from records.writing.labels import in_order, kept_by_a_successor


def add_labels(ids: Collection[UUID], kinds: Iterable[str]) -> set[UUID]:
    """Also to what was made from these records, or waits to replace them. Returns those that gained one.

    Call it inside a change.
    """
    gained: set[UUID] = set()
    added = in_order(kinds)
    for chunk in chunks({*ids, *descendants(ids)}) if added else ():
        by_labels: dict[tuple[str, ...], list[UUID]] = defaultdict(list)
        waiting = Record.objects.filter(replaces__in=id_list(chunk), state=State.CANDIDATE)
        stored = Record.objects.filter(pk__in=id_list(chunk))
        for record_id, were in stored.values_list("id", "sensitive").union(
            waiting.values_list("id", "sensitive"), all=True
        ):
            if (labels := in_order(were, added)) != were:
                by_labels[tuple(labels)].append(record_id)
        for together, alike in by_labels.items():
            Record.objects.filter(pk__in=id_list(alike)).update(sensitive=list(together))
            gained.update(alike)
    return gained


def passed_on(replaced: Iterable[Record]) -> list[str]:
    """The labels for the record that takes their place. A forgotten record leaves none."""
    return in_order(*(kept_by_a_successor(old.sensitive, old) for old in replaced if not old.hidden_at))


def inherit_labels(record: Record, replaced: Iterable[Record]) -> None:
    """For a stored record."""
    if added := set(passed_on(replaced)) - set(record.sensitive):
        add_labels([record.id], added)
        record.sensitive = in_order(record.sensitive, added)
