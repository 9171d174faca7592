"""Putting an accepted record in force. These run before it is saved, so that no two ever overlap in a slot."""

from collections.abc import Mapping, Sequence

from django.db.models import F, Q

from records.change import Change
from records.db.dialect import id_list
from records.errors import Conflict
from records.lineage import earlier_versions, later_versions, same_line
from records.models import Announcement, Record, RecordQuerySet
from records.models.record import not_ended
from records.outbox import announce
from records.permissions import Permission
from records.vocabulary import EndedBy, Replacement, Ruling, StaleReason, State
from records.writing.lasting import rule_out
from records.writing.retire import note_retired
from records.writing.staleness import mark_derived_stale


def apply_change(tx: Change, record: Record, replaced: Sequence[Record], successor: Record | None) -> None:
    """The replaced records were true until this one starts; it holds until its slot's next record does."""
    for old in replaced:
        close(tx, old, record)
    record.replaces = replaced[0] if replaced else None
    record.replacement = Replacement.CHANGE if replaced else ""
    if successor and end_at(record, successor) and successor.replaces_id in (None, record.replaces_id):
        Record.objects.filter(pk=successor.pk).update(replaces=record.id, replacement=Replacement.CHANGE)


def note_overruled(tx: Change, record: Record, replaced: Sequence[Record]) -> None:
    """After a change that a reviewer made or approved. What the new record only says again still holds without it."""
    for old in replaced:
        if (old.content_digest, old.value) != (record.content_digest, record.value):
            note_retired(tx, old, record)


def is_verified_note(record: Record) -> bool:
    """Under a key a value is meant to change, however right it was."""
    return record.verified and not record.key


def dates_cross(record: Record, old: Record) -> bool:
    """Whether another version starts between the two."""
    earlier, later = sorted([record.valid_from, old.valid_from])
    return earlier != later and _neighbours(old).filter(valid_from__range=(earlier, later)).exists()


def check_correctable_dates(record: Record, old: Record) -> None:
    if dates_cross(record, old):
        raise Conflict(
            "valid_from: that would move this value past another version. Correct that one first.",
            code="dates_cross",
            field="valid_from",
        )


def apply_correction(tx: Change, record: Record, old: Record) -> None:
    """The old record was never true, and this one takes its place."""
    record.replaces, record.replacement, record.stored_at = old, Replacement.CORRECTION, old.stored_at
    record.keep_until = old.keep_until
    if old.ended_by and old.valid_until and record.is_valid_at(old.valid_until):
        record.valid_until, record.ended_by = old.valid_until, old.ended_by
    if old.ended_by and record.valid_until == old.valid_until:
        record.ended_by = old.ended_by
    record.replaced_by_id = old.replaced_by_id
    old.state, old.corrected_at = State.CORRECTED, tx.now
    old.save(update_fields=["state", "corrected_at"])
    if record.slot is not None or record.valid_from != old.valid_from:
        move_boundaries(tx, record, old)
    old.replaced_by_id = record.id
    old.save(update_fields=["replaced_by"])
    note_retired(tx, old, record)
    if tx.actor.can(Permission.FORGET):  # an operator or the customer
        rule_out(tx, [old], Ruling.CORRECTED, sparing=[record])
    mark_derived_stale(tx, [old.id], sparing=record.id)
    announce(tx, Announcement.Kind.CORRECTED, [(old.id, old.customer_id)], replaced_by=record.id)


def pass_on_corrections(successors: Mapping[Record, Record]) -> None:
    """After a rewrite that nobody read, a correction that waits contests the new record. Call it once that is saved."""
    pairs = {old.id: (old, new) for old, new in successors.items()}
    waiting = Record.objects.filter(state=State.CANDIDATE, replacement=Replacement.CORRECTION)
    for correction in waiting.filter(replaces__in=id_list(pairs)):
        assert correction.replaces_id
        old, new = pairs[correction.replaces_id]
        if new.valid_from > old.valid_from:
            if correction.has_ended(new.valid_from):  # it is about the old one's time alone
                continue
            correction.valid_from = max(correction.valid_from, new.valid_from)
        correction.replaces = new
        correction.save(update_fields=["replaces", "valid_from"])


