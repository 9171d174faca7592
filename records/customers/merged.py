"""The ids of one person. A merged customer's row stays on file, and points at the account that has their records."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from uuid import UUID

from django.db.models import Q

from records.db.batches import chunks
from records.errors import Conflict
from records.models import Customer, Tombstone, Workspace


def check_not_merged(customer: Customer | None, field: str | None = None) -> None:
    """It does not name the account: whoever has the old id may be someone else."""
    if customer and customer.merged_into_id:
        raise Conflict("This id was merged into another customer. Use that one's id.", code="merged", field=field)


def account_of(customer: Customer) -> Customer:
    return customer.merged_into or customer


def former_rows(account: Customer) -> list[Customer]:
    return list(account.former_rows.order_by("created_at", "id")) if account.has_former_ids else []


def with_merged_ids(workspace: Workspace, external_ids: Sequence[str]) -> tuple[str, ...]:
    """These ids, and then every other that a merge has joined to one of them."""
    customers = Customer.objects.filter(workspace=workspace)
    named = customers.filter(external_id__in=external_ids).values_list("id", "merged_into")
    accounts = [account or own for own, account in named]
    joined = customers.filter(Q(id__in=accounts) | Q(merged_into__in=accounts)).order_by("external_id")
    return tuple(dict.fromkeys([*external_ids, *joined.values_list("external_id", flat=True)]))


def former_ids_with_marks(workspace: Workspace, customers: Iterable[Customer | None]) -> dict[UUID | None, list[str]]:
    """By account: its former ids under which something was forgotten. A write need not try the others."""
    found: dict[UUID | None, list[str]] = defaultdict(list)
    if accounts := {each.id for each in customers if each and each.has_former_ids}:
        rows = Customer.objects.filter(merged_into__in=accounts).values_list("merged_into", "external_id")
        by_fingerprint = {workspace.customer_fingerprint(former): (account, former) for account, former in rows}
        for chunk in chunks(by_fingerprint):
            marks = Tombstone.objects.filter(workspace=workspace, customer_fingerprint__in=chunk)
            for fingerprint in marks.values_list("customer_fingerprint", flat=True).distinct():
                account, former = by_fingerprint[fingerprint]
                found[account].append(former)
    return found
