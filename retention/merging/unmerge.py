"""Undoing a merge. Each moved record goes back with its later versions, and what it displaced holds again."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Case, F, Q, When

from records.actor import Actor
from records.change import Change, change
from records.customers.details import set_aliases
from records.customers.restored import from_ledger, in_ledger
from records.db.dialect import id_list
from records.db.sql import update
from records.errors import Conflict
from records.ledger.entry import Step
from records.ledger.replay import replays
from records.models import Announcement, Customer, Derivation, Merge, Pair, Record, Token, Transcript
from records.outbox import announce
from records.permissions import Permission
from records.vocabulary import EndedBy, Keep, State
from records.writing.give_back import hold_again
from records.writing.outdate import age_order
from records.writing.statements import withdraw_statements
from retention.destroy import Destruction, destroy_records
from retention.merging.answers import share_later_refusals, take_answers_back
from retention.merging.parties import FOLLOWING, check_free, customer_called, hand_over
from retention.merging.settling import SETTLED
from retention.reach import reach_of


@dataclass(frozen=True)
class Parting:
    """What undoing a merge does, or would do."""

    merge: Merge
    rows: list[Customer]  # the old id's, and those that had been merged into it
    records: dict[UUID, Record]  # all of the account's
    going: frozenset[UUID]
    doomed: frozenset[UUID]  # drawn from both
    before: dict[UUID, dict[str, Any]]  # what the merge changed, as it was
    pairs: list[Pair]  # of one record from each

    @property
    def returning(self) -> list[Record]:
        """Those that gave way to the other customer's records. The latest first, so that each finds where to end."""
        dropped = {each.newer_id for each in self.pairs if each.kept == Keep.OLDER}
        found = [
            record
            for record in self.records.values()
            if record.id not in self.doomed
            and (self._gave_way(record) or (record.id in dropped and record.ended_by == EndedBy.REVIEWER))
        ]
        return sorted(found, key=age_order, reverse=True)

    @property
    def counts(self) -> dict[str, int]:
        return {"moved": len(self.going), "restored": len(self.returning), "deleted": len(self.doomed)}

    def crosses(self, record: Record, other: UUID | None) -> bool:
        """Whether a link from this record would lead to another customer's."""
        if other not in self.records:
            return False
        return other in self.doomed or (other in self.going) != (record.id in self.going)

    def _gave_way(self, record: Record) -> bool:
        was = self.before.get(record.id)
        if record.state == State.CANDIDATE:
            return bool(was and was["is_held"])
        if (record.state, record.ended_by) != (State.ACCEPTED, EndedBy.CHANGE):
            return False
        if was and was["is_cut"]:
            return True
        # A link may also lead across because the version that really ended it has been deleted.
        heir = self.records.get(record.replaced_by_id) if record.replaced_by_id else None
        is_its_end = heir is not None and record.valid_until == max(heir.valid_from, record.valid_from)
        return is_its_end and self.crosses(record, record.replaced_by_id)


def preview_unmerge(customer: str, *, actor: Actor) -> Parting:
    actor.require(Permission.INSPECT)
    return _checked_plan(actor, customer)


def unmerge_customer(customer: str, *, actor: Actor) -> dict[str, int]:
    """The old id takes writes again. Its tokens and links stay ended."""
    actor.require(Permission.REVIEW)
    actor.require(Permission.FORGET)
    with change(actor) as tx:
        parting = _checked_plan(actor, customer)
        old, account, counts = parting.merge.customer, parting.merge.into, parting.counts
        touched = sorted({*parting.going, *parting.doomed, *(each.id for each in parting.returning)})
        announce(tx, Announcement.Kind.FORGOTTEN, [(each, account.id) for each in parting.doomed])
        gone = _carry_out(tx, parting)
        tx.ledger("unmerged", customer=in_ledger(old), into=account.id)
        share_later_refusals(tx, parting.merge)
        if gone.deleted:
            tx.ledger("forget", record_ids=sorted(gone.deleted))
        details: dict[str, Any] = {"records": touched, "customers": [old.id, account.id], "into": account.id}
        details |= counts
        tx.audit("customer.unmerged", **details)
    return counts


