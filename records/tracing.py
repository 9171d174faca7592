"""Putting a call into a run, and noting what it got and wrote there. A call that names no run pays nothing here."""

import random
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import UTC, date, datetime
from functools import partial
from typing import Any
from uuid import UUID

from django.db import transaction

from records.actor import Actor, InRun
from records.change import change, is_in_a_change
from records.customers.details import check_open, erased_mark, open_customer
from records.db.noting import write_when_free
from records.db.shelf import shelve, unshelves
from records.db.sql import execute
from records.errors import Conflict, Forbidden, Gone, Invalid
from records.models import Customer, Record, Run, RunLink, RunStep, Workspace
from records.validation import clean_name

STRIPES = 8

# Written out, since the ORM's upsert can only overwrite a column, not add to it.
_ADD = """
    INSERT INTO records_runtally (workspace_id, day, baseline, chosen, outcome, stripe, count)
    VALUES (%(workspace)s, %(day)s, %(baseline)s, %(chosen)s, %(outcome)s, %(stripe)s, %(count)s)
    ON CONFLICT (workspace_id, day, baseline, chosen, outcome, stripe)
    DO UPDATE SET count = records_runtally.count + excluded.count
"""


def in_run(actor: Actor, customer: str | None, run: str = "", baseline: bool | None = None) -> Actor:
    """The actor for a call that names this run. It stores nothing, so a call that is refused starts no run."""
    named = run_named(actor, customer, run)
    if named and not actor.run:
        actor = replace(actor, run=_found(actor.workspace, *named) or _new(actor.workspace, *named, baseline))
    if actor.run and baseline is not None:
        _check_arm(actor.run.baseline, baseline)
    elif baseline:
        raise Invalid.at("baseline", "is the arm of a run, so it needs `run`.")
    return actor


def in_run_about(actor: Actor, record: Record, run: str) -> Actor:
    return in_run(actor, record.customer.external_id if record.customer else None, run) if run else actor


def run_named(actor: Actor, customer: str | None, run: str) -> tuple[str, str] | None:
    """The customer and the run that a call names, if its credential may."""
    name = run and clean_name("run", run, required=False)
    if not name:
        return None
    if actor.run and name != actor.run.name:
        raise Forbidden("This token was issued for another run.", code="run_not_allowed", field="run")
    if customer is None and not (actor.customer or actor.only_customer):
        raise Invalid.at("run", "belongs to one customer, and this call names none.")
    return actor.customer_named(customer), name


def is_drawn_for_baseline(workspace: Workspace, customer: str, run: str) -> bool:
    """Keyed, so that every process draws alike and no caller can foresee it."""
    return int(workspace.fingerprint("run", customer, run), 16) / 2**128 < workspace.baseline_share


def _found(workspace: Workspace, customer: str, name: str) -> InRun | None:
    owner = Customer.objects.filter(workspace=workspace, external_id=customer, restricted_at=None, merged_into=None)
    run = Run.objects.filter(customer__in=owner, name=name).first()
    return InRun.of(run, customer) if run else None


def _new(workspace: Workspace, customer: str, name: str, baseline: bool | None) -> InRun:
    arm = is_drawn_for_baseline(workspace, customer, name) if baseline is None else baseline
    return InRun(customer, name, baseline=arm, chosen=baseline is not None)


def _check_arm(baseline: bool, wanted: bool) -> None:
    if baseline != wanted:
        raise Conflict(
            f"This run began {'as a baseline run' if baseline else 'with memory'}, and keeps its arm. "
            "Leave `baseline` out, or name a new run.",
            code="other_arm",
            field="baseline",
        )


def start_run(actor: Actor, at: datetime) -> UUID | None:
    """Inside a transaction. None with no run, or if nothing may be stored about its customer."""
    run = actor.run
    if run is None or run.id:
        return run.id if run else None
    customer = _open_customer(actor, run.customer)
    if customer is None:
        return None
    first = {"workspace": actor.workspace, "started_at": at, "baseline": run.baseline, "chosen": run.chosen}
    stored, is_new = Run.objects.get_or_create(customer=customer, name=run.name, defaults=first)
    _check_arm(stored.baseline, run.baseline)  # another first call may have been quicker
    if is_new:
        count_run(stored, 1)
    return stored.id


