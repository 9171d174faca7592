from django.db import models

from records.models import Workspace
from records.models.columns import Identified, JSONText


class Restore(Identified):
    """A start that found the database older than the ledger. Sweeps wait until an administrator confirms it."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="restores")
    noticed_at = models.DateTimeField()
    replayed = JSONText(default=dict)  # {kind of entry: count}
    confirmed_at = models.DateTimeField(null=True)
    confirmed_by = models.UUIDField(null=True)
