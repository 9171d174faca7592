from django.db import models

from records.models import Workspace
from records.models.columns import Identified


class SweepRun(Identified):
    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="sweep_runs")
