from django.db import models

from records.models.columns import Identified
from records.models.workspace import Workspace


class Quarantine(Identified):
    """One incident. It covers the records that meet all of its criteria."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="quarantines")
    source_system = models.CharField(max_length=255, blank=True)
    source_ref = models.CharField(max_length=500, blank=True)
    key_id = models.UUIDField(null=True, blank=True)
    import_id = models.UUIDField(null=True, blank=True)
    written_from = models.DateTimeField(null=True, blank=True)
    written_until = models.DateTimeField(null=True, blank=True)
    note = models.TextField(blank=True)
    record_count = models.PositiveIntegerField(default=0)
    opened_by = models.UUIDField(null=True)
    opened_at = models.DateTimeField()
    closed_at = models.DateTimeField(null=True, blank=True)
