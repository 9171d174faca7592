"""Records that wait to be confirmed or replaced."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Q

from records.actions.announce import announce
from records.actions.change import Change, change
from records.actor import Actor
from records.errors import Conflict
from records.models import Announcement, Derivation, Field, Record
from records.models.record import not_ended, not_stale
from records.queries.access import check_open, get_record_to_change
from records.queries.closure import chunks, descendants, id_list
from records.queries.inputs import current_inputs, inputs_of
from records.rules.permissions import Permission
from records.rules.vocabulary import EndedBy, StaleReason, State, Status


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


def confirm(record_id: UUID, *, actor: Actor) -> Record:
    """A reviewer's word that a stale record still holds."""
    actor.require(Permission.REVIEW)
    with change(actor) as tx:
        record = _get_stale(actor, record_id, tx.now)
        check_open(record.customer)
        inputs = current_inputs(record)
        if not all(each.is_recallable(tx.now) for each in inputs):
            raise Conflict(
                "One of its inputs is not in force. Settle that one first, or let this record go.",
                code="input_not_recallable",
            )
        Derivation.objects.bulk_create([Derivation(derived=record, input=i) for i in inputs], ignore_conflicts=True)
        start_freshness(record, tx.workspace.fields.filter(key=record.key).first(), inputs, tx.now)
        record.verified, record.decided_at, record.decided_by = True, tx.now, actor.id
        record.save()
        tx.audit("record.confirmed", record=record.id, customer=record.customer_id)
    return record


def let_go(record_id: UUID, *, actor: Actor) -> Record:
    """Ends a stale record's validity. Retention decides when it is deleted."""
    actor.require(Permission.REVIEW)
    with change(actor) as tx:
        record = _get_stale(actor, record_id, tx.now)
        record.valid_until, record.ended_by = max(tx.now, record.valid_from), EndedBy.REVIEWER
        record.decided_at, record.decided_by = tx.now, actor.id
        record.save()
        mark_derived_stale(tx, [record.id])
        tx.audit("record.let_go", record=record.id, customer=record.customer_id)
    return record


def _get_stale(actor: Actor, record_id: UUID, now: datetime) -> Record:
    record = get_record_to_change(actor, record_id)
    status = record.status_at(now)
    if status != Status.STALE:
        raise Conflict(f"This record is {status}, not stale.", code="already_decided", record_status=status)
    return record
