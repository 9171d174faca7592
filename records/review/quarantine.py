"""Takes everything from one source, key, import or time span out of recall, until a reviewer decides.

The mark stands beside a record's status, so releasing it leaves history as it was. A record carries one mark: where
two open quarantines cover it, releasing it from one hands it to the other.
"""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from uuid import UUID

from django.db.models import Count, F, Q
from django.utils import timezone

from records import validation
from records.actor import Actor
from records.change import Change, change
from records.db.batches import chunks
from records.db.dialect import id_list
from records.errors import Conflict, Forbidden, Invalid, NotFound
from records.jobs import resuming_task
from records.ledger.entry import Step
from records.ledger.replay import records_among, replays
from records.lineage import descendants
from records.models import ApiKey, Derivation, Quarantine, Record, RecordQuerySet, Workspace
from records.models.quarantine import NAMES
from records.models.record import has_status
from records.permissions import Permission
from records.recall.access_log import Readership, who_recalled
from records.review import decisions, queue
from records.vocabulary import State, Status
from records.writing.notes import checked_note
from records.writing.staleness import mark_derived_stale
from records.writing.statements import also_said_by, other_statements, reject_statements, step_aside, would_step_aside

CHUNK = 500
LOST_NOTE = "Opened again from the ledger after a restore. Its note was lost."


@dataclass(frozen=True, kw_only=True)
class Criteria:
    """A record is covered if it meets all that are set."""

    source_system: str = ""
    source_ref: str = ""
    key_id: UUID | None = None
    import_id: UUID | None = None
    written_from: datetime | None = None
    written_until: datetime | None = None

    def as_quarantine(self, workspace: Workspace) -> Quarantine:
        """An unsaved quarantine, or an error that names the field."""
        cleaned = replace(
            self,
            source_system=validation.clean_name("source_system", self.source_system, required=False),
            source_ref=validation.clean_name(
                "source_ref", self.source_ref, required=False, limit=validation.MAX_KEY_LENGTH
            ),
        )
        if cleaned == Criteria():
            raise Invalid("Name a source, a key, an import or a time span.", code="no_criteria")
        validation.check_time("written_from", self.written_from)
        validation.check_time("written_until", self.written_until)
        if self.written_from and self.written_until and self.written_until <= self.written_from:
            raise Invalid.at("written_until", "must be later than the start of the span.")
        if self.key_id and not ApiKey.objects.filter(workspace=workspace, id=self.key_id).exists():
            raise Invalid.at("key_id", "is not a key of this workspace.")
        return Quarantine(workspace=workspace, **asdict(cleaned))


def require_whole_workspace(actor: Actor) -> None:
    actor.require(Permission.INSPECT)
    if actor.purposes or actor.systems:
        raise Forbidden(
            "A quarantine spans every purpose, and this credential is limited to some.", code="purpose_not_allowed"
        )


def get_quarantine(actor: Actor, quarantine_id: UUID) -> Quarantine:
    require_whole_workspace(actor)
    quarantine = Quarantine.objects.filter(workspace=actor.workspace, id=quarantine_id).first()
    if quarantine is None:
        raise NotFound("There is no such quarantine.")
    return quarantine


def covered_by(quarantine: Quarantine) -> RecordQuerySet:
    """Corrected and hidden records count too, since a later decision can bring them back."""
    return Record.objects.filter(quarantine.criteria()).exclude(state=State.REJECTED)


@dataclass(frozen=True)
class Preview:
    records: RecordQuerySet
    counts: dict[str, int]
    readership: Readership
    said_by_others: int  # left out of the rest: these stay in recall, in another source's name


