"""Restrictions. One keeps a customer's records and stops their use, until it is lifted.

The restriction that comes with a verified erasure request is another thing, and neither lifts the other.
"""

from uuid import UUID

from django.db.models import Min, QuerySet

from records.actor import Actor
from records.change import Change, change
from records.customers.details import check_open, erased_mark, find_customer
from records.customers.merged import account_of, former_rows
from records.customers.restored import from_ledger, id_of_copy, in_ledger, left_unmerged
from records.errors import NotFound
from records.jobs import enqueue
from records.ledger.entry import Step
from records.ledger.replay import replays
from records.models import Announcement, Customer, Restriction
from records.outbox import announce_about
from records.permissions import Permission
from records.writing.notes import checked_note
from retention.holds import LOST_REASON


def restrictions_of(actor: Actor) -> QuerySet[Restriction]:
    actor.require(Permission.INSPECT)
    return Restriction.objects.filter(customer__workspace=actor.workspace).select_related("customer")


def get_restriction(actor: Actor, restriction_id: UUID) -> Restriction:
    if restriction := restrictions_of(actor).filter(id=restriction_id).first():
        return restriction
    raise NotFound("There is no such restriction.")


def place_restriction(customer: str, reason: str, *, actor: Actor) -> Restriction:
    actor.require(Permission.RESTRICT)
    reason = checked_note(reason, actor, required=True)
    with change(actor) as tx:
        external_id = actor.customer_named(customer)
        check_open(None, erased_mark(tx.workspace, external_id))
        if (owner := find_customer(tx.workspace, external_id)) is None:
            raise NotFound("No customer has that id.", field="customer")
        owner = account_of(owner)
        restriction = Restriction.objects.create(customer=owner, reason=reason, placed_at=tx.now, placed_by=actor.id)
        note_pause(owner)
        former_ids = [each.id for each in former_rows(owner)]
        tx.ledger("paused", restriction=restriction.id, customer=in_ledger(owner), former_ids=former_ids, by=actor.id)
        tx.audit("restriction.placed", customer=owner.id, restriction=restriction.id)
        announce_about(tx, Announcement.Kind.RESTRICTED, owner.id, restriction=restriction.id)
    return restriction


def lift_restriction(restriction_id: UUID, *, actor: Actor) -> Restriction:
    """The customer stays restricted while another stands."""
    actor.require(Permission.RESTRICT)
    with change(actor) as tx:
        restriction = get_restriction(actor, restriction_id)
        if restriction.lifted_at is None:
            restriction.lifted_at, restriction.lifted_by = tx.now, actor.id
            restriction.save(update_fields=["lifted_at", "lifted_by"])
            note_pause(restriction.customer)
            tx.ledger("resumed", restriction=restriction.id, by=actor.id)
            tx.audit("restriction.lifted", customer=restriction.customer_id, restriction=restriction.id)
            announce_about(tx, Announcement.Kind.LIFTED, restriction.customer_id, restriction=restriction.id)
            enqueue("retention.finish_forgetting")
    return restriction


def note_pause(customer: Customer) -> None:
    """Call it after any change to the customer's restrictions. Reads and writes look only at `paused_at`."""
    customer.paused_at = customer.restrictions.filter(lifted_at=None).aggregate(since=Min("placed_at"))["since"]
    customer.save(update_fields=["paused_at"])


@replays("paused")
def _place_again(tx: Change, step: Step) -> None:
    owners = {step.data["restriction"]: from_ledger(tx, step.data["customer"], step.at)}
    owners |= left_unmerged(tx, step.data.get("former_ids", []), step.data["restriction"])
    placed = {"reason": LOST_REASON, "placed_at": step.at, "placed_by": step.data["by"]}
    for restriction_id, customer in owners.items():
        Restriction.objects.get_or_create(id=restriction_id, defaults={"customer": customer, **placed})
        note_pause(customer)


@replays("resumed")
def _lift_again(tx: Change, step: Step) -> None:
    standing, lifted = restrictions_of(tx.actor).filter(lifted_at=None), step.data["restriction"]
    copies = [pk for pk, owner in standing.values_list("id", "customer_id") if pk == id_of_copy(lifted, owner)]
    for restriction in standing.filter(id__in=[lifted, *copies]):
        restriction.lifted_at, restriction.lifted_by = step.at, step.data["by"]
        restriction.save(update_fields=["lifted_at", "lifted_by"])
        note_pause(restriction.customer)