def _open_customer(actor: Actor, external_id: str) -> Customer | None:
    """Only a customer who is new costs the workspace's lock. Their row is how a privacy request finds the run."""
    try:
        if (customer := _stored_and_open(actor.workspace, external_id)) is None:
            with change(actor) as tx:
                customer = open_customer(tx, external_id)
                tx.audit("customer.met_in_run", customer=customer.id)
    except (Conflict, Gone):
        return None
    return customer


def _stored_and_open(workspace: Workspace, external_id: str) -> Customer | None:
    """None for one who is new. Raises if nothing may be stored about them."""
    customer = Customer.objects.filter(workspace=workspace, external_id=external_id).first()
    check_open(customer, None if customer else erased_mark(workspace, external_id))
    return customer


def note_got(way: str, ids: Sequence[UUID], purpose: str, at: datetime, *, actor: Actor) -> None:
    note = partial(_write_got, way, ids, purpose, at, actor)
    if actor.run and actor.run.chosen and not actor.run.id:
        note()  # the next call may leave the arm out, and could not draw it again
    elif actor.run:
        step = {"way": way, "ids": ids, "purpose": purpose, "at": at}
        write_when_free(note, instead=partial(_shelve, step, actor.run, actor))


def _write_got(way: str, ids: Sequence[UUID], purpose: str, at: datetime, actor: Actor) -> None:
    with transaction.atomic():
        note_step(way, ids, purpose, at, actor=actor, links=(RunLink.Kind.GOT, ids))


def _shelve(step: dict[str, Any], run: InRun, actor: Actor) -> Callable[[], None]:
    try:
        _stored_and_open(actor.workspace, run.customer)
    except (Conflict, Gone):
        return lambda: None
    return shelve("got", step | {"workspace": actor.workspace.id, "by": [actor.kind, actor.id], "run": asdict(run)})


@unshelves("got")
def _write_shelved(item: dict[str, Any]) -> None:
    (kind, by), at, run = item["by"], datetime.fromisoformat(item["at"]), InRun(**item["run"])
    workspace = Workspace.objects.get(pk=item["workspace"])
    named = {"pk": run.id} if run.id else {"customer__external_id": run.customer, "name": run.name}
    stored = Run.objects.filter(workspace=workspace, **named).first()
    is_due = not stored.steps.filter(at=at, way=item["way"]).exists() if stored else not run.id  # or it was cleared
    if is_due:
        actor = Actor(workspace=workspace, kind=kind, id=by and UUID(by), permissions=frozenset(), run=run)
        with suppress(Conflict):  # it began in the other arm meanwhile
            _write_got(item["way"], list(map(UUID, item["ids"])), item["purpose"], at, actor)


def note_step(
    way: str,
    ids: Sequence[UUID],
    purpose: str,
    at: datetime,
    *,
    actor: Actor,
    outcomes: Sequence[str] = (),
    links: tuple[str, Iterable[UUID]] | None = None,
) -> None:
    """Inside a transaction. `links` has a kind of link, and the records that get one."""
    if not (run_id := start_run(actor, at)):
        return
    RunStep.objects.create(
        run_id=run_id,
        at=at,
        way=way,
        actor_kind=actor.kind,
        actor_id=actor.id,
        purpose_digest=purpose_digest(actor.workspace, purpose),
        record_ids=" ".join(each.hex for each in ids),
        outcomes=" ".join(outcomes),
    )
    if links:
        kind, linked = links
        # In order, so that two calls of one run cannot deadlock.
        rows = [RunLink(run_id=run_id, kind=kind, record_id=each, at=at) for each in sorted(set(linked))]
        one = ["run", "kind", "record_id"]
        RunLink.objects.bulk_create(rows, update_conflicts=True, unique_fields=one, update_fields=["at"])


def purpose_digest(workspace: Workspace, purpose: str) -> str:
    return workspace.fingerprint("purpose", purpose)


def count_run(run: Run, count: int) -> None:
    day = run.started_at.astimezone(UTC).date()
    add_to_tally(run.workspace_id, day, baseline=run.baseline, chosen=run.chosen, outcome=run.outcome, count=count)


def add_to_tally(workspace: UUID, day: date, *, baseline: bool, chosen: bool, outcome: str, count: int) -> None:
    """A change keeps its rows locked until it ends, so changes have a stripe of their own, and no read waits."""
    stripe = 0 if is_in_a_change() else random.randint(1, STRIPES)
    cell = {"workspace": workspace, "day": day, "baseline": baseline, "chosen": chosen, "outcome": str(outcome)}
    execute(_ADD, **cell, stripe=stripe, count=count)
