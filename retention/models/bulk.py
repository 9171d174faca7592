from django.db import models

from records.models import ActorKind, Workspace
from records.models.columns import Identified, JSONText


class BulkAction(models.TextChoices):
    CORRECT = "correct", "Replace a phrase"
    FORGET = "forget", "Forget"
    QUARANTINE = "quarantine", "Quarantine"


class BulkStatus(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    COMPLETED = "completed"
    STOPPED = "stopped"


class BulkFix(Identified):
    """One action on many records, and how far it has come."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="bulk_fixes")
    action = models.CharField(max_length=10, choices=BulkAction.choices)
    status = models.CharField(max_length=10, choices=BulkStatus.choices, default=BulkStatus.QUEUED)
    digest = models.CharField(max_length=32)  # of its preview
    author_kind = models.CharField(max_length=10, choices=ActorKind.choices)
    author_id = models.UUIDField(null=True)
    created_at = models.DateTimeField()
    updated_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True)

    # The words are emptied when it ends.
    find = models.TextField(blank=True)
    replace = models.TextField(blank=True)
    reason = models.TextField(blank=True)
    match_case = models.BooleanField(default=False)
    quarantine_id = models.UUIDField(null=True)

    total = models.PositiveIntegerField()
    done = models.PositiveIntegerField(default=0)  # changed, or skipped after all
    changed = models.PositiveIntegerField(default=0)
    skipped = JSONText(default=dict)  # {why: count}, with those that the preview left out


class BulkItem(Identified):
    """A record that is still to do. The row goes in the transaction that changes the record."""

    fix = models.ForeignKey(BulkFix, models.CASCADE, related_name="items", db_index=False)
    record_id = models.UUIDField()
    seen = models.CharField(max_length=32)  # a fingerprint of the record as it was previewed

    class Meta:
        indexes = [models.Index(fields=["fix", "id"], name="bulk_item_next")]
