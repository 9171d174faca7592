"""Merging one customer into another, as when a guest signs in. The old id stays on file, and opens nothing."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Q, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from records.actor import Actor
from records.change import Change, change
from records.customers.details import set_aliases
from records.customers.merged import check_not_merged, former_ids_with_marks, former_rows
from records.customers.restored import check_is_an_id, from_ledger, in_ledger
from records.db.batches import chunks
from records.db.dialect import id_list
from records.db.sql import fetch, listed, update
from records.errors import Invalid, TooLarge
from records.fingerprints import tombstone_fingerprints, words_fingerprint
from records.ledger.entry import Step
from records.ledger.replay import replays
from records.models import (
    ClosedCase,
    Comparison,
    Consent,
    Customer,
    Merge,
    Record,
    Run,
    Token,
    Tombstone,
    Transcript,
    Workspace,
)
from records.permissions import Permission
from records.vocabulary import Ruling, State
from records.writing import policy
from records.writing.prefetch import active_at_most
from records.writing.staleness import mark_derived_stale
from records.writing.write import check_room
from retention.consent import pass_to_unmerged
from retention.merging.answers import answers_to_bring, bring_answers, losing_their_basis
from retention.merging.parties import FOLLOWING, check_free, customer_called, hand_over
from retention.merging.settling import SETTLED, Clash, Settling
from retention.models.erasure import PortalLink

MAX_FORMER_IDS = 1000


@dataclass(frozen=True)
class Merging:
    """What a merge does, or would do. Its records are as they are afterwards."""

    customer: Customer
    into: Customer
    moved: list[Record] = field(default_factory=list)
    clashes: list[Clash] = field(default_factory=list)
    before: dict[Record, dict[str, object]] = field(default_factory=dict)
    answers: list[Consent] = field(default_factory=list)  # the old id's, which now count for the account
    barred: dict[str, int] = field(default_factory=dict)

    @property
    def counts(self) -> dict[str, int]:
        outcomes: list[str] = [each.outcome for each in self.clashes]
        named = {"replaced": "replaced", "duplicates": "duplicate", "review": "review"}
        clashes = {name: outcomes.count(outcome) for name, outcome in named.items()}
        return {"moved": len(self.moved), **clashes, "barred": sum(self.barred.values())}


def preview_merge(customer: str, into: str, *, actor: Actor) -> Merging:
    actor.require(Permission.INSPECT)
    actor.require_every_purpose()
    return _checked_plan(actor, actor.workspace, customer, into, timezone.now())


def merge_customers(customer: str, into: str, *, actor: Actor) -> Merging:
    """Merging the same two again changes nothing, so an application may do it at each sign-in."""
    actor.require(Permission.MERGE)
    with change(actor) as tx:
        merging = _checked_plan(actor, tx.workspace, customer, into, tx.now)
        if not merging.customer.merged_into_id:
            old, account = merging.customer, merging.into
            former_ids = [each.id for each in former_rows(old)]
            _carry_out(tx, merging)
            tx.ledger("merged", customer=in_ledger(old), into=in_ledger(account), former_ids=former_ids, by=actor.id)
            bring_answers(tx, merging.answers, account)
            touched = sorted({each.id for each in (*merging.moved, *merging.before)})
            details: dict[str, Any] = {"records": touched, "customers": [old.id, account.id], "into": account.id}
            details |= merging.counts
            tx.audit("customer.merged", **details)
    return merging


@replays("merged")
def _merge_again(tx: Change, step: Step) -> None:
    """Slots are made from the account's id, which the ledger lacks. If the backup does too, the records stay."""
    then = replace(tx, actor=replace(tx.actor, id=step.data["by"] and UUID(step.data["by"])))
    old, account = (from_ledger(tx, step.data[part], step.at) for part in ("customer", "into"))
    is_nameless = account.external_id == step.data["into"]["stand_in"]
    has_memories = old.records.exists() or Transcript.objects.filter(customer=old).exists()
    if old.merged_into_id or account.merged_into_id or (is_nameless and has_memories):
        _end_credentials(then, old)
        if not old.merged_into_id:  # so that an erasure of either asks about the other
            set_aliases(account, [*account.aliases, old.external_id])
    else:
        _carry_out(then, _plan(tx.workspace, old, account, step.at))
    for no in account.consents.filter(stands=True, given=False):
        pass_to_unmerged(tx, no, [str(old.id), *step.data.get("former_ids", [])])


