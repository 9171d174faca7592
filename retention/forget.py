"""Forgetting a record: at once for operators and customers, after a grace period for agents."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from records.actor import Actor
from records.change import Change, change
from records.customers.details import check_open
from records.db.batches import chunks
from records.errors import Conflict, Forbidden
from records.fingerprints import leave_tombstones, leave_tombstones_again, tombstones_for
from records.jobs import resuming_task
from records.ledger.entry import Step
from records.ledger.replay import records_among, replays
from records.lookup import get_record_to_change
from records.models import ActorKind, Announcement, Customer, Derivation, Record, RunStep, Tombstone, Workspace
from records.outbox import announce
from records.permissions import Permission
from records.purposes import check_permitted
from records.tracing import note_step
from records.vocabulary import TRUSTED_AUTHORITIES, HiddenReason, Ruling, State
from records.writing.lasting import rule_out
from records.writing.meanwhile import WITHDRAWN, withdrawal_marks
from records.writing.sources import records_from_source, records_with_other_sources, source_named
from records.writing.statements import other_statements, withdraw_statements
from retention.backups import sweeps_are_paused
from retention.destroy import destroy_records
from retention.holds import Holds
from retention.reach import reach_of
from retention.withheld import withheld_from

RECORDS_A_CHUNK = 1000


@dataclass(frozen=True)
class Forgetting:
    """What changed and what stayed. The ids may lie beyond an agent's reach: give it only their number."""

    deleted: frozenset[UUID] = frozenset()
    hidden: frozenset[UUID] = frozenset()  # an operator can restore these until `delete_after`
    held: frozenset[UUID] = frozenset()  # hidden, and deleted when their hold ends
    delete_after: datetime | None = None
    for_audit: dict[str, Any] = field(default_factory=lambda: {"deleted": 0, "held": 0}, compare=False)


def forget(record_id: UUID, *, actor: Actor) -> Forgetting:
    actor.require(Permission.HIDE)
    with change(actor) as tx:
        record = get_record_to_change(actor, record_id)
        asking = actor.customer if actor.kind == ActorKind.CUSTOMER else None
        if asking and needs_an_operator(asking, reach_of(tx.workspace, [record.id]).everything):
            raise Forbidden("Systems or staff rely on this, so an operator decides.", code="protected_record")
        note_step(RunStep.Way.FORGET, [record.id], record.purpose, tx.now, actor=actor)
        return forget_as_a_person(tx, record) if actor.can(Permission.FORGET) else _hide(tx, record)


def forget_as_a_person(tx: Change, record: Record, **for_audit: Any) -> Forgetting:
    done = forget_records(tx, [record.id], by_a_person=True)
    tx.audit("record.forgotten", record=record.id, customer=record.customer_id, **done.for_audit, **for_audit)
    return done


def needs_an_operator(customer: Customer, reached: frozenset[UUID]) -> bool:
    """Whether a customer can only ask for a forgetting that reaches these records. They are not told why."""
    if reached & withheld_from(customer).records:
        return True
    trusted = Record.objects.filter(authority__in=TRUSTED_AUTHORITIES)
    return any(trusted.filter(pk__in=chunk).exists() for chunk in chunks(reached))


def withdraw_source(system: str, ref: str, *, actor: Actor, version: str = "") -> Forgetting:
    """Forgets the records that came from a source, or from one version of it. What another source said too stays."""
    records = records_from_source(actor, system, ref)
    if version:
        records = records.filter(source_version=version)
    with change(actor) as tx:
        names = source_named(system, ref)
        shared = records_with_other_sources(actor, system, ref)
        (mark,) = withdrawal_marks(tx.workspace, *names, version, ())
        tombstones = _withdraw_statements(tx, shared, mark)
        # Their earlier versions came from other sources, which nobody withdrew.
        done = forget_records(tx, records.values_list("id", flat=True), with_versions=False)
        if shared:
            tx.ledger("unsay", record_ids=sorted(each.id for each in shared), source=mark, tombstones=tombstones)
        sources = withdrawal_marks(tx.workspace, *names, version, actor.purposes)  # for jobs that wait to write from it
        tx.ledger("withdrawal", sources=sources)
        tx.audit(WITHDRAWN, sources=sources, **done.for_audit)
    return done


def _is_from(tx: Change, mark: str, said: Record) -> bool:
    source = tx.workspace, said.source_system, said.source_ref
    return any(mark in withdrawal_marks(*source, version, ()) for version in ("", said.source_version))


