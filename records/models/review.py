"""Spot checks, what reviewers found, and how a workspace's queue is run."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from records.models.columns import Identified
from records.models.record import Record
from records.models.workspace import Workspace
from records.vocabulary import Authority, Category


class Occasion(models.TextChoices):
    """Why a reviewer was asked about a write. Each is a different sample, so their verdicts are counted apart."""

    GRID = "grid", "Held by the write policy's grid"
    RULE = "rule", "Held by screening or another rule"
    SAMPLE = "sample", "Drawn at random from the accepted writes"
    REPORT = "report", "Reported as wrong with a run's outcome"


class SpotCheck(Identified):
    """A question about a record that stays in use. It is deleted with the record."""

    class Verdict(models.TextChoices):
        RIGHT = "right"
        WRONG = "wrong"

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="spot_checks", db_index=False)
    record = models.ForeignKey(Record, models.DO_NOTHING, related_name="spot_checks", db_constraint=False)
    occasion = models.CharField(max_length=10, choices=Occasion.choices)
    asked_at = models.DateTimeField()
    verdict = models.CharField(max_length=5, choices=Verdict.choices, blank=True)
    decided_at = models.DateTimeField(null=True)
    decided_by = models.UUIDField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["record"], condition=Q(verdict=""), name="one_open_check")]
        indexes = [models.Index(fields=["workspace", "verdict", "asked_at"], name="check_oldest")]


class VerdictTally(models.Model):
    """One day's verdicts on one key's writes in one cell. It names no record, so deleting one changes no figure."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="verdict_tallies", db_index=False)
    day = models.DateField()
    category = models.CharField(max_length=12, choices=Category.choices)
    authority = models.CharField(max_length=10, choices=Authority.choices)
    key_id = models.UUIDField(null=True)
    occasion = models.CharField(max_length=10, choices=Occasion.choices)
    read = models.PositiveIntegerField()
    wrong = models.PositiveIntegerField()

    class Meta:
        indexes = [models.Index(fields=["workspace", "day"], name="verdicts_by_day")]


class ReviewPlan(models.Model):
    """A workspace's settings for review, and how far their jobs have come."""

    workspace = models.OneToOneField(Workspace, models.PROTECT, related_name="+")
    sample_percent = models.FloatField(default=1)
    samples_a_day = models.PositiveIntegerField(default=20)
    remind_after_days = models.PositiveIntegerField(default=3)

    sampled_until = models.DateTimeField(default=timezone.now)
    sampled_on = models.DateField(null=True)
    sampled = models.PositiveIntegerField(default=0)  # on that day
    mailed_on = models.DateField(null=True)
    announced_on = models.DateField(null=True)
