from django.db import models
from django.db.models import Q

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
    released_count = models.PositiveIntegerField(default=0)
    rejected_count = models.PositiveIntegerField(default=0)
    opened_by = models.UUIDField(null=True)
    opened_at = models.DateTimeField()
    marked_at = models.DateTimeField(null=True, blank=True)  # when the last chunk of its records left recall
    closed_at = models.DateTimeField(null=True, blank=True)

    def criteria(self) -> Q:
        """A filter on records."""
        wanted = {
            "source_system": self.source_system,
            "source_ref": self.source_ref,
            "author_id": self.key_id,
            "import_id": self.import_id,
            "created_at__gte": self.written_from,
            "created_at__lt": self.written_until,
        }
        return Q(workspace=self.workspace_id, **{lookup: value for lookup, value in wanted.items() if value})
