"""Short-lived notes that only a browser's request can open, since the key to each is not stored."""

import json
from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from memory_admin.accounts.models import SealedNote
from memory_admin.accounts.second_factors import cipher_from
from records.jobs import resuming_task


def reserve(key: str, lifetime: timedelta) -> bool:
    """Makes an empty note. Of several callers with one key, only one gets True."""
    return SealedNote.objects.get_or_create(digest=_digest(key), defaults={"expires_at": timezone.now() + lifetime})[1]


def fill(key: str, content: dict[str, Any]) -> None:
    _under(key).update(sealed=cipher_from(_secret(key)).encrypt(json.dumps(content, default=str).encode()).decode())


def read(key: str) -> dict[str, Any]:
    """Empty if there is no such note, or it is not filled yet."""
    note = _under(key).first()
    return json.loads(cipher_from(_secret(key)).decrypt(note.sealed)) if note and note.sealed else {}


def discard(key: str) -> None:
    _under(key).delete()


@resuming_task("memory_admin.discard_notes")
def discard_expired() -> None:
    expired = SealedNote.objects.filter(expires_at__lte=timezone.now())
    if expired.exists():  # looking takes no lock
        expired.delete()


def _under(key: str) -> QuerySet[SealedNote]:
    return SealedNote.objects.filter(digest=_digest(key))


def _digest(key: str) -> str:
    return salted_hmac("note-digest", key, algorithm="sha256").hexdigest()


def _secret(key: str) -> str:
    return salted_hmac("note-secret", key, algorithm="sha256").hexdigest()
