"""When a record goes stale: by its field's period, or because a record that it was made from has changed."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Q

from records.change import Change
from records.db.batches import chunks
from records.db.dialect import id_list
from records.lineage import descendants, inputs_of
from records.models import Announcement, Field, Record
from records.models.record import not_ended, not_stale
from records.outbox import announce
from records.vocabulary import EndedBy, StaleReason, State


def mark_derived_stale(
    tx: Change, ids: Iterable[UUID], *, at: datetime | None = None, sparing: UUID | None = None
) -> int:
    """Makes all that derives from these records stale, now or from a later time. Returns how many are in force."""
    at = max(at or tx.now, tx.now)
    total = 0
    for chunk in chunks(descendants(ids) - {sparing}):
        derived = Record.objects.filter(pk__in=chunk)
        in_force = derived.filter(not_ended(at), not_stale(at), state=State.ACCEPTED, hidden_at=None)
        newly_stale = list(in_force.values_list("id", "customer_id"))
        derived.filter(not_stale(at)).update(stale_at=at, stale_reason=StaleReason.INPUT)
        # This reason outranks the others, which a replacement or a confirmation lifts without a look at the inputs.
        derived.filter(~Q(stale_reason=StaleReason.INPUT)).update(stale_reason=StaleReason.INPUT)
        announce(tx, Announcement.Kind.STALE, newly_stale, at=at)
        total += len(newly_stale)
    return total


def postpone_derived_staleness(tx: Change, ids: Iterable[UUID]) -> None:
    """After these records were given longer: works out again when what derives from them, and is fresh, goes stale."""
    periods = dict(tx.workspace.fields.exclude(confirm_after_days=None).values_list("key", "confirm_after_days"))
    level = set(ids)
    while level:
        derived = Record.objects.filter(input_links__input__in=id_list(level), stale_at__gt=tx.now).distinct()
        level = set()
        for record in derived:
            inputs = inputs_of(record)
            times = [each.stale_at for each in inputs]
            times += [each.valid_until for each in inputs if each.ended_by == EndedBy.CHANGE]
            # It is fresh, so whatever happened to an input before now has been settled.
            deadlines = [(at, StaleReason.INPUT) for at in times if at and at > tx.now]
            if (days := periods.get(record.key)) and record.confirmed_at:
                deadlines.append((record.confirmed_at + timedelta(days=days), StaleReason.UNCONFIRMED))
            stale_at, reason = min(deadlines) if deadlines else (None, "")
            if stale_at is None or (record.stale_at and stale_at > record.stale_at):
                Record.objects.filter(pk=record.pk).update(stale_at=stale_at, stale_reason=reason)
                level.add(record.id)


def start_freshness(record: Record, field: Field | None, inputs: Sequence[Record], confirmed_at: datetime) -> None:
    """Sets when the record will go stale by itself, and ends its validity with the first of its inputs."""
    deadlines = [(each.stale_at, StaleReason.INPUT) for each in inputs if each.stale_at]
    if field and field.confirm_after_days:
        deadlines.append((confirmed_at + timedelta(days=field.confirm_after_days), StaleReason.UNCONFIRMED))
    record.confirmed_at = confirmed_at
    record.stale_at, record.stale_reason = min(deadlines) if deadlines else (None, "")
    # A change that is dated ahead ends its input then.
    for each in inputs:
        if each.ended_by == EndedBy.CHANGE and each.valid_until and not record.is_stale_at(each.valid_until):
            record.stale_at, record.stale_reason = each.valid_until, StaleReason.INPUT
    if ends := [end for each in (record, *inputs) if (end := each.valid_until)]:
        record.valid_until = max(min(ends), record.valid_from)
