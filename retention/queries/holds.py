"""What legal holds protect."""

from uuid import UUID

from django.db.models import Q, QuerySet

from records.models import Record, Workspace
from retention.models import Hold


def active_holds(workspace: Workspace) -> QuerySet[Hold]:
    return Hold.objects.filter(workspace=workspace, released_at=None)


def held(workspace: Workspace) -> Q:
    """A filter for the records that a hold protects, safe to negate."""
    by_customer, by_record = ways_to_be_held(workspace)
    return by_customer | by_record


def ways_to_be_held(workspace: Workspace) -> tuple[Q, Q]:
    """The halves of `held`. As one filter they read every record, and each alone can use an index."""
    holds = active_holds(workspace)
    of_customers = holds.filter(record_id=None).values("customer_id")
    of_records = holds.filter(record_id__isnull=False).values("record_id")
    return Q(customer__isnull=False, customer__in=of_customers), Q(pk__in=of_records)


def all_held(workspace: Workspace) -> set[UUID]:
    ids = Record.objects.filter(workspace=workspace).values_list("id", flat=True)
    by_customer, by_record = ways_to_be_held(workspace)
    return set(ids.filter(by_customer).union(ids.filter(by_record)))


def holds_on(record: Record) -> QuerySet[Hold]:
    of_its_customer = Q(record_id=None, customer_id=record.customer_id) if record.customer_id else Q()
    return Hold.objects.filter(Q(record_id=record.id) | of_its_customer, released_at=None)