def move_boundaries(tx: Change, record: Record, old: Record) -> None:
    """Makes the neighbours meet `record`, which stands where `old` stood and may have other dates."""
    if record.valid_from > old.valid_from or record.slot is None:
        for before in (
            _neighbours(old).exclude(pk=record.pk).filter(valid_until=old.valid_from, ended_by=EndedBy.CHANGE)
        ):
            if before.stated_until and before.stated_until < record.valid_from:
                before.valid_until, before.ended_by = before.stated_until, ""
            else:
                before.valid_until = max(record.valid_from, before.valid_from)
            before.save(update_fields=["valid_until", "ended_by"])
    if record.valid_until == record.valid_from:
        return
    holder, successor = slot_from(record)
    if holder:
        close(tx, holder, record)
    if successor:
        end_at(record, successor)


def _neighbours(record: Record) -> RecordQuerySet:
    """Those that must not overlap it: the rest of its slot or, without a key, its other versions."""
    if record.slot is not None:
        return timeline(record)
    versions = earlier_versions([record.id]) | later_versions(record)
    return _with_time(Record.objects.filter(pk__in=id_list(versions)))


def close(tx: Change, old: Record, record: Record) -> None:
    end = max(record.valid_from, old.valid_from)
    old.valid_until, old.ended_by = min(end, old.valid_until or end), EndedBy.CHANGE
    old.replaced_by_id = record.id
    if old.stale_reason != StaleReason.INPUT and end <= tx.now:  # the doubt is settled: it is history now
        old.stale_at, old.stale_reason = None, ""
    old.save(update_fields=["valid_until", "ended_by", "replaced_by", "stale_at", "stale_reason"])
    mark_derived_stale(tx, [old.id], at=end, sparing=record.id)


def end_at(record: Record, successor: Record) -> bool:
    if record.valid_until is not None and record.valid_until < successor.valid_from:
        return False
    record.valid_until, record.ended_by, record.replaced_by_id = successor.valid_from, EndedBy.CHANGE, successor.id
    return True


def timeline(record: Record) -> RecordQuerySet:
    """The other records that hold the record's slot for some time."""
    return _with_time(Record.objects.filter(slot=record.slot).exclude(pk=record.pk))


def _with_time(records: RecordQuerySet) -> RecordQuerySet:
    return records.filter(Q(valid_until=None) | Q(valid_until__gt=F("valid_from")), state=State.ACCEPTED)


def slot_from(record: Record) -> tuple[Record | None, Record | None]:
    """The record that holds the slot when this one starts, and the next to start after that."""
    if record.slot is None:
        return None, None
    # With the slot on each side of the OR, SQLite looks both up, and does not read the slot's whole history.
    in_slot = Q(slot=record.slot, state=State.ACCEPTED)
    lasting = in_slot & Q(valid_until=None) | in_slot & Q(valid_until__gt=record.valid_from)
    return _around(record, Record.objects.filter(lasting).exclude(pk=record.pk))


def rivals_from(record: Record) -> tuple[Record | None, Record | None]:
    """The same for a stored record. Without a key, its other versions stand in for the slot."""
    if record.slot is not None:
        return slot_from(record)
    return _around(record, _with_time(Record.objects.filter(pk__in=id_list(same_line(record)))))


def _around(record: Record, others: RecordQuerySet) -> tuple[Record | None, Record | None]:
    rows = list(others.filter(not_ended(record.valid_from)).order_by("valid_from")[:2])
    holder = rows.pop(0) if rows and rows[0].valid_from <= record.valid_from else None
    return holder, rows[0] if rows else None