def _withdraw_statements(tx: Change, records: list[Record], mark: str) -> list[list[str]]:
    """Takes a source's word out of the records that can stand without it. Returns the tombstones that this leaves."""
    is_withdrawn = partial(_is_from, tx, mark)
    held = Holds.active(tx.workspace).among(record.id for record in records) if records else frozenset()
    said = [each for record in records for each in (record, *(other.said for other in other_statements(record)))]
    tombstones = leave_tombstones(tx.workspace, list(filter(is_withdrawn, said)))
    for record in records:
        withdraw_statements(tx, record, is_withdrawn, is_held=record.id in held)
    return tombstones


def undo_forgetting(record_id: UUID, *, actor: Actor) -> frozenset[UUID]:
    """Undoes an agent's forgetting of this record, with all that it hid. Returns their ids."""
    actor.require(Permission.FORGET)
    with change(actor) as tx:
        record = get_record_to_change(actor, record_id)
        if record.hidden_with is None or record.delete_after is None or record.delete_after <= tx.now:
            raise Conflict(
                "Only a record that an agent forgot can be restored, in its grace period.", code="not_hidden"
            )
        check_open(record.customer)
        check_permitted(tx.workspace, record.customer, record.purpose)
        restored = _unhide(tx, record.hidden_with)
        if record.id not in restored:
            raise Conflict("It also depends on another forgotten record. Restore that first.", code="still_hidden")
        tx.ledger("restore", root=record.hidden_with)
        tx.audit(
            "record.restored",
            record=record.id,
            customer=record.customer_id,
            count=len(restored),
            records=sorted(restored),
        )
    return restored


def finish_forgetting(workspace: Workspace) -> int:
    """Deletes the hidden records whose grace period or hold has ended. Returns how many."""
    deleted = 0
    while True:
        with change(Actor.system(workspace)) as tx:
            ids = list(Record.objects.filter(_is_due(workspace, tx.now)).values_list("id", flat=True)[:RECORDS_A_CHUNK])
            if not ids:
                return deleted
            done = forget_records(tx, ids, with_versions=False, is_due=True)
            tx.audit("records.forgotten", **done.for_audit)
        deleted += len(done.deleted)


def has_forgetting_to_finish(workspace: Workspace, now: datetime) -> bool:
    return Record.objects.filter(_is_due(workspace, now)).exists()


def _hide_records(tx: Change, ids: Iterable[UUID], root: UUID, delete_after: datetime) -> None:
    for chunk in chunks(ids):
        records = Record.objects.filter(pk__in=chunk, delete_after=None).exclude(hidden_reason=HiddenReason.HOLD)
        records.filter(hidden_at=None).update(hidden_at=tx.now, hidden_reason=HiddenReason.GRACE)
        records.update(hidden_with=root, delete_after=delete_after)


def _unhide(tx: Change, root: UUID) -> frozenset[UUID]:
    group = Record.objects.filter(hidden_at__isnull=False, hidden_with=root, delete_after__isnull=False)
    _leave_to_other_groups(tx, set(group.values_list("id", flat=True)))
    records = list(group.select_related("customer"))
    tombstones = [s.fingerprint for r in records if r.state != State.REJECTED for s in tombstones_for(tx.workspace, r)]
    for chunk in chunks(tombstones):
        Tombstone.objects.filter(workspace=tx.workspace, fingerprint__in=chunk).delete()
    group.filter(hidden_reason=HiddenReason.GRACE).update(
        hidden_at=None, hidden_reason="", hidden_with=None, delete_after=None
    )
    group.update(hidden_with=None, delete_after=None)
    return frozenset(record.id for record in records)


def _is_due(workspace: Workspace, now: datetime) -> Q:
    released = Q(hidden_reason=HiddenReason.HOLD) & ~Holds.active(workspace).keep_records()
    due = Q(workspace=workspace, hidden_at__isnull=False) & (Q(delete_after__lte=now) | released)
    return due & Q(customer__paused_at=None)


def forget_records(
    tx: Change, ids: Iterable[UUID], *, with_versions: bool = True, is_due: bool = False, by_a_person: bool = False
) -> Forgetting:
    """With `is_due` they were hidden and announced before, and their time is up."""
    everything = reach_of(tx.workspace, ids, with_versions=with_versions).everything
    if not everything:
        return Forgetting()
    records = _load(everything)
    tombstones = leave_tombstones(tx.workspace, records)
    tx.ledger("swept" if is_due else "forget", record_ids=sorted(everything), tombstones=tombstones)
    if by_a_person:
        rule_out(tx, records, Ruling.FORGOTTEN)
    destruction = destroy_records(tx, everything, cause="grace_ended" if is_due else "forget")
    if not is_due:
        announce(tx, Announcement.Kind.FORGOTTEN, [(record.id, record.customer_id) for record in records])
    return Forgetting(deleted=destruction.deleted, held=destruction.held, for_audit=destruction.for_audit)