def preview(criteria: Criteria, *, actor: Actor) -> Preview:
    require_whole_workspace(actor)
    quarantine = criteria.as_quarantine(actor.workspace)
    records = covered_by(quarantine)
    now = timezone.now()
    said_twice = records.filter(quarantine=None, also_said__isnull=False)
    staying = would_step_aside(Change(actor, actor.workspace, now), said_twice, quarantine)
    records = records.exclude(id__in=id_list(staying))
    counts = records.aggregate(
        records=Count("id"),
        active=Count("id", filter=has_status(Status.ACTIVE, now)),
        candidates=Count("id", filter=has_status(Status.CANDIDATE, now)),
        already_quarantined=Count("id", filter=Q(quarantine__isnull=False)),
        customers=Count("customer", distinct=True),
    )
    used = Derivation.objects.filter(input__in=records).values_list("input", flat=True)
    derived = Record.objects.filter(id__in=id_list(descendants(used))).exclude(quarantine.criteria())
    counts["derived"] = derived.with_status(Status.ACTIVE, now).count()
    return Preview(records, counts, who_recalled(actor.workspace, records), len(staying))


def once_covered(quarantine: Quarantine) -> RecordQuerySet:
    """Decided records count too: an agent that got one may have acted on it."""
    return Record.objects.filter(quarantine.criteria(), created_at__lte=quarantine.marked_at or timezone.now())


def who_recalled_from(quarantine: Quarantine) -> Readership:
    return who_recalled(quarantine.workspace, once_covered(quarantine))


def later_writes(quarantine: Quarantine) -> RecordQuerySet:
    """Those that it has sent to review since it was opened, and that still wait there."""
    written = queue.candidates(quarantine.workspace).filter(quarantine.criteria(), created_at__gte=quarantine.opened_at)
    return queue.held_because(written, "quarantined")


@dataclass(frozen=True)
class Settled:
    quarantine: Quarantine
    count: int


def open_quarantine(criteria: Criteria, note: str = "", *, actor: Actor) -> Quarantine:
    """Returns once every covered record has left recall."""
    actor.require(Permission.REVIEW)
    require_whole_workspace(actor)
    with change(actor) as tx:
        quarantine = criteria.as_quarantine(tx.workspace)
        quarantine.note = checked_note(note, actor, field="note")
        quarantine.opened_by, quarantine.opened_at = actor.id, tx.now
        quarantine.save()
        names = {name: tx.workspace.stand_in(getattr(quarantine, name)) for name in NAMES}
        tx.ledger("quarantine", id=quarantine.id, opened_by=actor.id, **asdict(criteria) | names)
        tx.audit("quarantine.opened", quarantine=quarantine.id, key=criteria.key_id, import_id=criteria.import_id)
    return finish_marking(quarantine.id, actor=actor)


def open_selection(tx: Change, note: str) -> Quarantine:
    """One without criteria. It is about the records' words, so no other source that said them takes over."""
    parts = {"is_selection": True, "opened_by": tx.actor.id, "marked_at": tx.now}
    quarantine = Quarantine.objects.create(workspace=tx.workspace, note=note, opened_at=tx.now, **parts)
    tx.ledger("quarantine", id=quarantine.id, **dict.fromkeys(NAMES, ""), **parts)
    tx.audit("quarantine.opened", quarantine=quarantine.id)
    return quarantine


def add_to_selection(tx: Change, quarantine: Quarantine, ids: list[UUID]) -> None:
    if ids:
        tx.ledger("quarantine_selected", id=quarantine.id, records=ids)
        _take_out_of_recall(tx, quarantine, ids)


def finish_marking(quarantine_id: UUID, *, actor: Actor) -> Quarantine:
    """Safe to repeat, and to run twice at once."""
    actor.require(Permission.REVIEW)
    unmarked: list[UUID] = []
    while True:
        with change(actor) as tx:
            quarantine = get_quarantine(actor, quarantine_id)
            if quarantine.marked_at:
                return quarantine
            # One scan serves many chunks, and the last scan proves that nothing is left.
            unmarked = unmarked or _ids(covered_by(quarantine).filter(quarantine=None))
            if not unmarked:
                quarantine.marked_at = tx.now
                quarantine.save(update_fields=["marked_at"])
                return quarantine
            _mark(tx, quarantine, unmarked[-CHUNK:])
            del unmarked[-CHUNK:]


def release(quarantine_id: UUID, record_ids: Sequence[UUID] | None = None, *, actor: Actor) -> Settled:
    """Lets the records back as they were. Without `record_ids`, all of them, which closes the quarantine."""
    return _settle(quarantine_id, record_ids, _release_chunk, actor)