@replays("unmerged")
def _unmerge_again(tx: Change, step: Step) -> None:
    old = from_ledger(tx, step.data["customer"], step.at)
    if merge := standing_merge(old):
        _carry_out(tx, _plan(merge))
    else:  # the merge could not be done again. It left an alias, and copies of answers on both sides
        for account in tx.workspace.customers.filter(id=step.data["into"]):
            set_aliases(account, [each for each in account.aliases if each != old.external_id])
            take_answers_back(tx, account, old)
        for account in Customer.objects.filter(consents__merged_from=old.id).distinct():
            take_answers_back(tx, old, account)


def standing_merge(old: Customer) -> Merge | None:
    return Merge.objects.filter(customer=old, undone_at=None).select_related("workspace", "customer", "into").first()


def _checked_plan(actor: Actor, customer: str) -> Parting:
    actor.require_every_purpose()
    merge = standing_merge(customer_called(actor, customer, "customer"))
    if merge is None:
        raise Conflict("This id is not merged into another customer.", code="not_merged", field="customer")
    if merge.into.merged_into_id:
        raise Conflict(f"“{merge.into.external_id}” has since been merged too. Undo that first.", code="merged_again")
    check_free(merge.workspace, merge.customer, merge.into)
    return _plan(merge)


def _plan(merge: Merge) -> Parting:
    rows, level = [], [merge.customer]
    while level:
        rows += level
        earlier = Merge.objects.filter(into__in=level, undone_at=None).select_related("customer")
        level = [each.customer for each in earlier]
    records = {each.id: each for each in merge.into.records.all()}
    before = {UUID(each["id"]): _from_json(each) for each in merge.settled}
    inputs: dict[UUID, set[UUID]] = {}
    for derived, source in Derivation.objects.filter(input__customer=merge.into).values_list("derived", "input"):
        inputs.setdefault(derived, set()).add(source)

    ids = {each.external_id for each in rows}
    going = {each.id for each in records.values() if each.first_customer in ids}
    heirs = {each["heir"] for each in before.values()}
    new = {each.id for each in records.values() if not each.first_customer and each.created_at >= merge.merged_at}
    going |= _following(records, going, new - heirs - before.keys(), inputs)

    from_both = [
        derived
        for derived, sources in inputs.items()
        if derived in records
        and len({each in going for each in (derived, *sources, *_would_end(records[derived]))}) > 1
    ]
    doomed = reach_of(merge.workspace, from_both, with_versions=False).everything
    going -= doomed
    pairs = Pair.objects.filter(newer__customer=merge.into)
    split = [each for each in pairs if (each.older_id in going) != (each.newer_id in going)]
    return Parting(merge, rows, records, frozenset(going), doomed, before, split)


def _would_end(record: Record) -> list[UUID]:
    return [record.replaces_id] if record.proposes_outdating and record.replaces_id else []


def _following(
    records: dict[UUID, Record], moved: set[UUID], new: set[UUID], inputs: dict[UUID, set[UUID]]
) -> set[UUID]:
    """Adds those of the `new` that are later versions of the moved records, or are drawn from only those."""
    dependants: dict[UUID | None, list[UUID]] = {}
    for each in new:
        for source in (records[each].replaces_id, *inputs.get(each, ())):
            dependants.setdefault(source, []).append(each)
    going, queue = set(moved), list(moved)
    while queue:
        record = records[queue.pop()]
        for later in (record.replaced_by_id, *dependants.get(record.id, ())):
            if later in new and later not in going and inputs.get(later, set()) <= going:
                going.add(later)
                queue.append(later)
    return going