def _checked_plan(actor: Actor, workspace: Workspace, customer: str, into: str, now: datetime) -> Merging:
    old, account = customer_called(actor, customer, "customer"), customer_called(actor, into, "into")
    if old == account:
        raise Invalid.at("into", "is the same customer.", "same_customer")
    check_not_merged(account, "into")
    check_is_an_id(account.external_id)
    if old.merged_into_id == account.id:
        return Merging(old, account)
    check_not_merged(old, "customer")
    check_free(workspace, old, account)
    if len(former_rows(old)) + len(former_rows(account)) >= MAX_FORMER_IDS:
        raise TooLarge(f"One customer has at most {MAX_FORMER_IDS:,} merged ids.", code="too_many_ids")
    merging = _plan(workspace, old, account, now)
    if arriving := sum(_is_in_force(each, now) for each in merging.moved):
        leaving = len({each.record for each in merging.clashes} - set(merging.moved))
        check_room(active_at_most(workspace, {account.id}, arriving, now)[account.id] + arriving - leaving - 1)
    old.workspace = account.workspace = workspace
    answers = answers_to_bring(old, account)
    return replace(merging, answers=answers, barred=losing_their_basis(account, merging.moved, answers))


def _plan(workspace: Workspace, old: Customer, account: Customer, now: datetime) -> Merging:
    moved = fetch(Record, "customer_id = %(id)s", id=old.id)
    for record in moved:
        record.customer, record.first_customer = old, record.first_customer or old.external_id
    hand_over(workspace, moved, account)

    marked = _ids_with_marks(workspace, old, account)
    staying = fetch(Record, "customer_id = %(id)s", id=account.id) if marked[old] else _rivals(account, moved)
    keys = {each.key for each in moved} & {each.key for each in staying} - {""}
    consequences = dict(workspace.fields.values_list("key", "consequence")) if keys else {}
    settling = Settling(now, policy.grid(workspace.write_policy), consequences, frozenset(each.id for each in moved))
    for records, ids in ((moved, marked[account]), (staying, marked[old])):
        for record, ruling in _ruled_out(workspace, records, ids, now).items():
            settling.keep_out(record, ruling)
    settling.settle([*moved, *staying])
    return Merging(old, account, moved, settling.clashes, settling.before)


def _rivals(account: Customer, moved: Sequence[Record]) -> list[Record]:
    """The account's records with the slot or the words of one that arrives. The rest are never read."""
    found: set[Record] = set()
    for column, values in (
        ("slot", {each.slot for each in moved if each.slot is not None}),
        ("content_digest", {each.content_digest for each in moved if each.slot is None}),
    ):
        for chunk in chunks(values):
            markers, parameters = listed(chunk)
            found.update(fetch(Record, f"{column} IN ({markers})", **parameters))
    return [each for each in found if each.customer_id == account.id]


def _ids_with_marks(workspace: Workspace, *customers: Customer) -> dict[Customer, list[str]]:
    former = former_ids_with_marks(workspace, customers)
    found = {}
    for each in customers:
        marks = Tombstone.objects.filter(customer_fingerprint=workspace.customer_fingerprint(each.external_id))
        found[each] = [each.external_id] * marks.filter(workspace=workspace).exists() + former[each.id]
    return found


