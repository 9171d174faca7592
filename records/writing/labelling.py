"""Adding labels to stored records."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from uuid import UUID

from records.db.batches import chunks
from records.db.dialect import id_list
from records.lineage import descendants
from records.models import Record
from records.writing.labels import in_order


def add_labels(ids: Collection[UUID], kinds: Iterable[str]) -> set[UUID]:
    """Also to what was made from these records. Returns those that gained one. Call it inside a change."""
    gained: set[UUID] = set()
    added = in_order(kinds)
    for chunk in chunks({*ids, *descendants(ids)}) if added else ():
        by_labels: dict[tuple[str, ...], list[UUID]] = defaultdict(list)
        for record_id, were in Record.objects.filter(pk__in=id_list(chunk)).values_list("id", "sensitive"):
            if (labels := in_order(were, added)) != were:
                by_labels[tuple(labels)].append(record_id)
        for together, alike in by_labels.items():
            Record.objects.filter(pk__in=id_list(alike)).update(sensitive=list(together))
            gained.update(alike)
    return gained
