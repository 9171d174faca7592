"""Naming a customer in the ledger, for a decision that has to hold even if the restored backup has never heard of them.

Such a customer gets a row with a stand-in for their id. It becomes theirs when a caller next names them.
"""

from datetime import datetime
from functools import lru_cache
from typing import Any
from uuid import UUID, uuid5

from django.db.models import Q

from records.change import Change
from records.customers.index import index
from records.errors import Conflict
from records.models import ClosedCase, Customer, ErasedCustomer, Workspace
from records.models.workspace import is_stand_in


def in_ledger(customer: Customer) -> dict[str, Any]:
    return {"id": customer.id, "stand_in": customer.workspace.stand_in(customer.external_id)}


def from_ledger(tx: Change, noted: dict[str, str], at: datetime) -> Customer:
    everyone = Customer.objects.filter(workspace=tx.workspace)
    found = (
        everyone.filter(id=noted["id"]).first()
        or everyone.filter(external_id=noted["stand_in"]).first()
        # An id that was swept and written anew has another row in the backup.
        or everyone.filter(Q(id=_by_stand_in(tx.workspace, tx.workspace.audit_digest).get(noted["stand_in"]))).first()
    )
    if found is None:
        found = Customer(id=UUID(noted["id"]), workspace=tx.workspace, external_id=noted["stand_in"], created_at=at)
        mark = {"workspace": tx.workspace, "fingerprint": tx.workspace.customer_fingerprint(found.external_id)}
        found.not_before = ErasedCustomer.objects.filter(**mark).values_list("erased_at", flat=True).first()
        index(found)
        found.save()
    return found


@lru_cache(maxsize=1)
def _by_stand_in(workspace: Workspace, audit_digest: str) -> dict[str, UUID]:
    """Once for a replay, during which the digest stays the same."""
    return {workspace.stand_in(name): pk for pk, name in workspace.customers.values_list("id", "external_id")}


def left_unmerged(tx: Change, former_ids: list[str], decision: str) -> dict[UUID, Customer]:
    """An account's former ids whose merge could not be done again, so that they still have records of its own.

    Each needs a copy of the account's hold, restriction or no, and comes with the id for that.
    """
    apart = Customer.objects.filter(workspace=tx.workspace, id__in=former_ids, merged_into=None)
    return {id_of_copy(decision, each.id): each for each in apart}


def id_of_copy(decision: str, customer_id: UUID | None) -> UUID:
    return uuid5(UUID(decision), str(customer_id))


def check_is_an_id(external_id: str) -> None:
    """What was stored under a stand-in would stay apart from what comes under the id."""
    if is_stand_in(external_id):
        raise Conflict("This only stands in for an id that a restore lost. Use the customer's own id.", code="id_lost")


def spellings(workspace: Workspace, external_ids: set[str]) -> dict[str, str]:
    """{what a customer's row may hold: the id that it means}"""
    return {workspace.stand_in(each): each for each in external_ids} | {each: each for each in external_ids}


def claimed(customer: Customer, external_id: str) -> Customer:
    """The customer, with their own id in place of a stand-in."""
    if customer.external_id != external_id:
        if customer.merged_into_id:  # an undo finds them by the id
            moved = ClosedCase.objects.filter(customer=customer.merged_into_id, first_customer=customer.external_id)
            moved.update(first_customer=external_id)
        customer.external_id = external_id
        index(customer)
        customer.save(update_fields=["external_id", "search_text", "name_keys"])
    return customer


def claim(workspace: Workspace, external_id: str) -> str:
    """For a query that compares the id itself, which it returns."""
    for customer in Customer.objects.filter(workspace=workspace, external_id=workspace.stand_in(external_id)):
        claimed(customer, external_id)
    return external_id
