"""Runs, and what each got and wrote. Like the access log, a read stores these without the workspace's lock."""

from uuid import UUID

from django.db import models
from django.db.models import Q

from records.models.audit import ActorKind
from records.models.columns import Identified
from records.models.customer import Customer, first_customer_column
from records.models.workspace import Workspace


class Run(Identified):
    """One conversation or task of one customer."""

    class Outcome(models.TextChoices):
        SUCCESS = "success"
        FAILURE = "failure"

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="runs", db_index=False)
    customer = models.ForeignKey(Customer, models.PROTECT, related_name="runs", db_index=False)
    first_customer = first_customer_column()
    name = models.CharField(max_length=255)  # the caller's id for it, which is the customer's data
    started_at = models.DateTimeField()
    baseline = models.BooleanField()
    chosen = models.BooleanField()  # the caller chose its arm, so it was not drawn
    outcome = models.CharField(max_length=10, choices=Outcome.choices, blank=True)
    reported_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["customer", "name"], name="one_run_per_name")]
        indexes = [
            models.Index(fields=["workspace", "started_at"], name="run_newest"),
            models.Index(fields=["workspace", "outcome", "started_at"], name="run_by_outcome"),
            models.Index(fields=["workspace", "started_at"], condition=Q(baseline=True), name="run_in_baseline"),
            models.Index(fields=["workspace", "name"], name="run_by_name"),
        ]


def run_column() -> "models.ForeignKey[Run | None, Run | None]":
    """Give it an index of the rows that have a run, so that the others pay nothing."""
    return models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+", db_index=False)


class RunStep(models.Model):
    """One call of a run. Never its query."""

    class Way(models.TextChoices):
        RECALL = "recall"
        PROFILE = "profile"
        GET = "get"
        RELATED = "related"
        EXTRACTION = "extraction"
        WRITE = "write"
        CORRECT = "correct"
        OUTDATE = "outdate"
        FORGET = "forget"

    READS = (Way.RECALL, Way.PROFILE, Way.GET, Way.RELATED, Way.EXTRACTION)
    WRITES = (Way.WRITE, Way.CORRECT)

    run = models.ForeignKey(Run, models.CASCADE, related_name="steps")
    at = models.DateTimeField()
    way = models.CharField(max_length=10, choices=Way.choices)
    actor_kind = models.CharField(max_length=10, choices=ActorKind.choices)
    actor_id = models.UUIDField(null=True)
    purpose_digest = models.CharField(max_length=32)  # says who may see the step, and holds no words to erase
    record_ids = models.TextField(blank=True)  # hex, joined by spaces
    outcomes = models.TextField(blank=True)  # of a change: one for each record, joined by spaces

    @property
    def records(self) -> list[UUID]:
        return [UUID(each) for each in self.record_ids.split()]


class RunLink(models.Model):
    """Finds a record's runs without reading their steps. It outlasts the record."""

    class Kind(models.TextChoices):
        GOT = "got"
        WROTE = "wrote"
        WRONG = "wrong"  # reported with the outcome

    run = models.ForeignKey(Run, models.CASCADE, related_name="links", db_index=False)
    kind = models.CharField(max_length=5, choices=Kind.choices)
    record_id = models.UUIDField()
    at = models.DateTimeField()  # the last time

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "kind", "record_id"], name="one_link_per_run")]
        indexes = [models.Index(fields=["record_id", "kind", "at"], name="link_by_record")]


class RunTally(models.Model):
    """How many of the runs that are stored began on one day, in one arm, and have one outcome or none.

    Each figure is the sum of a few stripes, so that runs which start together do not wait for one row.
    """

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="run_tallies", db_index=False)
    day = models.DateField()  # in UTC, so that a change of the workspace's zone moves no run
    baseline = models.BooleanField()
    chosen = models.BooleanField()
    outcome = models.CharField(max_length=10, choices=Run.Outcome.choices, blank=True)
    stripe = models.PositiveSmallIntegerField(default=0)
    count = models.BigIntegerField()  # one stripe's may be negative

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["workspace", "day", "baseline", "chosen", "outcome", "stripe"], name="one_tally_per_stripe"
            )
        ]
