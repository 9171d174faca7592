"""Putting an accepted record in force. These run before it is saved, so that no two ever overlap in a slot."""

from collections.abc import Sequence

from django.db.models import F, Q

from records.change import Change
from records.errors import Conflict
from records.models import Announcement, Record, RecordQuerySet
from records.models.record import not_ended
from records.outbox import announce
from records.vocabulary import EndedBy, Replacement, StaleReason, State
from records.writing.retire import note_retired
from records.writing.staleness import mark_derived_stale


def apply_change(tx: Change, record: Record, replaced: Sequence[Record], successor: Record | None) -> None:
    """The replaced records were true until this one starts; it holds until its slot's next record does."""
    for old in replaced:
        _close(tx, old, record)
    record.replaces = replaced[0] if replaced else None
    record.replacement = Replacement.CHANGE if replaced else ""
    if successor and _end_at(record, successor) and successor.replaces_id in (None, record.replaces_id):
        Record.objects.filter(pk=successor.pk).update(replaces=record.id, replacement=Replacement.CHANGE)


def note_overruled(tx: Change, record: Record, replaced: Sequence[Record]) -> None:
    """After a change that a reviewer made or approved. What the new record only says again still holds without it."""
    for old in replaced:
        if (old.content_digest, old.value) != (record.content_digest, record.value):
            note_retired(tx, old, record)


def check_correctable_dates(record: Record, old: Record) -> None:
    if record.slot is None or record.valid_from == old.valid_from:
        return
    earlier, later = sorted([record.valid_from, old.valid_from])
    if timeline(old).filter(valid_from__gte=earlier, valid_from__lte=later).exists():
        raise Conflict(
            "valid_from: that would move this value past another one of the same key. Correct that one first.",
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
    old.state, old.corrected_at, old.replaced_by_id = State.CORRECTED, tx.now, record.id
    old.save(update_fields=["state", "corrected_at", "replaced_by"])
    note_retired(tx, old, record)
    if record.slot is not None:
        _move_boundaries(tx, record, old)
    mark_derived_stale(tx, [old.id], sparing=record.id)
    announce(tx, Announcement.Kind.CORRECTED, [(old.id, old.customer_id)], replaced_by=record.id)


def undo_replacement(tx: Change, record: Record, replaced: RecordQuerySet) -> None:
    """Gives a rejected record's time back to what it had replaced. Runs after it has left its slot."""
    for old in replaced.order_by("-created_at"):
        old.replaced_by_id = record.replaced_by_id
        if old.state == State.CORRECTED:
            old.state, old.corrected_at = State.ACCEPTED, None
        elif (old.valid_until is not None and old.valid_until > old.valid_from) or old.pk == record.replaces_id:
            old.valid_until, old.ended_by = old.stated_until, ""
        if record.ended_by and record.valid_until and old.is_valid_at(record.valid_until):
            old.valid_until, old.ended_by = record.valid_until, record.ended_by
        holder, successor = slot_from(old)
        if holder:
            old.valid_until, old.ended_by = old.valid_from, EndedBy.CHANGE
        elif successor:
            _end_at(old, successor)
        old.save()


def _move_boundaries(tx: Change, record: Record, old: Record) -> None:
    if record.valid_from > old.valid_from:  # the value before it held for longer
        for before in timeline(record).filter(valid_until=old.valid_from, ended_by=EndedBy.CHANGE):
            if before.stated_until and before.stated_until < record.valid_from:
                before.valid_until, before.ended_by = before.stated_until, ""
            else:
                before.valid_until = record.valid_from
            before.save(update_fields=["valid_until", "ended_by"])
    if record.valid_until == record.valid_from:
        return
    holder, successor = slot_from(record)
    if holder:
        _close(tx, holder, record)
    if successor:
        _end_at(record, successor)


def _close(tx: Change, old: Record, record: Record) -> None:
    end = max(record.valid_from, old.valid_from)
    old.valid_until, old.ended_by = min(end, old.valid_until or end), EndedBy.CHANGE
    old.replaced_by_id = record.id
    if old.stale_reason != StaleReason.INPUT and end <= tx.now:  # the doubt is settled: it is history now
        old.stale_at, old.stale_reason = None, ""
    old.save(update_fields=["valid_until", "ended_by", "replaced_by", "stale_at", "stale_reason"])
    mark_derived_stale(tx, [old.id], at=end, sparing=record.id)


def _end_at(record: Record, successor: Record) -> bool:
    if record.valid_until is not None and record.valid_until < successor.valid_from:
        return False
    record.valid_until, record.ended_by, record.replaced_by_id = successor.valid_from, EndedBy.CHANGE, successor.id
    return True


def timeline(record: Record) -> RecordQuerySet:
    """The other records that hold the record's slot for some time."""
    others = Record.objects.filter(slot=record.slot, state=State.ACCEPTED).exclude(pk=record.pk)
    return others.filter(Q(valid_until=None) | Q(valid_until__gt=F("valid_from")))


def slot_from(record: Record) -> tuple[Record | None, Record | None]:
    """The record that holds the slot when this one starts, and the next to start after that."""
    if record.slot is None:
        return None, None
    rows = list(timeline(record).filter(not_ended(record.valid_from)).order_by("valid_from")[:2])
    holder = rows.pop(0) if rows and rows[0].valid_from <= record.valid_from else None
    return holder, rows[0] if rows else None
