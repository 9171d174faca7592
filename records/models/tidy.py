from django.db import models
from django.db.models import Q

from records.models.columns import Identified
from records.models.record import Record
from records.models.workspace import Workspace
from records.vocabulary import Keep, Verdict


class Pair(Identified):
    """Two records of one scope that the judge proposed, or that a person chose between. It goes with either."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="pairs", db_index=False)
    older = models.ForeignKey(Record, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)
    newer = models.ForeignKey(Record, models.DO_NOTHING, related_name="+", db_constraint=False)
    verdict = models.CharField(max_length=10, choices=Verdict.choices, blank=True)  # empty if no model was asked
    created_at = models.DateTimeField()
    kept = models.CharField(max_length=10, choices=Keep.choices, blank=True)  # empty while it waits
    decided_at = models.DateTimeField(null=True)
    decided_by = models.UUIDField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["older", "newer"], name="a_pair_is_asked_once")]
        indexes = [models.Index(fields=["workspace"], condition=Q(kept=""), name="pair_waiting")]


class Comparison(models.Model):
    """Says that the judge has taken up a record."""

    record = models.OneToOneField(
        Record, models.DO_NOTHING, primary_key=True, related_name="comparison", db_constraint=False
    )
    failures = models.PositiveSmallIntegerField(default=0)
    retry_at = models.DateTimeField(null=True)  # null once it is done, or given up


class Judge(models.Model):
    """A workspace's switch and budget, and how the job stands."""

    workspace = models.OneToOneField(Workspace, models.PROTECT, primary_key=True, related_name="+")
    is_on = models.BooleanField(default=False)
    daily_budget = models.PositiveIntegerField(default=200)
    spent = models.PositiveIntegerField(default=0)
    spent_on = models.DateField(null=True)
    paused_until = models.DateTimeField(null=True)  # while a question is out, and after an outage
    error = models.CharField(max_length=30, blank=True)  # of the last question