def _hide(tx: Change, record: Record) -> Forgetting:
    check_open(record.customer)
    everything = reach_of(tx.workspace, [record.id]).everything
    records = _load(everything)
    if any(each.verified or each.authority in TRUSTED_AUTHORITIES for each in records):
        raise Forbidden(
            "Forgetting this would reach a record that a system, staff or a reviewer vouched for. "
            "Propose a correction, or ask an operator.",
            code="protected_record",
        )
    if record.hidden_at:
        return Forgetting(hidden=everything, delete_after=record.delete_after or _end_of_grace(tx))
    return _start_grace(tx, record, records)


def hide_for_grace(tx: Change, ids: Iterable[UUID]) -> Forgetting:
    """As an agent forgets, whoever vouched for them. Restoring one of them restores them all."""
    records = [each for each in _load(reach_of(tx.workspace, ids).everything) if each.delete_after is None]
    shown = [each for each in records if each.hidden_reason != HiddenReason.HOLD]
    return _start_grace(tx, shown[0], shown) if shown else Forgetting()


def _end_of_grace(tx: Change) -> datetime:
    return tx.now + timedelta(hours=settings.GRACE_HOURS)


def _start_grace(tx: Change, root: Record, records: list[Record]) -> Forgetting:
    ids, delete_after = sorted(each.id for each in records), _end_of_grace(tx)
    tombstones = leave_tombstones(tx.workspace, records)
    tx.ledger("hide", record_ids=ids, root=root.id, delete_after=delete_after, tombstones=tombstones)
    _hide_records(tx, ids, root.id, delete_after)
    announce(tx, Announcement.Kind.FORGOTTEN, [(each.id, each.customer_id) for each in records])
    tx.audit("record.hidden", record=root.id, customer=root.customer_id, count=len(ids), records=ids)
    return Forgetting(hidden=frozenset(ids), delete_after=delete_after)


def _leave_to_other_groups(tx: Change, group: set[UUID]) -> None:
    """What was forgotten twice over, such as a summary of two hidden records, stays hidden with the other one."""
    neighbours: set[UUID | None] = set()
    for chunk in chunks(group):
        neighbours.update(Derivation.objects.filter(derived__in=chunk).values_list("input_id", flat=True))
        neighbours.update(*Record.objects.filter(pk__in=chunk).values_list("replaced_by", "replaces"))
    for chunk in chunks(filter(None, neighbours - group)):
        for other in Record.objects.filter(pk__in=chunk, delete_after__isnull=False):
            shared = reach_of(tx.workspace, [other.id]).everything & group
            Record.objects.filter(pk__in=shared).update(hidden_with=other.hidden_with, delete_after=other.delete_after)


def _load(ids: Iterable[UUID]) -> list[Record]:
    return [
        record for chunk in chunks(ids) for record in Record.objects.filter(pk__in=chunk).select_related("customer")
    ]


@resuming_task("retention.finish_forgetting")
def finish_forgetting_everywhere() -> None:
    for workspace in Workspace.objects.all():
        if has_forgetting_to_finish(workspace, timezone.now()) and not sweeps_are_paused(workspace):
            finish_forgetting(workspace)


@replays("forget")
@replays("swept")
def _forget_again(tx: Change, step: Step) -> None:
    leave_tombstones_again(tx.workspace, step.data.get("tombstones", []))
    destroy_records(tx, _records_of(tx, step), cause="forget" if step.kind == "forget" else "grace_ended")


@replays("withdrawal")
def _withdraw_again(tx: Change, step: Step) -> None:
    """Its records have a step of their own. This is for the jobs that the backup has waiting."""
    tx.audit(WITHDRAWN, deleted=0, held=0, sources=step.data["sources"])


@replays("unsay")
def _withdraw_statements_again(tx: Change, step: Step) -> None:
    """The backup may be from before the other source spoke. Its record then has nothing to stand on."""
    leave_tombstones_again(tx.workspace, step.data["tombstones"])
    records, mark = _load(_records_of(tx, step)), step.data["source"]
    _withdraw_statements(tx, records, mark)
    destroy_records(tx, [record.id for record in records if _is_from(tx, mark, record)], cause="forget")


@replays("hide")
def _hide_again(tx: Change, step: Step) -> None:
    leave_tombstones_again(tx.workspace, step.data["tombstones"])
    reach = reach_of(tx.workspace, _records_of(tx, step), with_versions=False)
    _hide_records(tx, reach.everything, UUID(step.data["root"]), datetime.fromisoformat(step.data["delete_after"]))


@replays("restore")
def _undo_forgetting_again(tx: Change, step: Step) -> None:
    _unhide(tx, UUID(step.data["root"]))


def _records_of(tx: Change, step: Step) -> list[UUID]:
    return list(records_among(tx, step.data["record_ids"]).values_list("id", flat=True))
