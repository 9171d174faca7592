from django.db import models
from django.utils import timezone

from records.models.columns import Identified, JSONText
from records.models.customer import Customer
from records.models.runs import run_column
from records.models.workspace import Workspace
from records.permissions import KeyRole
from records.vocabulary import GENERAL_PURPOSE


class ApiKey(Identified):
    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="keys")
    name = models.CharField(max_length=255)
    role = models.CharField(max_length=10, choices=KeyRole.choices)
    digest = models.CharField(max_length=64, unique=True)
    hint = models.CharField(max_length=4)  # the secret's last characters, to tell keys apart
    purposes = JSONText(default=list)
    systems = JSONText(default=list)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True, blank=True)
    last_used_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    @property
    def writes_general(self) -> bool:
        return not self.purposes or GENERAL_PURPOSE in self.purposes


class Token(Identified):
    """A short-lived credential, bound to one customer, purpose and case, and perhaps to a run."""

    key = models.ForeignKey(ApiKey, models.PROTECT, related_name="tokens")
    customer = models.ForeignKey(Customer, models.PROTECT, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    purpose = models.CharField(max_length=255)
    case = models.CharField(max_length=255, blank=True)
    run = run_column()
    read_only = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [models.Index(fields=["run"], condition=models.Q(run__isnull=False), name="token_by_run")]


class IdempotentReply(Identified):
    """The outcome of a request that carried an `Idempotency-Key`: ids, codes and keyed hashes, never content."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="+", db_index=False)
    key_digest = models.CharField(max_length=32, unique=True)  # of the credential and the header
    request_digest = models.CharField(max_length=32)
    status = models.PositiveSmallIntegerField()
    outcome = JSONText(default=dict)
    customer_ids = models.TextField(blank=True)  # the hex ids of the customers that it touched, so erasure finds it
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["workspace", "created_at"], name="reply_oldest")]
