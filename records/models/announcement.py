from django.db import models

from records.models.columns import Identified, JSONText
from records.models.workspace import Workspace


class Announcement(Identified):
    """An outbox row for webhooks, written in the transaction of the change that it tells of."""

    class Kind(models.TextChoices):
        CORRECTED = "record.corrected"
        FORGOTTEN = "record.forgotten"
        STALE = "record.stale"
        OVERDUE = "review.overdue"
        CONSENT_GIVEN = "consent.given"
        CONSENT_WITHDRAWN = "consent.withdrawn"
        RESTRICTED = "restriction.placed"
        LIFTED = "restriction.lifted"
        REQUEST_COMPLETED = "request.completed"
        REQUEST_HELD = "request.held"
        REQUEST_REJECTED = "request.rejected"

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="+", db_index=False)
    kind = models.CharField(max_length=30, choices=Kind.choices)
    customer_id = models.UUIDField(null=True)
    details = JSONText(default=dict)  # ids of records or of a request, or counts
    created_at = models.DateTimeField()
    due_at = models.DateTimeField(db_index=True)
    attempts = models.PositiveIntegerField(default=0)
    delivered_to = JSONText(default=list)  # connector names
