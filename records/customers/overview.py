"""What the list of customers, and a customer's own page, show of their records."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from records.models import Customer, Record
from records.models.record import has_status
from records.vocabulary import State, Status


def record_counts(customers: Sequence[Customer]) -> dict[UUID, dict[str, int]]:
    now = timezone.now()
    rows = (
        Record.objects.filter(customer__in=customers)
        .values_list("customer")
        .annotate(
            stored=Count("id"),
            active=Count("id", filter=has_status(Status.ACTIVE, now) & Q(quarantine=None)),
            candidates=Count("id", filter=has_status(Status.CANDIDATE, now) & Q(quarantine=None)),
        )
    )
    nothing = {"stored": 0, "active": 0, "candidates": 0}
    counts = {owner: dict(zip(nothing, numbers, strict=True)) for owner, *numbers in rows}
    return {customer.id: counts.get(customer.id, nothing) for customer in customers}


def timeline_records(customer: Customer) -> QuerySet[Record]:
    """Newest first, without those that were never true."""
    return customer.records.filter(state__in=[State.ACCEPTED, State.CANDIDATE]).order_by("-valid_from", "-id")


def purposes_for(customer: Customer) -> list[str]:
    """Those of the customer's records and the shared ones."""
    records = Record.objects.filter(workspace=customer.workspace_id).values_list("purpose")
    return sorted(purpose for (purpose,) in records.filter(customer=customer).union(records.filter(customer=None)))
