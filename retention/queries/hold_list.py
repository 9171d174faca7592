"""Legal holds as people look them up."""

from typing import Any
from uuid import UUID

from django.db.models import OuterRef, QuerySet, Subquery

from records.actor import Actor
from records.errors import NotFound
from records.models import Customer
from records.rules.permissions import Permission
from retention.models import Hold


def holds_of(actor: Actor) -> QuerySet[Any]:
    """Each with its customer's `external_id`, which is None for a shared record and once the customer is gone."""
    actor.require(Permission.INSPECT)
    owner = Customer.objects.filter(id=OuterRef("customer_id")).values("external_id")
    return Hold.objects.filter(workspace=actor.workspace).annotate(external_id=Subquery(owner))


def get_hold(actor: Actor, hold_id: UUID) -> Hold:
    if hold := holds_of(actor).filter(id=hold_id).first():
        return hold
    raise NotFound("There is no such hold.")
