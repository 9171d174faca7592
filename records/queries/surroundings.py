"""What the database knows that bears on a batch of writes, fetched once for all of them."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from django.db.models import Count, Q

from records.models import (
    ClosedCase,
    ErasedCustomer,
    Field,
    PublishedSource,
    Quarantine,
    Record,
    Tombstone,
    Workspace,
)
from records.models.record import not_ended
from records.queries.fingerprints import source_fingerprint, tombstones_for
from records.rules.draft import Draft
from records.rules.versions import is_older
from records.rules.vocabulary import State


def active_counts(workspace: Workspace, customer_ids: set[UUID | None], now: datetime) -> Counter[UUID | None]:
    if not customer_ids:
        return Counter()
    owners = Q(customer__in=customer_ids - {None}) | (Q(customer=None) if None in customer_ids else Q())
    active = Record.objects.filter(owners, not_ended(now), workspace=workspace, state=State.ACCEPTED, hidden_at=None)
    return Counter(dict(active.values_list("customer").annotate(Count("id"))))


class Surroundings:
    def __init__(self, workspace: Workspace, drafts: Sequence[Draft], now: datetime) -> None:
        self.workspace, self.now = workspace, now
        named = {draft.customer for draft in drafts if draft.customer}
        self.customers = {each.external_id: each for each in workspace.customers.filter(external_id__in=named)}
        # A customer with an ordinary row is not erased, which spares most writes the look-up.
        doubtful = {
            workspace.customer_fingerprint(name): name
            for name in named
            if name not in self.customers or self.customers[name].restricted_at
        }
        marks = ErasedCustomer.objects.filter(workspace=workspace, fingerprint__in=doubtful) if doubtful else ()
        self.erased = {doubtful[mark.fingerprint]: mark for mark in marks}

        keys = {draft.key for draft in drafts if draft.key}
        self.fields: dict[str, Field] = {f.key: f for f in workspace.fields.filter(key__in=keys)} if keys else {}
        cases = {draft.case for draft in drafts if draft.case}
        closed = ClosedCase.objects.filter(customer__in=self.customers.values(), name__in=cases) if cases else ()
        self.closed_cases = {(case.customer_id, case.name) for case in closed}
        sources = {source_fingerprint(workspace, d.source_system, d.source_ref) for d in drafts if d.source_version}
        published = PublishedSource.objects.filter(workspace=workspace, fingerprint__in=sources) if sources else ()
        self.published = {source.fingerprint: source for source in published}
        self.quarantines = list(Quarantine.objects.filter(workspace=workspace, closed_at=None))

        owners: set[UUID | None] = {customer.id for customer in self.customers.values()}
        self.active = active_counts(workspace, owners | {None for d in drafts if d.customer is None}, now)
        self.buried: set[UUID] = set()
        self.used: set[str | int | None] = set()

    def look_for(self, records: Sequence[Record]) -> None:
        """Notes which of these unsaved records are buried, and which digests and slots are in use."""
        stones = [(each.id, stone.fingerprint) for each in records for stone in tombstones_for(self.workspace, each)]
        known = Tombstone.objects.filter(workspace=self.workspace, fingerprint__in=[stone for _, stone in stones])
        found = set(known.values_list("fingerprint", flat=True))
        self.buried = {record_id for record_id, stone in stones if stone in found}

        digests = Q(content_digest__in=[record.content_digest for record in records])
        slots = Q(slot__in=[record.slot for record in records if record.slot is not None])
        for pair in Record.objects.filter(digests | slots).values_list("content_digest", "slot").distinct():
            self.used.update(pair)
        self.used.discard(None)

    def is_outdated(self, record: Record) -> bool:
        """Whether the record comes from a version that its source has moved on from."""
        if not (record.source_version and self.published):
            return False
        source = self.published.get(source_fingerprint(self.workspace, record.source_system, record.source_ref))
        version = record.source_version
        return source is not None and (version in source.retired_versions or is_older(version, source.version))

    def is_quarantined(self, record: Record) -> bool:
        return any(
            each.source_system in ("", record.source_system)
            and each.source_ref in ("", record.source_ref)
            and each.key_id in (None, record.author_id)
            and each.import_id in (None, record.import_id)
            and (each.written_from is None or each.written_from <= self.now)
            and (each.written_until is None or self.now < each.written_until)
            for each in self.quarantines
        )
