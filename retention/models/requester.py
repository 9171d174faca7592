"""What passes between a customer and an officer, beside the request itself."""

from django.db import models
from django.db.models import Q

from records.models import Record, Workspace
from records.models.columns import Identified, JSONText
from retention.models.erasure import AccessRequest, ErasureRequest


class ForgetRequest(Identified):
    """A customer's wish to forget a record that they may not delete themselves. It goes with the record."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="+")
    # The workspace's lock keeps this link and a withholding's whole. A foreign key costs a sweep a check for each row.
    record = models.OneToOneField(Record, models.DO_NOTHING, related_name="forget_request", db_constraint=False)
    asked_at = models.DateTimeField()
    due_on = models.DateField()
    declined_at = models.DateTimeField(null=True)
    declined_by = models.UUIDField(null=True)
    reason = models.TextField(blank=True)  # for declining; the customer reads it


class Withholding(Identified):
    """A record that is left out of one access request's copy. It goes with the record."""

    request = models.ForeignKey(AccessRequest, models.CASCADE, related_name="withholdings", db_index=False)
    record = models.ForeignKey(Record, models.DO_NOTHING, related_name="withholdings", db_constraint=False)
    reason = models.TextField()  # the customer does not read it
    created_at = models.DateTimeField()
    created_by = models.UUIDField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["request", "record"], name="withheld_once_per_request")]


class Recipient(Identified):
    """Where the notices about one request go. It is deleted when the last is sent."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="+")
    erasure = models.OneToOneField(ErasureRequest, models.CASCADE, null=True, related_name="recipient")
    access = models.OneToOneField(AccessRequest, models.CASCADE, null=True, related_name="recipient")
    address = models.CharField(max_length=254)
    language = models.CharField(max_length=10)
    sent = JSONText(default=list)  # the notices so far
    created_at = models.DateTimeField()
    retry_at = models.DateTimeField(null=True)  # while one is being sent, or after that failed

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(erasure=None, access__isnull=False) | Q(access=None, erasure__isnull=False),
                name="recipient_of_one_request",
            )
        ]

    @property
    def request(self) -> ErasureRequest | AccessRequest:
        request = self.erasure or self.access
        assert request
        return request
