import hashlib
from datetime import UTC

from django.db import models

from records.models.columns import Identified, JSONText
from records.models.workspace import Workspace
from records.validation import to_json

# Nearly every event is a write, so a filter that cannot match one adds this, and skips them by an index.
NOT_A_WRITE = ~models.Q(action="record.written")
# Only lists say this, so no other query takes their indexes for a better one.
IN_THE_CHAIN = models.Q(sequence__gte=1)


class ShownId(models.Func):
    """The last eight characters of an id, which is how tables show it."""

    template = "substr(CAST(%(expressions)s AS text), length(CAST(%(expressions)s AS text)) - 7)"
    output_field = models.TextField()


class ActorKind(models.TextChoices):
    USER = "user"
    KEY = "key"
    TOKEN = "token"
    CUSTOMER = "customer"
    SYSTEM = "system"


class AuditEvent(Identified):
    """One link of a workspace's hash chain. It holds internal ids, codes and counts, so it outlives any erasure."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="audit_events", db_index=False)
    sequence = models.BigIntegerField()
    at = models.DateTimeField()
    action = models.CharField(max_length=50)
    actor_kind = models.CharField(max_length=10, choices=ActorKind.choices)
    actor_id = models.UUIDField(null=True)
    record_id = models.UUIDField(null=True)
    customer_id = models.UUIDField(null=True)
    details = JSONText(default=dict)
    digest = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "sequence"], name="the_chain_never_forks")]
        indexes = [
            models.Index(fields=["record_id"], name="audit_by_record"),
            models.Index(fields=["customer_id"], name="audit_by_customer"),
            models.Index(fields=["workspace", "sequence"], condition=NOT_A_WRITE, name="audit_without_writes"),
            models.Index(fields=["workspace", "action", "sequence"], condition=NOT_A_WRITE, name="audit_by_action"),
            models.Index(fields=["workspace", "at", "sequence"], condition=IN_THE_CHAIN, name="audit_by_time"),
            models.Index(
                fields=["workspace", "actor_id", "sequence"],
                condition=IN_THE_CHAIN & models.Q(actor_id__isnull=False),
                name="audit_by_actor",
            ),
            models.Index(
                fields=["workspace", "actor_kind", "sequence"],
                condition=IN_THE_CHAIN & (models.Q(actor_kind="system") | models.Q(actor_kind="customer")),
                name="audit_by_actor_kind",
            ),
            models.Index(ShownId("record_id"), name="audit_by_shown_record"),
            models.Index(ShownId("customer_id"), name="audit_by_shown_customer"),
        ]

    def digest_after(self, previous: str) -> str:
        return hashlib.sha256(self.link_after(previous).encode()).hexdigest()

    def link_after(self, previous: str) -> str:
        ids = (self.id, self.workspace_id, self.actor_id, self.record_id, self.customer_id)
        link = [
            previous,
            self.sequence,
            self.at.astimezone(UTC).isoformat(timespec="microseconds"),
            self.action,
            self.actor_kind,
            [each and str(each) for each in ids],
            self.details,
        ]
        return to_json(link)


class RefusalTally(models.Model):
    """How often one member or key was refused for one cause in one minute, until the audit log has it."""

    # Counting takes no lock, so it has no foreign key that would wait for one.
    workspace = models.ForeignKey(Workspace, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)
    minute = models.DateTimeField()
    actor_kind = models.CharField(max_length=10, choices=ActorKind.choices)
    actor_id = models.UUIDField()
    code = models.CharField(max_length=64)
    count = models.BigIntegerField(default=1)
    reported = models.BigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["workspace", "minute", "actor_kind", "actor_id", "code"], name="one_tally_per_refusal"
            )
        ]
