"""Giving a record's time back to what it replaced, when it is rejected or undone."""

from collections.abc import Iterable

from django.db.models import F, Q

from records.change import Change
from records.errors import Problem
from records.fingerprints import source_fingerprint
from records.models import ClosedCase, PublishedSource, Record, RecordQuerySet
from records.vocabulary import EndedBy, Replacement, StaleReason, State
from records.writing import field_schemas
from records.writing.replace import dates_cross, end_at, move_boundaries, rivals_from
from records.writing.staleness import postpone_derived_staleness, start_freshness

# A candidate that was approved with an edit counts as corrected, but it was never in force.
_EDITED_IN_REVIEW = Q(state=State.CORRECTED, decided_at__isnull=False, decided_at=F("corrected_at"))


def replaced_by(record: Record) -> RecordQuerySet:
    """The records that were in force until this one took their place."""
    if record.state != State.ACCEPTED:
        return Record.objects.none()
    return record.predecessors.filter(~_EDITED_IN_REVIEW | Q(pk=record.replaces_id), ~Q(state=State.REJECTED))


def give_back(tx: Change, record: Record, replaced: Iterable[Record]) -> None:
    """Runs after the record has left its slot."""
    # The latest first, so that each earlier one finds where it has to end.
    returning = sorted(replaced, key=lambda e: (e.state == State.CORRECTED, e.valid_from, e.created_at), reverse=True)
    for old in returning:
        old.refresh_from_db()
        if old.state == State.CORRECTED:
            _uncorrect(tx, old, record)
        elif old.ended_by == EndedBy.CHANGE:
            old.valid_until, old.ended_by = old.stated_until, ""
            _doubt_again(tx, old)
        old.replaced_by_id = record.replaced_by_id
        _end_where_it_must(tx, old, record)
        old.save()
    if returning:
        heir = next((old for old in returning if old.pk == record.replaces_id), returning[0])
        was_passed_on = Q(state=State.CANDIDATE, created_at__lt=F("replaces__created_at"))
        Record.objects.filter(Q(replacement=Replacement.CHANGE) | was_passed_on, replaces=record.pk).update(
            replaces=heir
        )
        postpone_derived_staleness(tx, [old.id for old in returning])


def hold_again(tx: Change, record: Record) -> None:
    """Saves a record that has its time back, as far as its case and its other versions leave room."""
    if not record.has_ended(tx.now):
        _doubt_again(tx, record)
    end, heir = record.valid_until, record.replaced_by_id
    _end_where_it_must(tx, record, Record())
    if heir and record.valid_until == end:  # even if a correction now stands in the heir's place
        record.replaced_by_id = heir
    record.save()
    postpone_derived_staleness(tx, [record.id])


def _uncorrect(tx: Change, old: Record, correction: Record) -> None:
    old.state, old.corrected_at = State.ACCEPTED, None
    if old.ended_by == EndedBy.CHANGE:  # what ended it may have been undone or moved since
        old.valid_until, old.ended_by = old.stated_until, ""
    has_moved = correction.valid_from not in (None, old.valid_from)
    # A change that has overtaken the correction since also prevails over what it corrected.
    if has_moved and correction.valid_until != correction.valid_from and not dates_cross(old, correction):
        move_boundaries(tx, old, correction)


def _end_where_it_must(tx: Change, old: Record, record: Record) -> None:
    ends = [(record.valid_until, record.ended_by)] if record.ended_by and record.valid_until else []
    if record.ended_by == EndedBy.CHANGE and record.valid_until == record.stated_until and record.replaced_by:
        ends = [(record.replaced_by.valid_from, EndedBy.CHANGE)]  # its own end does not bind what it replaced
    if old.case:
        closed = ClosedCase.objects.filter(
            customer=old.customer_id, name__in=[old.case, tx.workspace.stand_in(old.case)]
        )
        ends += [(case.closed_at, EndedBy.CASE) for case in closed]
    for at, ended_by in ends:
        if old.valid_until is None or at < old.valid_until:
            old.valid_until, old.ended_by = max(at, old.valid_from), ended_by
    if old.valid_until == old.valid_from:
        return
    holder, successor = rivals_from(old)
    if holder:
        old.valid_until, old.ended_by = old.valid_from, EndedBy.CHANGE
        old.replaced_by_id = old.replaced_by_id or holder.id
    elif successor:
        end_at(old, successor)


def _doubt_again(tx: Change, old: Record) -> None:
    """As history it was spared what makes a record stale."""
    if old.stale_at:
        return
    field = tx.workspace.fields.filter(key=old.key).first() if old.key else None
    start_freshness(old, field, [], old.confirmed_at or old.stored_at)
    fingerprint = source_fingerprint(tx.workspace, old.source_system, old.source_ref)
    source = PublishedSource.objects.filter(workspace=tx.workspace, fingerprint=fingerprint).first()
    is_later = source is not None and source.published_at > (old.decided_at or old.created_at)
    if source and is_later and not tx.workspace.stands_for(source.version, old.source_version):
        old.stale_at, old.stale_reason = tx.now, StaleReason.SOURCE
    if field and old.value is not None and not old.is_stale_at(tx.now):
        try:
            field_schemas.check_value(field.schema, old.value)
        except Problem:
            old.stale_at, old.stale_reason = tx.now, StaleReason.UNCONFIRMED
