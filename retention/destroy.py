"""The one module that destroys a record's content.

Forgetting, erasure and the sweep all end here, inside their own change and so under the workspace's lock. Whatever
they ask, two things hold:

- What derives from a deleted record goes with it, in the same transaction, index rows included.
- Nothing under a legal hold is deleted or redacted. It is hidden instead, and dealt with when the hold ends.

Nothing is archived first: an archive would be one more copy. Callers write the ledger entry and the audit event.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import product
from operator import attrgetter
from typing import Any, Literal
from uuid import UUID

from django.db.models import Q, Value, prefetch_related_objects
from django.db.models.functions import Coalesce

from records.change import Change
from records.content import text_from_value
from records.db.batches import chunks
from records.db.dialect import id_array, id_list, index_entries_cascade, is_among
from records.db.sql import rows, together, update
from records.fingerprints import content_digest, ids_to_mark, save_tombstones, sweep_mark, tombstones_for
from records.models import Record, Tombstone
from records.recall.index import reindex_records
from records.validation import rewrite_strings
from records.vocabulary import HiddenReason
from records.writing.statements import drop_statements_of, other_statements
from retention.holds import Holds
from retention.reach import reach_of

Cause = Literal["forget", "grace_ended", "erasure", "retention"]
Rewrite = Callable[[str], str]

_NAMES = ("key", "case", "purpose", "source_system", "source_ref", "source_version")
_PROSE = ("text", "value", "metadata", "source_excerpt", "note", "also_said_words")
REDACTABLE = (*_PROSE, *_NAMES)
_UNINDEX = "DELETE FROM records_indexentry WHERE record_id {is_doomed}"
_DELETE = (
    "DELETE FROM records_derivation WHERE derived_id {is_doomed}",
    "DELETE FROM records_derivation WHERE input_id {is_doomed}",
    "DELETE FROM records_spotcheck WHERE record_id {is_doomed}",
    "DELETE FROM records_pair WHERE older_id {is_doomed}",
    "DELETE FROM records_pair WHERE newer_id {is_doomed}",
    "DELETE FROM records_comparison WHERE record_id {is_doomed}",
    "DELETE FROM retention_forgetrequest WHERE record_id {is_doomed}",
    "DELETE FROM retention_withholding WHERE record_id {is_doomed}",
    "DELETE FROM records_record WHERE id {is_doomed}",
)


@dataclass(frozen=True)
class Destruction:
    deleted: frozenset[UUID]
    held: frozenset[UUID]  # hidden instead
    customers: list[UUID]
    sweep_marks: list[list[str]] = field(default_factory=list)  # for the ledger

    @property
    def for_audit(self) -> dict[str, Any]:
        """The details by which each record's and each customer's events show this deletion."""
        counts = {"deleted": len(self.deleted), "held": len(self.held)}
        hidden = {"hidden": sorted(self.held)} if self.held else {}
        return counts | hidden | {"records": _in_order(self.deleted), "customers": self.customers}


def destroy_records(tx: Change, ids: Iterable[UUID], *, cause: Cause) -> Destruction:
    """Deletes existing records and their dependants. Retention passes over a held record that it names."""
    reach = reach_of(
        tx.workspace, ids, with_versions=False, by_policy=cause == "retention", by_time=cause == "grace_ended"
    )
    doomed = reach.everything - reach.held
    for chunk in chunks(reach.held):
        Record.objects.filter(pk__in=chunk).update(
            hidden_at=Coalesce("hidden_at", Value(tx.now)), hidden_reason=HiddenReason.HOLD, delete_after=None
        )
    customers, has_imports = _owners_and_origin(reach.everything)
    marks = _mark_imported(tx, doomed) if cause == "retention" and has_imports else []
    if cause in ("forget", "grace_ended"):
        _unsay(tx, reach.everything, only_hidden=cause == "grace_ended")  # a replayed sweep has that cause too
    _relink_survivors(doomed)
    for chunk in chunks(doomed):
        _run_on(chunk, *(_DELETE if index_entries_cascade() else (_UNINDEX, *_DELETE)))
    return Destruction(doomed, reach.held, customers, marks)


def _unsay(tx: Change, ids: frozenset[UUID], *, only_hidden: bool) -> None:
    """A record that took over from a forgotten one with the same words has a copy of it, as a second source."""
    for chunk in chunks(ids):
        versions = Record.objects.filter(pk__in=id_list(chunk), replaced_by__isnull=False)
        versions = versions.filter(hidden_at__isnull=False) if only_hidden else versions
        heirs = Record.objects.filter(content_digest__in=versions.values("content_digest"), also_said__isnull=False)
        if staying := [each for each in heirs if each.id not in ids]:
            forgotten, held = list(versions), Holds.active(tx.workspace).among(e.id for e in staying)
            for heir in staying:
                drop_statements_of(tx, heir, forgotten, is_held=heir.id in held)


def _owners_and_origin(ids: frozenset[UUID]) -> tuple[list[UUID], bool]:
    """Their customers, and whether any may have come from a file. Written out, so that a sweep reads each row once."""
    sql = f"""
        SELECT DISTINCT customer_id, import_id IS NOT NULL OR also_said IS NOT NULL
        FROM records_record WHERE id {is_among("ids")}
    """
    found = rows(sql, ids=id_array(ids))
    owners = {owner if isinstance(owner, UUID) else UUID(owner) for owner, _ in found if owner}
    return _in_order(owners), any(is_imported for _, is_imported in found)


def _in_order(ids: Iterable[UUID]) -> list[UUID]:
    return sorted(ids, key=attrgetter("int"))  # comparing the ids themselves takes five times as long


def _mark_imported(tx: Change, doomed: frozenset[UUID]) -> list[list[str]]:
    """Their files still hold them. An undated row repeats a record of any date, so that is marked too."""
    marks: dict[str, Tombstone] = {}
    for chunk in chunks(doomed):
        found = Record.objects.filter(Q(import_id__isnull=False) | Q(also_said__isnull=False), pk__in=id_list(chunk))
        for record in found.select_related("customer"):
            said = [record, *(each.said for each in other_statements(record))]
            ways = list(product(ids_to_mark(record), (False, True)))
            made = (sweep_mark(tx.workspace, r, under, undated=u) for r in said if r.import_id for under, u in ways)
            marks |= {mark.fingerprint: mark for mark in made}
    return save_tombstones(list(marks.values()))


def redact_records(tx: Change, rewrites: Mapping[Record, Rewrite]) -> None:
    """Rewrites every text in each record. Where a hold forbids that, it hides the record."""
    protected = Holds.active(tx.workspace).among(record.id for record in rewrites)
    for chunk in chunks(protected):
        Record.objects.filter(pk__in=chunk).exclude(hidden_reason=HiddenReason.HOLD).update(
            hidden_at=Coalesce("hidden_at", Value(tx.now)), hidden_reason=HiddenReason.REDACTION
        )
    for records in chunks((record for record in rewrites if record.id not in protected), 500):
        prefetch_related_objects(records, "customer")
        tombstones = [tombstone for record in records for tombstone in _redact(tx, record, rewrites[record])]
        update(records, [*REDACTABLE, "content_digest", "hidden_at", "hidden_reason"])
        reindex_records(records)
        Tombstone.objects.bulk_create(tombstones, ignore_conflicts=True)


def _redact(tx: Change, record: Record, rewrite: Rewrite) -> list[Tombstone]:
    """Leaves the record unsaved. Returns what keeps the record from being written again as it was."""
    as_it_was = tombstones_for(tx.workspace, record)
    generated = _generated_text(record)
    was_generated = record.text == generated
    for name in _PROSE:
        setattr(record, name, rewrite_strings(getattr(record, name), rewrite))
    for name in _NAMES:
        setattr(record, name, rewrite(getattr(record, name))[: Record._meta.get_field(name).max_length])  # type: ignore[union-attr]
    if was_generated and _generated_text(record) != generated:
        record.text = _generated_text(record)
    # The slot's number stays: two keys that now read the same must not start to replace each other.
    record.content_digest = content_digest(tx.workspace, record)
    if record.hidden_reason == HiddenReason.REDACTION:
        in_grace = record.delete_after is not None
        record.hidden_at, record.hidden_reason = (record.hidden_at, HiddenReason.GRACE) if in_grace else (None, "")
    as_it_is = {tombstone.fingerprint for tombstone in tombstones_for(tx.workspace, record)}
    return [tombstone for tombstone in as_it_was if tombstone.fingerprint not in as_it_is]


def _generated_text(record: Record) -> str:
    return "" if record.value is None else text_from_value(record.key, record.value)


def _relink_survivors(doomed: frozenset[UUID]) -> None:
    """Keeps a chain of versions whole when one in its middle goes, so that forgetting still reaches the older ones."""
    orphans: list[tuple[UUID, UUID]] = []
    for chunk in chunks(doomed):
        replaced = _run_on(
            chunk,
            "UPDATE records_record SET replaces_id = NULL WHERE replaces_id {is_doomed}",
            "SELECT id, replaced_by_id FROM records_record WHERE replaced_by_id {is_doomed}",
        )
        pairs = [(UUID(str(first)), UUID(str(second))) for first, second in replaced]
        orphans += [pair for pair in pairs if pair[0] not in doomed]
    for orphan, gone in orphans:
        heir: UUID | None = gone
        while heir in doomed:
            heir = Record.objects.values_list("replaced_by", flat=True).get(pk=heir)
        Record.objects.filter(pk=orphan).update(replaced_by=heir)


def _run_on(ids: list[UUID], *statements: str) -> list[tuple[Any, ...]]:
    """Written out: the ORM would load each row before it deletes it, and a sweep deletes many thousands."""
    return together(*(sql.format(is_doomed=is_among("doomed")) for sql in statements), doomed=id_array(ids))
