"""What a change to a field's "confirm again after" does to the records that are stored."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import F, Q, Value
from django.db.models.functions import Greatest

from records.change import Change
from records.db.dialect import id_list
from records.fingerprints import source_fingerprint
from records.lineage import current_inputs, inputs_of
from records.models import Field, PublishedSource, Record, RecordQuerySet
from records.models.record import not_ended, not_stale
from records.visibility import recallable_among
from records.vocabulary import StaleReason, State
from records.writing.prefetch import has_moved_on
from records.writing.staleness import mark_derived_stale, postpone_derived_staleness, start_freshness


def reschedule_confirmation(tx: Change, key: str, days: int | None) -> None:
    in_force = _in_force(tx).filter(key=key)
    on_period = in_force.filter(stale_reason=StaleReason.UNCONFIRMED)
    lapsed = on_period.filter(stale_at__lte=tx.now)
    in_time = lapsed if days is None else lapsed.filter(confirmed_at__gt=tx.now - timedelta(days=days))
    coming_back = dict(_of_current_sources(tx, in_time).values_list("id", "stale_at"))

    moving = on_period.filter(Q(stale_at__gt=tx.now) | Q(id__in=id_list(coming_back)))
    made_from_others = list(moving.filter(input_links__isnull=False).distinct())
    moving.update(stale_at=None, stale_reason="")
    for record in made_from_others:
        _start_again(record, None)
    fresh = in_force.filter(not_stale(tx.now))
    if days is not None:
        # Never in the past: the time to confirm a record before it is deleted counts from then.
        due = Greatest(F("confirmed_at") + timedelta(days=days), Value(tx.now))
        sooner = fresh.filter(Q(stale_at=None) | Q(stale_at__gt=due), confirmed_at__isnull=False)
        sooner.update(stale_at=due, stale_reason=StaleReason.UNCONFIRMED)

    _bring_back_derived(tx, coming_back)
    postpone_derived_staleness(tx, fresh.filter(derived_links__isnull=False).values_list("id", flat=True))
    for record_id, stale_at in on_period.filter(derived_links__isnull=False).values_list("id", "stale_at").distinct():
        mark_derived_stale(tx, [record_id], at=stale_at)


def _in_force(tx: Change) -> RecordQuerySet:
    return Record.objects.filter(not_ended(tx.now), workspace=tx.workspace, state=State.ACCEPTED)


def _of_current_sources(tx: Change, stale: RecordQuerySet) -> RecordQuerySet:
    """Publishing a source passes over the records that are stale already."""
    versioned = list(
        stale.exclude(source_version="").values_list("id", "source_system", "source_ref", "source_version")
    )
    if not versioned:
        return stale
    published = {each.fingerprint: each for each in PublishedSource.objects.filter(workspace=tx.workspace)}
    outdated = (
        each
        for each, system, ref, version in versioned
        if has_moved_on(tx.workspace, published.get(source_fingerprint(tx.workspace, system, ref)), version)
    )
    return stale.exclude(id__in=id_list(outdated))


def _bring_back_derived(tx: Change, went_at: dict[UUID, Any]) -> None:
    """Those that went stale with these records, and have no other reason to be."""
    fields, level = {each.key: each for each in tx.workspace.fields.all()}, set(went_at)
    while level:
        derived = _in_force(tx).filter(input_links__input__in=id_list(level), stale_reason=StaleReason.INPUT)
        level = set()
        for record in _of_current_sources(tx, derived.filter(stale_at__lte=tx.now).distinct()):
            inputs, since = inputs_of(record), record.stale_at
            went_with_them = any(each.id in went_at and went_at[each.id] <= since for each in inputs)
            if went_with_them and {each.id for each in current_inputs(record)} <= recallable_among(inputs, tx.now):
                _start_again(record, fields.get(record.key))
                if not record.is_stale_at(tx.now):
                    went_at[record.id] = since
                    level.add(record.id)


def _start_again(record: Record, field: Field | None) -> None:
    since = record.stale_at
    start_freshness(record, field, current_inputs(record), record.confirmed_at or record.created_at)
    if since and record.stale_at and record.stale_reason == StaleReason.UNCONFIRMED:
        record.stale_at = max(record.stale_at, since)
    record.save(update_fields=["stale_at", "stale_reason"])
