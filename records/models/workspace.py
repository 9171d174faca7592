import hmac
import re
import secrets
from collections.abc import Iterable
from zoneinfo import ZoneInfo

from django.db import models
from django.utils import timezone

from records.models.columns import Identified, JSONText
from records.validation import to_json

STAND_IN = "lost in a restore: "
_A_STAND_IN = re.compile(STAND_IN + "[0-9a-f]{32}")


def is_stand_in(name: str) -> bool:
    return bool(_A_STAND_IN.fullmatch(name))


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
    sensitive_actions = JSONText(default=dict)  # {kind: action}, where an administrator chose
    require_totp = models.BooleanField(default=False)
    require_second_approver = models.BooleanField(default=False)
    require_declared_purposes = models.BooleanField(default=False, db_default=False)
    has_purposes = models.BooleanField(default=False, db_default=False)  # spares a write the look-up
    baseline_share = models.FloatField(default=0, db_default=0)  # of new runs whose caller chooses no arm
    phone_region = models.CharField(max_length=2, blank=True)  # for numbers written without a country code
    backup_lifetime_days = models.PositiveIntegerField(null=True, blank=True)
    rejected_days = models.PositiveIntegerField(default=30)
    unreviewed_days = models.PositiveIntegerField(default=90)
    access_log_days = models.PositiveIntegerField(default=90)
    read_log_days = models.PositiveIntegerField(default=400)
    ended_days = models.PositiveIntegerField(default=365)
    # Records that were stale before there was a clock for it get their whole period from here.
    stale_counted_from = models.DateTimeField(default=timezone.now)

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
        """A stand-in has that of its id, so what is marked under the one holds for the other."""
        if is_stand_in(external_id):
            return external_id.removeprefix(STAND_IN)
        return self.fingerprint("customer", external_id)

    def stand_in(self, name: str) -> str:
        """What the ledger keeps of a name, which may be personal. A restore that cannot find the name stores this."""
        return name and STAND_IN + self.customer_fingerprint(name)

    def stands_for(self, stored: str, name: str) -> bool:
        return stored == name or (stored.startswith(STAND_IN) and stored == self.stand_in(name))

    def name_behind(self, stand_in: str, names: Iterable[str]) -> str:
        """The one of these names that it stands for, or else itself."""
        return stand_in and next((name for name in names if self.stands_for(stand_in, name)), stand_in)
