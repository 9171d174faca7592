from django.db import models
from django.db.models import Q
from django.dispatch import Signal
from django.utils import timezone

from records.models.columns import Identified, JSONText
from records.models.customer import Customer, first_customer_column
from records.models.runs import run_column
from records.models.workspace import Workspace

# Sent with a `transcript` before its words are deleted. Legal holds are no part of this package, so they answer here.
asking_if_held = Signal()


class ExtractionStatus(models.TextChoices):
    WAITING = "waiting"
    COMPLETED = "completed"
    FAILED = "failed"


class Transcript(Identified):
    """A finished conversation that waits for extraction. Afterwards only ids, codes and counts stay."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="+")
    customer = models.ForeignKey(Customer, models.PROTECT, related_name="transcripts")
    first_customer = first_customer_column()
    key_id = models.UUIDField(null=True)  # the API key that handed it in, in whose name its memories are written
    run = run_column()
    created_at = models.DateTimeField(default=timezone.now)
    said_at = models.DateTimeField(null=True)  # if the caller dated it

    # Emptied when it ends, in either way, unless a legal hold keeps it.
    messages = JSONText(default=list)  # [{"role", "content"}]
    case = models.CharField(max_length=255, blank=True)
    purpose = models.CharField(max_length=255, blank=True)
    source_system = models.CharField(max_length=255, blank=True)
    source_ref = models.CharField(max_length=500, blank=True)

    status = models.CharField(max_length=10, choices=ExtractionStatus.choices, default=ExtractionStatus.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    outages = models.PositiveSmallIntegerField(default=0)  # the attempts that found no model to answer
    next_attempt_at = models.DateTimeField(default=timezone.now)  # also the end of a running attempt's lease
    finished_at = models.DateTimeField(null=True)
    error = models.CharField(max_length=30, blank=True)  # the last attempt's, a code from records.extraction.prompt
    counts = JSONText(default=dict)
    record_ids = JSONText(default=list)

    class Meta:
        indexes = [
            models.Index(fields=["next_attempt_at"], condition=Q(status="waiting"), name="transcript_due"),
            models.Index(fields=["run"], condition=Q(run__isnull=False), name="transcript_by_run"),
        ]
