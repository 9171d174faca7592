"""An erasure's signed receipt, and the key that verifies it."""

from uuid import UUID

from django.conf import settings
from django.urls import path

from memory_admin.api.base import ApiView, Fields, route
from memory_admin.api.shapes import Reply, about
from memory_admin.receipts import retired_keys
from records.permissions import Permission
from retention.erasure import signing
from retention.erasure.receipt import get_receipt


class ReceiptKeyReply(Reply):
    algorithm: str
    public_key: str = about("32 bytes, in hex.")
    pem: str
    retired: list[str] = about("Earlier keys, in hex. Each may have leaked, so it proves nothing about a new receipt.")


class ErasureReceipt(ApiView):
    @route("Read an erasure's signed receipt", replies={200: dict}, needs=Permission.OPEN_ERASURE)
    def get(self, id: UUID) -> Fields:
        return get_receipt(id, actor=self.actor)


class ReceiptKey(ApiView):
    @route("Read the public key that verifies receipts", replies={200: ReceiptKeyReply}, is_public=True)
    def get(self) -> Fields:
        """Open to anyone: whoever holds a receipt needs the key."""
        key = signing.public_key(settings.RECEIPT_KEY)
        return {
            "algorithm": signing.ALGORITHM,
            "public_key": key,
            "pem": signing.as_pem(key),
            "retired": retired_keys(),
        }


urlpatterns = [
    path("erasures/<uuid:id>/receipt", ErasureReceipt.as_view()),
    path("receipt-key", ReceiptKey.as_view(), name="receipt_key"),
]
