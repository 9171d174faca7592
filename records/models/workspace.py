import hmac
import secrets
from zoneinfo import ZoneInfo

from django.db import models
from django.utils import timezone

from records.models.columns import Identified, JSONText
from records.validation import to_json


def new_fingerprint_key() -> str:
    return secrets.token_hex(32)


class Workspace(Identified):
    """A tenant. Its row is also the lock that every change takes, and the head of its audit chain."""

    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=255)
    created_at = models.DateTimeField(default=timezone.now)
    fingerprint_key = models.CharField(max_length=64, default=new_fingerprint_key)
    audit_sequence = models.BigIntegerField(default=0)
    audit_digest = models.CharField(max_length=64, default="")

    time_zone = models.CharField(max_length=64, default="UTC")
    write_policy = JSONText(default=dict)  # {category: {authority: cell}}, where it differs from the default
    screened_terms = JSONText(default=list)
    require_totp = models.BooleanField(default=False)
    require_second_approver = models.BooleanField(default=False)
    phone_region = models.CharField(max_length=2, blank=True)  # for numbers written without a country code
    backup_lifetime_days = models.PositiveIntegerField(null=True, blank=True)
    rejected_days = models.PositiveIntegerField(default=30)
    unreviewed_days = models.PositiveIntegerField(default=90)
    access_log_days = models.PositiveIntegerField(default=90)
    ended_days = models.PositiveIntegerField(default=365)

    def __str__(self) -> str:
        return self.name

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def fingerprint(self, kind: str, *parts: object) -> str:
        """A keyed hash: it recognises the same input again, and tells nothing without this workspace's key."""
        message = to_json([kind, *parts]).encode()
        return hmac.digest(bytes.fromhex(self.fingerprint_key), message, "sha256")[:16].hex()

    def customer_fingerprint(self, external_id: str) -> str:
        return self.fingerprint("customer", external_id)
