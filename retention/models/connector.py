from django.db import models

from records.models import Workspace
from records.models.columns import Identified, JSONText


class Fault(models.TextChoices):
    """Why a connector failed. A driver's own message may quote an address, a secret or an id, so it is not kept."""

    UNREACHABLE = "unreachable", "It could not be reached, or refused the connection."
    TIMEOUT = "timeout", "It did not answer in time."
    DENIED = "denied", "It refused the credentials, or they may not do this."
    NOT_FOUND = "not_found", "The file, table, column or collection is not there."
    REJECTED = "rejected", "It answered with an error."
    GONE = "gone", "It answered 410 Gone, so nothing more is sent until a test passes."
    STILL_THERE = "still_there", "Data was still there after the deletion."
    BAD_ID = "bad_id", "This store cannot tell the customer's id from another's."
    NO_MATCH = "no_match", "Its entry does not fit what the store holds, so finding nothing proves nothing."
    NO_HISTORY = "no_history", "Its history file lacks memories that were found, so their history is somewhere else."
    MISCONFIGURED = "misconfigured", "Its entry in connectors.toml is wrong; “memory-admin check” says how."
    REMOVED = "removed", "It is no longer in connectors.toml."


class ConnectorHealth(Identified):
    """How the last call to a connector went."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="+", db_index=False)
    connector = models.CharField(max_length=64)
    checked_at = models.DateTimeField()
    worked_at = models.DateTimeField(null=True)
    failing_since = models.DateTimeField(null=True)
    fault = models.CharField(max_length=20, choices=Fault.choices, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "connector"], name="one_health_per_connector")]


class CopyErasure(Identified):
    """One erasure request's progress in one outside copy. It holds nothing of the customer."""

    class Status(models.TextChoices):
        PENDING = "pending"
        FAILING = "failing"
        MANUAL = "manual"
        DONE = "done"

    class VerifiedBy(models.TextChoices):
        RECOUNT = "recount"
        ACKNOWLEDGEMENT = "acknowledgement"
        PERSON = "person"

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="+")
    request_id = models.UUIDField()
    connector = models.CharField(max_length=64)
    kind = models.CharField(max_length=20)
    label = models.CharField(max_length=255)
    instructions = models.TextField(blank=True)
    subject_digest = models.CharField(max_length=32)  # of the ids that this progress is about
    status = models.CharField(max_length=10, choices=Status.choices, default=Status.PENDING)
    attempts = models.PositiveIntegerField(default=0)
    deletions = models.PositiveIntegerField(default=0)  # that the store has answered
    retry_at = models.DateTimeField(null=True)
    fault = models.CharField(max_length=20, choices=Fault.choices, blank=True)
    counts = JSONText(default=dict)  # {round: the most that any of its attempts found}
    remaining = models.PositiveIntegerField(null=True)
    caveat = models.TextField(blank=True)  # what this kind of store may still hold
    verified_by = models.CharField(max_length=20, choices=VerifiedBy.choices, blank=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["request_id", "connector"], name="one_erasure_per_copy")]

    @property
    def found(self) -> int | None:
        return sum(self.counts.values()) if self.counts else None

    @property
    def error_text(self) -> str:
        return Fault(self.fault).label if self.fault else ""

    @property
    def can_be_confirmed(self) -> bool:
        """A person's word stands in only where no retry may ever succeed."""
        beyond_retries = (Fault.REMOVED, Fault.BAD_ID, Fault.NO_MATCH, Fault.NO_HISTORY)
        return self.status == self.Status.MANUAL or self.fault in beyond_retries

    @property
    def summary(self) -> str:
        if self.status == self.Status.FAILING:
            return self.error_text
        if self.status != self.Status.DONE:
            return "Waiting for a person to confirm." if self.status == self.Status.MANUAL else "Not yet erased."
        if self.verified_by == self.VerifiedBy.RECOUNT:
            return f"{self.found or 0:,} found and deleted; a second count found none."
        if self.verified_by == self.VerifiedBy.ACKNOWLEDGEMENT:
            return "The receiver acknowledged the erasure; nothing was counted."
        if self.counts:
            return "A person confirmed the erasure, which a count could not verify."
        return "A person confirmed the erasure; nothing was counted."
