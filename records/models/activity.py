"""What agents and people read, and what agents wrote. None of it is part of the audit chain."""

from uuid import UUID

from django.db import models

from records.models.audit import ActorKind
from records.models.columns import Identified
from records.models.workspace import Workspace
from records.vocabulary import Authority, Category, Outcome, Way


class Access(Identified):
    """Which key got which records, for what purpose. Never the query."""

    # Recall takes no lock, so its log has no foreign keys that a change could trip over.
    workspace = models.ForeignKey(Workspace, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)
    at = models.DateTimeField()
    route = models.CharField(max_length=10)  # recall, profile, get, related or extraction
    actor_kind = models.CharField(max_length=10, choices=ActorKind.choices)
    actor_id = models.UUIDField(null=True)
    customer_id = models.UUIDField(null=True)
    purpose = models.CharField(max_length=255)
    record_ids = models.TextField()  # hex, joined by spaces

    class Meta:
        indexes = [
            models.Index(fields=["workspace", "at"], name="access_oldest"),
            models.Index(fields=["customer_id", "at"], name="access_by_customer"),
        ]

    @property
    def records(self) -> list[UUID]:
        return [UUID(each) for each in self.record_ids.split()]


class Read(Identified):
    """A person or an operator key looked at a customer. Like `Access`, it is written without the lock."""

    workspace = models.ForeignKey(Workspace, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)
    at = models.DateTimeField()
    way = models.CharField(max_length=10, choices=Way.choices)
    actor_kind = models.CharField(max_length=10, choices=ActorKind.choices)
    actor_id = models.UUIDField(null=True)
    customer_id = models.UUIDField(null=True)  # none for an export of everyone
    record_ids = models.TextField(blank=True)  # of those whose content was shown: hex, joined by spaces

    class Meta:
        indexes = [
            models.Index(fields=["workspace", "at"], name="read_oldest"),
            models.Index(fields=["customer_id", "at"], name="read_by_customer"),
        ]

    @property
    def records(self) -> list[UUID]:
        return [UUID(each) for each in self.record_ids.split()]


class WriteTally(models.Model):
    """How many writes of one cell of the policy grid had one outcome, on one day of the workspace's zone."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="write_tallies", db_index=False)
    day = models.DateField()
    category = models.CharField(max_length=12, choices=Category.choices)
    authority = models.CharField(max_length=10, choices=Authority.choices)
    outcome = models.CharField(max_length=10, choices=Outcome.choices)
    count = models.BigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["workspace", "day", "category", "authority", "outcome"], name="one_tally_per_cell"
            )
        ]
