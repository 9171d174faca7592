"""What the database knows that bears on a batch of writes, fetched once for all of them.

The SQL is written out, since a single write pays for all of it.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime
from uuid import UUID

from django.conf import settings
from django.db.models import Q

from records.customers.merged import former_ids_with_marks
from records.customers.restored import claimed, spellings
from records.db.batches import chunks
from records.db.sql import M, columns, fetch, instances, one_of, rows
from records.fingerprints import source_fingerprint, sweep_mark, tombstone_fingerprints, words_fingerprint
from records.models import (
    ClosedCase,
    Customer,
    ErasedCustomer,
    Field,
    PublishedSource,
    Quarantine,
    Record,
    Tombstone,
    Workspace,
)
from records.purposes import Permits
from records.writing.draft import Draft
from records.writing.reimport import MEMORY_TOOLS, is_tools_memory
from records.writing.source_versions import is_older

_MANY = 50
_OPEN = "workspace_id = %(workspace)s AND closed_at IS NULL"
_ACTIVE = """
    AND state = 'accepted' AND hidden_at IS NULL
    AND (valid_until IS NULL OR valid_until > %(now)s AND valid_until > valid_from)
"""


def active_at_most(workspace: Workspace, owners: set[UUID | None], adding: int, now: datetime) -> Counter[UUID | None]:
    """Each owner's active records: exactly where `adding` more could pass the limit, and elsewhere an upper bound.

    The bound counts records of every status, which takes only an index.
    """
    return _exact_near_the_limit(workspace, _counts(workspace, owners, "", now), adding, now)


def _exact_near_the_limit(
    workspace: Workspace, stored: Counter[UUID | None], adding: int, now: datetime
) -> Counter[UUID | None]:
    near_limit = {owner for owner in stored if stored[owner] + adding > settings.MAX_ACTIVE_RECORDS}
    active = _counts(workspace, near_limit, _ACTIVE, now)
    return Counter({owner: (active if owner in near_limit else stored)[owner] for owner in stored})


def _counts(workspace: Workspace, owners: set[UUID | None], conditions: str, now: datetime) -> Counter[UUID | None]:
    if not owners:
        return Counter()
    any_customer, customers = one_of("uuid", owners - {None}, "customer")
    shared = "OR customer_id IS NULL AND workspace_id = %(workspace)s" if None in owners else ""
    sql = f"""
        SELECT customer_id, count(*) FROM records_record WHERE (customer_id {any_customer} {shared}) {conditions}
        GROUP BY customer_id
    """
    found = rows(sql, workspace=workspace.id, now=now, **customers)
    return Counter({owner and UUID(str(owner)): count for owner, count in found})


def _customers_with_counts(workspace: Workspace, names: Collection[str]) -> tuple[dict[Customer, int], bool]:
    """Each with how many records they have; and whether a quarantine may be open. It saves a write two round trips."""
    any_name, parameters = one_of("text", names, "name")
    sql = f"""
        SELECT {columns(Customer)}, (SELECT count(*) FROM records_record WHERE customer_id = r.id),
            EXISTS (SELECT 1 FROM records_quarantine WHERE {_OPEN})
        FROM records_customer r WHERE workspace_id = %(workspace)s AND external_id {any_name}
    """
    found = rows(sql, workspace=workspace.id, **parameters) if names else []
    counts = dict(zip(instances(Customer, found), (row[-2] for row in found), strict=True))
    return counts, not found or bool(found[0][-1])


def _handles(record: Record) -> set[object]:
    memory = (record.customer_id, record.source_ref) if is_tools_memory(record) else None
    return {each for each in (record.content_digest, record.slot, memory) if each is not None}


def has_moved_on(workspace: Workspace, source: PublishedSource | None, version: str) -> bool:
    if source is None or workspace.stands_for(source.version, version):
        return False
    is_retired = any(workspace.stands_for(each, version) for each in source.retired_versions)
    return is_retired or is_older(version, source.version)


class Prefetched:
    def __init__(self, workspace: Workspace, drafts: Sequence[Draft], now: datetime) -> None:
        self.workspace, self.now = workspace, now
        named = {draft.customer for draft in drafts if draft.customer}
        meant = spellings(workspace, named)
        stored, may_have_quarantines = _customers_with_counts(workspace, meant)
        found = (claimed(each, meant[each.external_id]) for each in stored)
        self.customers = {each.external_id: each for each in found}
        self.permits = Permits(workspace, {draft.purpose for draft in drafts}, list(self.customers.values()))
        # A customer with an ordinary row is not erased, which spares most writes the look-up.
        doubtful = {
            workspace.customer_fingerprint(name): name
            for name in named
            if name not in self.customers or self.customers[name].restricted_at
        }
        self.erased = {doubtful[m.fingerprint]: m for m in self._having(ErasedCustomer, "fingerprint", doubtful)}

        self.fields = {each.key: each for each in self._having(Field, "key", {d.key for d in drafts if d.key})}
        cases = {name: d.case for d in drafts if d.case for name in (d.case, workspace.stand_in(d.case))}
        closed = ClosedCase.objects.filter(customer__in=self.customers.values(), name__in=cases) if cases else ()
        self.closed_cases = {(case.customer_id, cases[case.name]) for case in closed}
        sources = {source_fingerprint(workspace, d.source_system, d.source_ref) for d in drafts if d.source_version}
        self.published = {each.fingerprint: each for each in self._having(PublishedSource, "fingerprint", sources)}
        self.quarantines = fetch(Quarantine, _OPEN, workspace=workspace.id) if may_have_quarantines else []

        shared: set[UUID | None] = {None for draft in drafts if draft.customer is None}
        counts = _counts(workspace, shared, "", now)
        counts.update({each.id: count for each, count in stored.items()})
        self.active_at_most = _exact_near_the_limit(workspace, counts, len(drafts), now)
        self.forgotten_before: set[UUID] = set()
        self.swept_before: set[UUID] = set()
        self.rulings: dict[UUID, str] = {}
        self._used: set[object] = set()

    def _having(self, model: type[M], column: str, values: Collection[str]) -> list[M]:
        any_value, parameters = one_of("text", values, "value")
        where = f'workspace_id = %(workspace)s AND "{column}" {any_value}'
        return fetch(model, where, workspace=self.workspace.id, **parameters) if values else []

    def look_for(self, records: Sequence[Record]) -> None:
        """Notes which of these were rejected, forgotten or swept before, and what of theirs is in use."""
        tombstones, words, marks = self._marks([(each, None) for each in self._that_may_be_marked(records)])
        any_mark, of_tombstones = one_of("text", {mark for _, mark in tombstones + marks + words}, "tombstone")
        any_digest, of_digests = one_of("text", {each.content_digest for each in records}, "digest")
        any_slot, of_slots = one_of("bigint", {each.slot for each in records} - {None}, "slot")
        sql = f"""
            SELECT fingerprint, ruling, NULL, CAST(NULL AS bigint) FROM records_tombstone
                WHERE workspace_id = %(workspace)s AND fingerprint {any_mark}
            UNION SELECT NULL, NULL, content_digest, NULL FROM records_record WHERE content_digest {any_digest}
            UNION SELECT NULL, NULL, NULL, slot FROM records_record WHERE slot {any_slot}
        """
        found = rows(sql, workspace=self.workspace.id, **of_tombstones, **of_digests, **of_slots)
        found_tombstones = {tombstone: ruling for tombstone, ruling, _, _ in found}
        former = former_ids_with_marks(self.workspace, self.customers.values())
        if said_before := [(each, under) for each in records for under in former[each.customer_id]]:
            more = self._marks(said_before)
            for chunk in chunks(mark for kind in more for _, mark in kind):
                left = Tombstone.objects.filter(workspace=self.workspace, fingerprint__in=chunk)
                found_tombstones.update(left.values_list("fingerprint", "ruling"))
            tombstones, words, marks = tombstones + more[0], words + more[1], marks + more[2]
        self.forgotten_before = {record_id for record_id, tombstone in tombstones if tombstone in found_tombstones}
        self.swept_before = {record_id for record_id, mark in marks if mark in found_tombstones}
        self.rulings = {record_id: found_tombstones[mark] for record_id, mark in words if mark in found_tombstones}
        self._used.update(each for _, _, *pair in found for each in pair if each is not None)
        if memories := list(filter(is_tools_memory, records)):
            owners = Q(customer__in={each.customer_id for each in memories} - {None}) | Q(customer=None)
            refs = {each.source_ref for each in memories}
            stored = Record.objects.filter(
                owners, workspace=self.workspace, source_system__in=MEMORY_TOOLS, source_ref__in=refs
            )
            self._used.update(stored.values_list("customer_id", "source_ref"))

    def _that_may_be_marked(self, records: Sequence[Record]) -> Sequence[Record]:
        """For a large batch, such as a first import's, asking is cheaper than working out each record's marks."""
        is_unmarked = len(records) > _MANY and not Tombstone.objects.filter(workspace=self.workspace).exists()
        return [] if is_unmarked else records

    def _marks(self, said: Sequence[tuple[Record, str | None]]) -> list[list[tuple[UUID, str]]]:
        """What would keep each record out under an id: from its source, from any source, and from an import."""
        workspace = self.workspace
        return [
            [(each.id, mark) for each, under in said for mark in tombstone_fingerprints(workspace, each, under)],
            [(each.id, mark) for each, under in said if (mark := words_fingerprint(workspace, each, under))],
            [(each.id, sweep_mark(workspace, each, under).fingerprint) for each, under in said if each.import_id],
        ]

    def is_used(self, record: Record) -> bool:
        """Whether another record has its words, its slot or its id in a memory tool."""
        return not self._used.isdisjoint(_handles(record))

    def note_used(self, record: Record) -> None:
        self._used |= _handles(record)

    def is_outdated(self, record: Record) -> bool:
        """Whether the record comes from a version that its source has moved on from."""
        if not (record.source_version and self.published):
            return False
        source = self.published.get(source_fingerprint(self.workspace, record.source_system, record.source_ref))
        return has_moved_on(self.workspace, source, record.source_version)

    def is_quarantined(self, record: Record) -> bool:
        covering = [each for each in self.quarantines if each.covers(record, self.now, self.now)]
        for each in covering:
            each.take_names_from(record)
        return bool(covering)
