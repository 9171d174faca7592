from django.db import models

from records.models.columns import Identified
from records.models.workspace import Workspace


class AppliedEntry(Identified):
    """A ledger entry whose change this database has. A restore rolls these rows back, and not the ledger."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="+", db_index=False)
    sequence = models.BigIntegerField()
    kind = models.CharField(max_length=20)

    class Meta:
        indexes = [models.Index(fields=["workspace", "sequence", "id"], name="applied_in_order")]
