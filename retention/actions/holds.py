"""Legal holds. One beats every policy and every erasure, and does not itself stop recall."""

from uuid import UUID

from records.actions.change import change
from records.actor import Actor
from records.errors import Invalid, NotFound
from records.jobs import enqueue
from records.models import Customer
from records.queries.access import find_customer, get_record
from records.rules.inputs import clean_note
from records.rules.permissions import Permission
from retention import ledger
from retention.models import Hold


def place_hold(reason: str, *, actor: Actor, customer: str | None = None, record_id: UUID | None = None) -> Hold:
    actor.require(Permission.MANAGE_HOLDS)
    reason = clean_note("reason", reason, required=True)
    if (customer is None) == (record_id is None):
        raise Invalid.at("customer", "name either a `customer` or a `record`.")
    with change(actor) as tx:
        owner: Customer | None
        if record_id:
            owner = get_record(actor, record_id).customer
        elif (owner := find_customer(tx.workspace, customer or "")) is None:
            raise NotFound("No customer has that id.", field="customer")
        hold = Hold.objects.create(
            workspace=tx.workspace,
            customer_id=owner.id if owner else None,
            record_id=record_id,
            reason=reason,
            placed_by=actor.id,
            placed_at=tx.now,
        )
        ledger.append(
            tx,
            "hold",
            hold_id=hold.id,
            customer_id=hold.customer_id,
            customer_fingerprint=tx.workspace.customer_fingerprint(owner.external_id) if owner else "",
            record_id=record_id,
        )
        tx.audit("hold.placed", record=record_id, customer=hold.customer_id, hold=hold.id)
    return hold


def release_hold(hold_id: UUID, *, actor: Actor) -> Hold:
    """Queues the work that the hold blocked."""
    actor.require(Permission.MANAGE_HOLDS)
    with change(actor) as tx:
        hold = Hold.objects.filter(workspace=tx.workspace, pk=hold_id).first()
        if hold is None:
            raise NotFound("There is no such hold.")
        if hold.released_at is None:
            hold.released_at, hold.released_by = tx.now, actor.id
            hold.save(update_fields=["released_at", "released_by"])
            ledger.append(tx, "release", hold_id=hold.id)
            tx.audit("hold.released", record=hold.record_id, customer=hold.customer_id, hold=hold.id)
            enqueue("retention.resume_erasures")
            enqueue("retention.finish_forgetting")
    return hold
