from collections.abc import Iterable, Sequence
from uuid import UUID

from records.db.sql import Statement, insert
from records.models import Derivation, Record
from records.recall.index import index_records
from records.writing.prefetch import Prefetched


def insert_records(
    records: Sequence[Record], links: Sequence[Derivation] = (), later: list[Statement] | None = None
) -> None:
    index_records(records, are_new=True, later=later)
    if links:
        Derivation.objects.bulk_create(links)


class Store:
    """Collects a batch's new records, so that those which touch no other are inserted together."""

    def __init__(self, known: Prefetched) -> None:
        self.known = known
        self.records: list[Record] = []
        self.repeated: set[UUID] = set()  # stored records that gained another source
        self._saved = 0
        self._links: list[Derivation] = []

    def add(self, record: Record, inputs: Iterable[UUID]) -> None:
        self.records.append(record)
        self._links += [Derivation(derived=record, input_id=each) for each in inputs]
        self.known.note_used(record)

    def flush(self, later: list[Statement] | None = None) -> None:
        if waiting := self.records[self._saved :]:
            insert(list({r.customer for r in waiting if r.customer and r.customer._state.adding}))
            insert_records(waiting, self._links, later)
            self._saved, self._links = len(self.records), []