def _release_chunk(tx: Change, quarantine: Quarantine, ids: list[UUID]) -> int:
    Record.objects.filter(id__in=ids).update(quarantine=None)
    _count(quarantine, released_count=len(ids))
    tx.ledger("quarantine_released", id=quarantine.id, records=ids)
    tx.audit("quarantine.released", quarantine=quarantine.id, count=len(ids), records=ids)
    for other in Quarantine.objects.filter(workspace=tx.workspace, closed_at=None).exclude(id=quarantine.id):
        _mark(tx, other, ids)
    return len(ids)


def reject(
    quarantine_id: UUID, reason: str, record_ids: Sequence[UUID] | None = None, *, actor: Actor, keep_open: bool = False
) -> Settled:
    """Rejects the records, which brings back what they had replaced.

    Without `record_ids`, all of them and its `later_writes`. That closes the quarantine, unless it is to be kept open.
    """
    reason = checked_note(reason, actor, required=True)

    def reject_chunk(tx: Change, quarantine: Quarantine, ids: list[UUID]) -> int:
        count = len(decisions.reject_many(ids, reason, actor=actor).decided)
        _count(quarantine, rejected_count=count)
        tx.ledger("quarantine_rejected", id=quarantine.id, count=count)
        tx.audit("quarantine.rejected", quarantine=quarantine.id, count=count)
        return count

    if record_ids is None:
        actor.require(Permission.REVIEW)
        quarantine = finish_marking(quarantine_id, actor=actor)
        if not quarantine.closed_at:
            with change(actor) as tx:
                if reject_statements(tx, quarantine):
                    tx.ledger("statements_rejected", id=quarantine.id)
    settled = _settle(quarantine_id, record_ids, reject_chunk, actor, keep_open)
    # After the closing, so that no write slips in between.
    later = _reject_later_writes(settled.quarantine, reason, actor) if record_ids is None else 0
    return Settled(get_quarantine(actor, quarantine_id), settled.count + later)


def _reject_later_writes(quarantine: Quarantine, reason: str, actor: Actor) -> int:
    total = 0
    for chunk in chunks(_ids(later_writes(quarantine)), CHUNK):
        with change(actor) as tx:
            waiting = _ids(later_writes(quarantine).filter(id__in=chunk))
            if count := len(decisions.reject_many(waiting, reason, actor=actor).decided):
                _count(quarantine, record_count=count, rejected_count=count)
                tx.ledger("later_rejected", id=quarantine.id, count=count)
                tx.audit("quarantine.rejected", quarantine=quarantine.id, count=count)
        total += count
    return total


def _settle(
    quarantine_id: UUID,
    record_ids: Sequence[UUID] | None,
    settle_chunk: Callable[[Change, Quarantine, list[UUID]], int],
    actor: Actor,
    keep_open: bool = False,
) -> Settled:
    actor.require(Permission.REVIEW)
    if record_ids is not None and not 0 < len(record_ids) <= CHUNK:
        raise Invalid.at("records", f"must name between 1 and {CHUNK} records, or be left out for all.")
    quarantine = finish_marking(quarantine_id, actor=actor)
    if quarantine.closed_at:
        raise Conflict("This quarantine is already closed. Nothing was changed.", code="already_decided")
    # Newest first, so that each rejection hands its time back to the version before it.
    held = Record.objects.filter(quarantine=quarantine).order_by("-created_at", "-id")
    count = 0
    for chunk in chunks(_ids(held) if record_ids is None else record_ids, CHUNK):
        with change(actor) as tx:
            if ids := _ids(held.filter(id__in=chunk)):
                count += settle_chunk(tx, quarantine, ids)
    if record_ids is None and not keep_open:
        _close_if_empty(quarantine, actor)
    if record_ids is not None and not count:
        raise Conflict("These records are no longer in this quarantine. Nothing was changed.", code="already_decided")
    return Settled(get_quarantine(actor, quarantine_id), count)


