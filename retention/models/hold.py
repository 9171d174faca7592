from django.db import models
from django.db.models import Q

from records.models import Workspace
from records.models.columns import Identified


class Hold(Identified):
    """A legal hold on one customer or one record. Once released, it may outlive what it held."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="holds")
    customer_id = models.UUIDField(null=True, db_index=True)  # for a hold on a record: the record's customer
    record_id = models.UUIDField(null=True, db_index=True)
    reason = models.TextField(blank=True)
    placed_by = models.UUIDField(null=True)
    placed_at = models.DateTimeField()
    released_by = models.UUIDField(null=True)
    released_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(customer_id__isnull=False) | Q(record_id__isnull=False), name="a_hold_holds_something"
            )
        ]
