"""Which receipts are this installation's, once it has had more than one key."""

from typing import Any
from uuid import UUID

from django.conf import settings

from memory_admin.accounts.models import RetiredSecrets
from records.errors import Invalid
from records.ledger.reading import committed_entries
from records.models import Workspace
from retention.erasure import signing
from retention.models.erasure import ErasureRequest


def retired_keys() -> list[str]:
    return list(RetiredSecrets.objects.order_by("public_key").values_list("public_key", flat=True))


def verify_own(raw: bytes) -> dict[str, Any]:
    """A retired key may have leaked, so its signature counts only on a receipt that we have on record."""
    retired = retired_keys()
    receipt = signing.verify(raw, signing.public_key(settings.RECEIPT_KEY), *retired)
    if receipt["public_key"] in retired and not _is_on_record(receipt):
        raise Invalid("A retired key signed this receipt, and this installation did not issue it.", code="retired_key")
    return receipt


def _is_on_record(receipt: dict[str, Any]) -> bool:
    """The ledger also has the interim receipts that a final one replaced."""
    try:
        request_id, workspace = UUID(receipt["id"]), Workspace(id=UUID(receipt["workspace"]["id"]))
    except (KeyError, TypeError, ValueError, AttributeError):
        return False
    if receipt in ErasureRequest.objects.filter(id=request_id).values_list("receipt", flat=True):
        return True
    steps = (step for entry in committed_entries(workspace) for step in entry.steps)
    return any(step.kind == "receipt" and step.data["receipt"] == receipt for step in steps)
