"""What legal holds protect."""

from django.db.models import Q, QuerySet

from records.models import Record, Workspace
from retention.models import Hold


def active_holds(workspace: Workspace) -> QuerySet[Hold]:
    return Hold.objects.filter(workspace=workspace, released_at=None)


def held(workspace: Workspace) -> Q:
    """A filter for the records that a hold protects, safe to negate."""
    holds = active_holds(workspace)
    of_customers = holds.filter(record_id=None).values("customer_id")
    of_records = holds.filter(record_id__isnull=False).values("record_id")
    return Q(customer__isnull=False, customer__in=of_customers) | Q(pk__in=of_records)


def holds_on(record: Record) -> QuerySet[Hold]:
    of_its_customer = Q(record_id=None, customer_id=record.customer_id) if record.customer_id else Q()
    return Hold.objects.filter(Q(record_id=record.id) | of_its_customer, released_at=None)
