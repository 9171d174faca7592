from django.db import models
from django.utils import timezone

from records.models.columns import Identified
from records.models.workspace import Workspace


class ImportJob(Identified):
    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="imports")
    created_at = models.DateTimeField(default=timezone.now)