def _close_if_empty(quarantine: Quarantine, actor: Actor) -> None:
    with change(actor) as tx:
        still_open = Quarantine.objects.filter(id=quarantine.id, closed_at=None)
        if not quarantine.records.exists() and still_open.update(closed_at=tx.now):
            tx.ledger("quarantine_closed", id=quarantine.id)
            tx.audit("quarantine.closed", quarantine=quarantine.id)


def _mark(tx: Change, quarantine: Quarantine, among: list[UUID]) -> None:
    step_aside(tx, covered_by(quarantine).filter(id__in=among, quarantine=None, also_said__isnull=False))
    if ids := _ids(covered_by(quarantine).filter(id__in=among, quarantine=None)):
        _take_out_of_recall(tx, quarantine, ids)


def _take_out_of_recall(tx: Change, quarantine: Quarantine, ids: list[UUID]) -> None:
    Record.objects.filter(id__in=ids).update(quarantine=quarantine)
    mark_derived_stale(tx, ids)
    _count(quarantine, record_count=len(ids))
    tx.audit("quarantine.marked", quarantine=quarantine.id, count=len(ids), records=ids)


def _ids(records: RecordQuerySet) -> list[UUID]:
    return list(records.values_list("id", flat=True))


def _count(quarantine: Quarantine, **more: int) -> None:
    Quarantine.objects.filter(id=quarantine.id).update(**{name: F(name) + count for name, count in more.items()})


@resuming_task("records.finish_quarantines")
def finish_quarantines() -> None:
    """Takes over where a process stopped between two chunks."""
    for quarantine in Quarantine.objects.filter(marked_at=None).select_related("workspace"):
        finish_marking(quarantine.id, actor=Actor.system(quarantine.workspace))


@replays("quarantine")
def _open_again(tx: Change, step: Step) -> None:
    parts = dict(step.data)
    also = [each.said for record in also_said_by(tx.workspace).iterator() for each in other_statements(record)]
    for name in NAMES:
        in_use = Record.objects.filter(workspace=tx.workspace).values_list(name, flat=True).distinct()
        parts[name] = tx.workspace.name_behind(parts[name], [*in_use, *(getattr(said, name) for said in also)])
    defaults = parts | {"opened_at": step.at, "note": LOST_NOTE}
    Quarantine.objects.get_or_create(workspace=tx.workspace, id=parts["id"], defaults=defaults)
    _marked(tx, step)


@replays("quarantine_selected")
def _select_again(tx: Change, step: Step) -> None:
    if (quarantine := _marked(tx, step)) and (
        ids := _ids(records_among(tx, step.data["records"]).filter(quarantine=None))
    ):
        _take_out_of_recall(tx, quarantine, ids)


@replays("quarantine_released")
def _release_again(tx: Change, step: Step) -> None:
    if (quarantine := _marked(tx, step)) and (
        ids := _ids(records_among(tx, step.data["records"]).filter(quarantine=quarantine))
    ):
        _release_chunk(tx, quarantine, ids)


@replays("quarantine_rejected")
def _count_rejections_again(tx: Change, step: Step) -> None:
    """Each rejection is a step of its own."""
    if quarantine := _marked(tx, step):
        settled = quarantine.released_count + quarantine.rejected_count + quarantine.records.count()
        _count(quarantine, rejected_count=max(min(step.data["count"], quarantine.record_count - settled), 0))


@replays("later_rejected")
def _count_later_writes_again(tx: Change, step: Step) -> None:
    if quarantine := _marked(tx, step):
        _count(quarantine, record_count=step.data["count"], rejected_count=step.data["count"])


@replays("statements_rejected")
def _reject_statements_again(tx: Change, step: Step) -> None:
    if quarantine := _marked(tx, step):
        reject_statements(tx, quarantine)


@replays("quarantine_closed")
def _close_again(tx: Change, step: Step) -> None:
    if quarantine := _marked(tx, step):
        _close_if_empty(quarantine, tx.actor)


def _marked(tx: Change, step: Step) -> Quarantine | None:
    """The step's quarantine. The backup may have caught it between two chunks."""
    quarantine = tx.workspace.quarantines.filter(id=step.data["id"]).first()
    return quarantine and finish_marking(quarantine.id, actor=tx.actor)
