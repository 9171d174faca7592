from django.db import models

from records.models import Workspace
from records.models.columns import Identified, JSONText
from retention.models import connector  # noqa: F401


class AppliedEntry(Identified):
    """A ledger entry whose change this database has. A restore rolls these rows back, and not the ledger."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="+", db_index=False)
    sequence = models.BigIntegerField()
    kind = models.CharField(max_length=20)

    class Meta:
        indexes = [models.Index(fields=["workspace", "sequence", "id"], name="applied_in_order")]


class Restore(Identified):
    """A start that found the database older than the ledger. Sweeps wait until an administrator confirms it."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="restores")
    noticed_at = models.DateTimeField()
    replayed = JSONText(default=dict)  # {kind of entry: count}
    confirmed_at = models.DateTimeField(null=True)
    confirmed_by = models.UUIDField(null=True)
