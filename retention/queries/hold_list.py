"""Legal holds as people look them up."""

from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import OuterRef, Q, QuerySet, Subquery

from records.actor import Actor
from records.errors import NotFound
from records.models import Customer, Record
from records.rules.permissions import Permission
from records.rules.vocabulary import HiddenReason
from retention.models import Hold
from retention.models.erasure import ErasureRequest
from retention.queries.holds import active_holds


class Blocked(NamedTuple):
    """What a release would let go on."""

    covered: int
    to_delete: int  # forgotten or erased records that no other hold keeps
    erasures: list[ErasureRequest]


def holds_of(actor: Actor) -> QuerySet[Any]:
    """Each with its customer's `external_id`, which is None for a shared record and once the customer is gone."""
    actor.require(Permission.INSPECT)
    owner = Customer.objects.filter(id=OuterRef("customer_id")).values("external_id")
    return Hold.objects.filter(workspace=actor.workspace).annotate(external_id=Subquery(owner))


def get_hold(actor: Actor, hold_id: UUID) -> Hold:
    if hold := holds_of(actor).filter(id=hold_id).first():
        return hold
    raise NotFound("There is no such hold.")


def blocked_by(hold: Hold) -> Blocked:
    covered = Record.objects.filter(Q(id=hold.record_id) if hold.record_id else Q(customer=hold.customer_id))
    others = active_holds(hold.workspace).exclude(id=hold.id)
    freed = covered.exclude(id__in=others.exclude(record_id=None).values("record_id")).exclude(
        customer__in=others.filter(record_id=None).values("customer_id")
    )
    erasures = ErasureRequest.objects.filter(workspace=hold.workspace, closed_at=None).order_by("due_on")
    return Blocked(
        covered.count(),
        freed.filter(hidden_reason=HiddenReason.HOLD).count(),
        list(erasures.filter(blocking_holds__contains=str(hold.id))),
    )