def _carry_out(tx: Change, parting: Parting) -> Destruction:
    merge, returning = parting.merge, parting.returning
    old, account = merge.customer, merge.into
    going = [parting.records[each] for each in parting.going]
    for record in going:
        record.customer = account
        record.first_customer = None if record.first_customer == old.external_id else record.first_customer
    hand_over(tx.workspace, going, old)
    update(going, ("customer_id", "first_customer", "content_digest", "slot"))
    _give_back_the_rest(tx, parting)

    # Links are cut before the deletion, which would otherwise join the versions on either side of a summary.
    as_they_were = {each.id: _end_of(parting, each) for each in returning}
    update([each for each in parting.records.values() if _unlink(parting, each)], SETTLED)
    Pair.objects.filter(pk__in=id_list(each.id for each in parting.pairs)).delete()
    gone = destroy_records(tx, parting.doomed, cause="forget")
    for record in returning:
        record.refresh_from_db()
        vars(record).update(as_they_were[record.id])
        hold_again(tx, record)
    for record in Record.objects.filter(customer=old, also_said__isnull=False, created_at__lt=merge.merged_at):
        # What was said again since was said to the account, and has its excerpts.
        withdraw_statements(tx, record, lambda said: said.created_at >= merge.merged_at, is_held=False)
    return gone


def _give_back_the_rest(tx: Change, parting: Parting) -> None:
    merge, (old, *nested) = parting.merge, parting.rows
    first = Case(When(~Q(first_customer=old.external_id), then=F("first_customer")))
    for model in FOLLOWING:
        moved = model.objects.filter(customer=merge.into, first_customer__in=[e.external_id for e in parting.rows])
        moved.update(customer=old, first_customer=first)
    # The account's calls must not go on in a run that is another customer's again.
    Token.objects.filter(customer=merge.into, run__customer=old, revoked_at=None).update(revoked_at=tx.now)
    Transcript.objects.filter(customer=merge.into, run__customer=old).update(run=None)
    take_answers_back(tx, old, merge.into)
    Customer.objects.filter(id__in=[each.id for each in nested]).update(merged_into=old)
    Customer.objects.filter(id=old.id).update(merged_into=None, has_former_ids=bool(nested))
    Customer.objects.filter(id=merge.into_id).update(has_former_ids=merge.into.former_rows.exists())
    Merge.objects.filter(id=merge.id).update(undone_at=tx.now, settled=[])


def _end_of(parting: Parting, record: Record) -> dict[str, Any]:
    """A returning record's columns, before it is fitted among its own customer's."""
    open_ended = {"valid_until": record.stated_until, "ended_by": "", "replaced_by_id": None, "displaced_at": None}
    if not (was := parting.before.get(record.id)):
        return open_ended
    if record.state == State.CANDIDATE:
        return {name: was[name] for name in ("displaced_at", "state", "reasons", "priority")}
    heir = was["replaced_by_id"]
    if was["ended_by"] == EndedBy.CHANGE and heir and (parting.crosses(record, heir) or _is_elsewhere(parting, heir)):
        return open_ended
    ends = {name: was[name] for name in ("displaced_at", "valid_until", "ended_by")}
    return ends | {"replaced_by_id": heir if heir in parting.records else None}


def _is_elsewhere(parting: Parting, record_id: UUID) -> bool:
    """As after the undo of another merge into the same account."""
    return record_id not in parting.records and Record.objects.filter(pk=record_id).exists()


def _unlink(parting: Parting, record: Record) -> bool:
    """Cuts its links to the other customer's records. Returns whether it changed."""
    was, now = parting.before.get(record.id), [getattr(record, name) for name in SETTLED]
    if parting.crosses(record, record.replaces_id) or (was and was["is_held"] and record.replaces_id is None):
        earlier = was["replaces_id"] if was else None
        is_own = was and earlier in parting.records and not parting.crosses(record, earlier)
        record.replaces_id, record.replacement = (earlier, was["replacement"]) if was and is_own else (None, "")
    if parting.crosses(record, record.replaced_by_id):
        record.replaced_by_id = None
    if was and record.state == was["state"] == State.CANDIDATE:
        record.reasons, record.priority = was["reasons"], was["priority"]
    return now != [getattr(record, name) for name in SETTLED]


def _from_json(entry: dict[str, Any]) -> dict[str, Any]:
    ids = {name: entry[name] and UUID(entry[name]) for name in ("heir", "replaces_id", "replaced_by_id")}
    times = {name: entry[name] and datetime.fromisoformat(entry[name]) for name in ("valid_until", "displaced_at")}
    return entry | ids | times
