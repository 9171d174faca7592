"""Replacing the installation's secrets, and keeping them replaced when a backup from before is restored.

A rotation's step in the ledger names the retired secrets and the new ones by digest and public key. It also holds
each earlier `secret_key`, encrypted under the new one, so that an older database's second factors can still be read.
"""

import base64
import hashlib
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

from cryptography.fernet import Fernet
from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import transaction
from django.utils.crypto import salted_hmac

from memory_admin.accounts.models import RetiredSecrets, User
from memory_admin.accounts.second_factors import encrypt_anew
from records.actor import Actor
from records.change import Change, change
from records.ledger.entry import Step
from records.ledger.reading import committed_entries
from records.ledger.replay import replays
from records.models import SecretCheck, Workspace
from retention.erasure.signing import public_key
from retention.models.erasure import PortalLink


@dataclass(frozen=True)
class Secrets:
    secret_key: str = field(repr=False)
    receipt_key: str = field(repr=False)

    @classmethod
    def in_use(cls) -> "Secrets":
        return cls(settings.SECRET_KEY, settings.RECEIPT_KEY)

    @property
    def digests(self) -> dict[str, str]:
        return {name: _digest(secret) for name, secret in vars(self).items()}

    @property
    def public(self) -> dict[str, str]:
        return {"secret_digest": _digest(self.secret_key), "public_key": public_key(self.receipt_key)}

    @property
    def are_noted(self) -> bool:
        return self.digests == dict(SecretCheck.objects.values_list("name", "digest"))

    def any_is_retired(self) -> bool:
        return any(RetiredSecrets.objects.filter(**{name: value}).exists() for name, value in self.public.items())

    def cipher(self) -> Fernet:
        key = salted_hmac("earlier-secrets", "v1", self.secret_key, algorithm="sha256").digest()
        return Fernet(base64.urlsafe_b64encode(key))


def rotate(new: Secrets) -> None:
    """One transaction, in every workspace."""
    old = Secrets.in_use()
    with transaction.atomic(), ExitStack() as stack:
        changes = [stack.enter_context(change(Actor.system(each))) for each in Workspace.objects.order_by("id")]
        rotations = _rotations()
        # Also those of a rotation that a restored home has lost: their receipts are still out there.
        retired = [old.public, *(each["new"] for each in rotations if each["new"] != new.public)]
        earlier = [old.secret_key, *_earlier_keys(old, rotations)]
        sealed = new.cipher().encrypt("\0".join(earlier).encode()).decode()
        _retire(retired)
        _take_over(new, earlier)
        for tx in changes:
            tx.audit("secrets.rotated")
            tx.ledger("secrets", retired=retired, new=new.public, earlier=sealed)


@replays("secrets")
def _rotate_again(_: Change, step: Step) -> None:
    _retire(step.data["retired"])
    mine = Secrets.in_use()
    if not mine.are_noted and succeed_the_noted(mine):
        _take_over(mine, _earlier_keys(mine, _rotations()))


def succeed_the_noted(secrets: Secrets) -> bool:
    """Whether the database is a backup from before the rotation that made these. The replay then brings it along."""
    earlier = [_digest(each) for each in _earlier_keys(secrets, _rotations())]
    return SecretCheck.objects.filter(name="secret_key", digest__in=earlier).exists()


def _take_over(new: Secrets, earlier_keys: list[str]) -> None:
    encrypt_anew(new.secret_key, earlier_keys)
    for name, digest in new.digests.items():
        SecretCheck.objects.update_or_create(name=name, defaults={"digest": digest})
    # The new key voids all these by itself, but not in a process that still runs with the old one.
    Session.objects.all().delete()
    PortalLink.objects.all().delete()
    for user in User.objects.all():
        user.end_sessions()


def _retire(retired: list[dict[str, str]]) -> None:
    RetiredSecrets.objects.bulk_create([RetiredSecrets(**each) for each in retired], ignore_conflicts=True)


def _rotations() -> list[dict[str, Any]]:
    entries = (entry for workspace in Workspace.objects.all() for entry in committed_entries(workspace))
    return [step.data for entry in entries for step in entry.steps if step.kind == "secrets"]


def _earlier_keys(secrets: Secrets, rotations: list[dict[str, Any]]) -> list[str]:
    for rotation in rotations:
        if rotation["new"] == secrets.public:
            return secrets.cipher().decrypt(rotation["earlier"]).decode().split("\0")
    return []


def _digest(secret: str) -> str:
    return hashlib.sha256(f"memory-admin:{secret}".encode()).hexdigest()