def _ruled_out(workspace: Workspace, records: Iterable[Record], ids: list[str], now: datetime) -> dict[Record, str]:
    """Those that are in force or wait, and that were forgotten, rejected or corrected away under one of these ids."""
    found: dict[Record, str] = {}
    standing = [each for each in records if _is_in_force(each, now, State.CANDIDATE)] if ids else []
    for other_id in ids:
        marks = [
            (record, mark)
            for record in standing
            for mark in (
                *tombstone_fingerprints(workspace, record, other_id),
                words_fingerprint(workspace, record, other_id),
            )
        ]
        theirs = Tombstone.objects.filter(customer_fingerprint=workspace.customer_fingerprint(other_id))
        rulings = dict(theirs.filter(workspace=workspace).values_list("fingerprint", "ruling"))
        found |= {record: rulings[mark] or Ruling.FORGOTTEN.value for record, mark in marks if mark in rulings}
    return found


def _is_in_force(record: Record, now: datetime, *also: str) -> bool:
    return record.state in (State.ACCEPTED, *also) and not (record.hidden_at or record.has_ended(now))


def _carry_out(tx: Change, merging: Merging) -> None:
    old, account = merging.customer, merging.into
    # Those that give way come first, so that no two ever overlap in a slot.
    update(list(merging.before), SETTLED)
    update(merging.moved, ("customer_id", "first_customer", "content_digest", "slot"))
    for record, outcome, _ in merging.clashes:
        if outcome != "duplicate":
            mark_derived_stale(tx, [record.id], at=record.valid_until if outcome == "replaced" else None)
    # The judge has not seen them beside the account's records.
    Comparison.objects.filter(record__in=id_list(each.id for each in merging.moved), retry_at=None).delete()

    staying: dict[type, Any] = {ClosedCase: _cases_taken(merging), Run: _runs_taken(merging)}
    for model in FOLLOWING:
        rows = model.objects.filter(customer=old).exclude(pk__in=staying.get(model, ()))
        rows.update(customer=account, first_customer=Coalesce("first_customer", Value(old.external_id)))
    _end_credentials(tx, old)

    Customer.objects.filter(Q(id=old.id) | Q(merged_into=old)).update(merged_into=account, has_former_ids=False)
    Customer.objects.filter(id=account.id).update(has_former_ids=True)
    Merge.objects.create(
        workspace=tx.workspace,
        customer=old,
        into=account,
        merged_at=tx.now,
        merged_by=tx.actor.id,
        settled=[_as_json(record, before) for record, before in merging.before.items()],
    )


def _cases_taken(merging: Merging) -> list[UUID]:
    """The old id's closed cases whose names the account has too. Its own, open or closed, stay as they are."""
    if not (closed := dict(merging.customer.closed_cases.values_list("name", "id"))):
        return []
    own = merging.into.records.exclude(pk__in=id_list(each.id for each in merging.moved))
    names = {*own.values_list("case", flat=True).distinct(), *merging.into.closed_cases.values_list("name", flat=True)}
    stand_in = merging.into.workspace.stand_in  # either side may have only that
    taken = set(map(stand_in, names))
    return [each for name, each in closed.items() if stand_in(name) in taken]


def _runs_taken(merging: Merging) -> list[UUID]:
    """The old id's runs whose names the account has too. Each of the two keeps its arm and its outcome."""
    return list(merging.customer.runs.filter(name__in=merging.into.runs.values("name")).values_list("id", flat=True))


def _end_credentials(tx: Change, old: Customer) -> None:
    Token.objects.filter(customer=old, revoked_at=None).update(revoked_at=tx.now)
    PortalLink.objects.filter(customer=old).delete()


def _as_json(record: Record, before: dict[str, object]) -> dict[str, object]:
    is_held, is_cut = record.state != before["state"], record.valid_until != before["valid_until"]
    entry = {"id": record.id, "heir": record.replaced_by_id, "is_held": is_held, "is_cut": is_cut, **before}
    return dict(json.loads(json.dumps(entry, default=str)))
