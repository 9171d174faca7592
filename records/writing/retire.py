"""Keeping out of recall, after a restore, what was corrected or ended.

The ledger has no content, so the record that took its place may be lost. The old one is withdrawn all the same.
"""

from datetime import datetime

from django.db.models import Q

from records.change import Change
from records.ledger.entry import Step
from records.ledger.replay import records_among, replays
from records.lineage import changed_into
from records.models import Record, RecordQuerySet
from records.models.record import not_ended
from records.vocabulary import EndedBy, State
from records.writing.staleness import mark_derived_stale


def note_retired(tx: Change, old: Record, heir: Record | None = None) -> None:
    """Call it once `old` is corrected, or has its end."""
    was_history = old.state == State.CORRECTED and old.ended_by == EndedBy.CHANGE
    # Without a key, only their ids lead to the versions that a backup may have in its place.
    earlier = changed_into(old) if old.slot is None and old.replaces_id and not was_history else set()
    tx.ledger(
        "corrected" if old.state == State.CORRECTED else "ended",
        record=old.id,
        heir=heir and heir.id,
        earlier=sorted(earlier),
        **{name: getattr(old, name) for name in ("slot", "replaces_id", "valid_from", "valid_until", "ended_by")},
    )


@replays("corrected")
def _correct_again(tx: Change, step: Step) -> None:
    old = records_among(tx, [step.data["record"]]).filter(state__in=[State.ACCEPTED, State.CANDIDATE])
    if ids := list(old.values_list("id", flat=True)):
        old.filter(state=State.CANDIDATE).update(replaces=None, replacement="")
        old.update(state=State.CORRECTED, corrected_at=step.at)
        mark_derived_stale(tx, ids)
    _end_what_it_had_replaced(tx, step)


@replays("ended")
def _end_again(tx: Change, step: Step) -> None:
    _end(tx, records_among(tx, [step.data["record"]]), step.data["valid_until"], step.data["ended_by"])
    _end_what_it_had_replaced(tx, step)


def _end_what_it_had_replaced(tx: Change, step: Step) -> None:
    """If the backup lacks the record, the value before it would pass for the current one."""
    if records_among(tx, [step.data["record"]]).exists():
        return
    slot, start = step.data["slot"], step.data["valid_from"]
    before = Q(id=step.data["replaces_id"]) | (Q() if slot is None else Q(slot=slot, valid_from__lte=start))
    before |= Q(id__in=records_among(tx, step.data.get("earlier", [])).values("id"))
    earlier = Record.objects.filter(before, workspace=tx.workspace, state=State.ACCEPTED, created_at__lte=step.at)
    _end(tx, earlier.exclude(id=step.data["heir"]), start, EndedBy.CHANGE)


def _end(tx: Change, records: RecordQuerySet, when: str, ended_by: str) -> None:
    at = datetime.fromisoformat(when)
    for record in records.filter(not_ended(at)):
        record.valid_until, record.ended_by = max(at, record.valid_from), ended_by
        record.save(update_fields=["valid_until", "ended_by"])
        mark_derived_stale(tx, [record.id], at=at)
