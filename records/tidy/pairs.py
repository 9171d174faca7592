"""The pairs that wait in Tidy, and a person's choice between records: keep the newer, keep the older, or both."""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from uuid import UUID

from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from records.actor import Actor
from records.change import Change, change
from records.errors import Conflict, Invalid, NotFound
from records.ledger.entry import Step
from records.ledger.replay import as_decided, records_among, replays
from records.lookup import get_record_to_change
from records.models import Pair, Record, Workspace
from records.permissions import Permission
from records.validation import check_choice
from records.visibility import recallable, recallable_among
from records.vocabulary import Authority, Category, EndedBy, Keep, Verdict
from records.writing.outdate import age_order, outdate, scope_key
from records.writing.retire import note_retired
from records.writing.staleness import mark_derived_stale

MOST_RECORDS = 60
# Of several wordings, the two oldest come first. Keeping the newer each time then leaves the newest.
ORDER = ("newer_since", "older_since", "id")


def waiting(workspace: Workspace) -> QuerySet[Pair]:
    """A pair waits only while agents get both of its records."""
    in_use = Record.objects.filter(recallable(timezone.now()))
    both_in_use = (Exists(in_use.filter(pk=OuterRef(side))) for side in ("older", "newer"))
    pairs = Pair.objects.filter(*both_in_use, workspace=workspace, kept="").select_related("older", "newer__customer")
    return pairs.annotate(newer_since=F("newer__valid_from"), older_since=F("older__valid_from")).order_by(*ORDER)


def get_pair(actor: Actor, pair_id: UUID) -> Pair:
    if pair := Pair.objects.filter(workspace=actor.workspace, pk=pair_id).select_related("older", "newer").first():
        return pair
    raise NotFound("There is no such pair. One of its records may have been deleted.")


def propose(tx: Change, newer: Record, verdicts: Mapping[Record, Verdict]) -> None:
    """Changes neither record."""
    for older, verdict in verdicts.items():
        parts = {"workspace": tx.workspace, "verdict": verdict, "created_at": tx.now}
        if Pair.objects.get_or_create(older=older, newer=newer, defaults=parts)[1]:
            tx.audit("pair.proposed", records=[older.id, newer.id], verdict=verdict.value)


def settle(pair_id: UUID, keep: str, *, actor: Actor) -> None:
    actor.require(Permission.REVIEW)
    with change(actor) as tx:
        pair = get_pair(actor, pair_id)
        if pair.kept:
            raise Conflict("This pair is settled already.", code="already_decided")
        unwanted: dict[str, Record] = {Keep.NEWER: pair.older, Keep.OLDER: pair.newer}
        if keep in unwanted and unwanted[keep].has_ended(tx.now):  # as by the choice on another of its pairs
            _note_choice(tx, [pair.older, pair.newer], keep)
        else:
            choose([pair.older_id, pair.newer_id], keep, actor=actor)


def choose(record_ids: Collection[UUID], keep: str, *, actor: Actor) -> int:
    """Keeps the newest of these records, the oldest, or all. Returns how many ended. Their history is kept."""
    actor.require(Permission.REVIEW)
    check_choice("keep", keep, Keep.values)
    with change(actor) as tx:
        records = comparable(record_ids, actor=actor)
        if refusal := why_not(records, keep):
            raise Conflict(refusal, code="protected_record")
        kept, ending = _kept_and_ending(records, keep)
        for record in ending:
            if keep == Keep.NEWER:
                outdate(record.id, kept.id, actor=actor)
            else:
                _end_now(tx, record, kept)
        _note_choice(tx, records, keep)
    return len(ending)


def comparable(record_ids: Collection[UUID], *, actor: Actor) -> list[Record]:
    """Oldest first. Refuses records between which there is no choice."""
    if not 2 <= len(set(record_ids)) <= MOST_RECORDS:
        raise Invalid(f"Tick at least 2 records, and at most {MOST_RECORDS}.")
    records = sorted((get_record_to_change(actor, each) for each in set(record_ids)), key=age_order)
    if len(set(map(scope_key, records))) > 1:
        raise Invalid("These records differ in case or purpose, so none replaces another.", code="other_scope")
    if any(each.category == Category.TASK_STATE for each in records):
        raise Invalid("Task state changes only by a write under its key.", code="task_state")
    if len(recallable_among(records, timezone.now())) < len(records):
        raise no_longer_in_use()
    return records


def no_longer_in_use() -> Conflict:
    return Conflict("One of these records is no longer in use.", code="not_current")


def why_not(records: Sequence[Record], keep: str) -> str:
    """Empty if this choice is open for these records, which are given oldest first."""
    kept, ending = _kept_and_ending(records, keep)
    if kept.authority != Authority.SYSTEM and any(each.authority == Authority.SYSTEM for each in ending):
        return "A system's record does not give way to a lower one here. Change it in that system, or correct it."
    if any(each.replaced_by_id for each in ending):
        return "A record that would end has its successor already."
    return ""


def _kept_and_ending(records: Sequence[Record], keep: str) -> tuple[Record, Sequence[Record]]:
    if keep == Keep.NEWER:
        return records[-1], records[:-1]
    return records[0], records[1:] if keep == Keep.OLDER else []


def _end_now(tx: Change, record: Record, kept: Record) -> None:
    """An older record is no later version of it, so it ends as one that a reviewer lets go."""
    record.valid_until, record.ended_by = tx.now, EndedBy.REVIEWER
    record.save(update_fields=["valid_until", "ended_by"])
    mark_derived_stale(tx, [record.id], sparing=kept.id)
    note_retired(tx, record)


def _note_choice(tx: Change, records: Sequence[Record], keep: str) -> None:
    ids = [each.id for each in records]
    _save_choice(tx, ids, keep, present=ids)
    tx.ledger("tidied", records=ids, keep=str(keep), by=tx.actor.id)
    tx.audit("pair.settled", records=ids, kept=str(keep))


@replays("tidied")
def _note_choice_again(tx: Change, step: Step) -> None:
    """The records that it ended have steps of their own."""
    present = set(records_among(tx, step.data["records"]).values_list("id", flat=True))
    with as_decided(tx, step) as then:
        _save_choice(then, [UUID(each) for each in step.data["records"]], step.data["keep"], present)


def _save_choice(tx: Change, ids: Sequence[UUID], keep: str, present: Collection[UUID]) -> None:
    kept = ids[-1] if keep == Keep.NEWER else ids[0]
    choice = {"kept": keep, "decided_at": tx.now, "decided_by": tx.actor.id}
    pairs = [
        Pair(workspace=tx.workspace, older_id=older, newer_id=newer, created_at=tx.now, **choice)
        for older, newer in combinations(ids, 2)
        if (keep == Keep.BOTH or kept in (older, newer)) and older in present and newer in present
    ]
    Pair.objects.bulk_create(pairs, update_conflicts=True, unique_fields=["older", "newer"], update_fields=list(choice))
