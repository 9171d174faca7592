from django.db import models
from django.utils import timezone

from records.models.columns import Identified, JSONText
from records.models.customer import Customer
from records.models.workspace import Workspace


class Transcript(Identified):
    """A finished conversation that waits for extraction."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="+")
    customer = models.ForeignKey(Customer, models.PROTECT, related_name="transcripts")
    messages = JSONText(default=list)
    created_at = models.DateTimeField(default=timezone.now)
