"""Naming a customer in the ledger, for a decision that has to hold even if the restored backup has never heard of them.

Such a customer gets a row with a stand-in for their id. It becomes theirs when a caller next names them.
"""

from datetime import datetime
from functools import lru_cache
from typing import Any
from uuid import UUID

from django.db.models import Q

from records.change import Change
from records.customers.index import index
from records.models import Customer, Workspace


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
        index(found)
        found.save()
    return found


@lru_cache(maxsize=1)
def _by_stand_in(workspace: Workspace, audit_digest: str) -> dict[str, UUID]:
    """Once for a replay, during which the digest stays the same."""
    return {workspace.stand_in(name): pk for pk, name in workspace.customers.values_list("id", "external_id")}


def spellings(workspace: Workspace, external_ids: set[str]) -> dict[str, str]:
    """{what a customer's row may hold: the id that it means}"""
    return {workspace.stand_in(each): each for each in external_ids} | {each: each for each in external_ids}


def claimed(customer: Customer, external_id: str) -> Customer:
    """The customer, with their own id in place of a stand-in."""
    if customer.external_id != external_id:
        customer.external_id = external_id
        index(customer)
        customer.save(update_fields=["external_id", "search_text", "name_keys"])
    return customer
