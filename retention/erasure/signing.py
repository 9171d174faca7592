"""A receipt's signature: Ed25519, over the canonical JSON of every member but `signature`."""

import json
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from records.errors import Invalid

FORMAT = "memory-admin.erasure-receipt"
VERSION = 1
ALGORITHM = "Ed25519"
MAX_BYTES = 1024 * 1024


def canonical(document: dict[str, Any]) -> bytes:
    """RFC 8785's form, for a document whose names are ASCII and whose numbers are whole."""
    return json.dumps(document, ensure_ascii=False, separators=(",", ":"), sort_keys=True).encode()


def public_key(seed: str) -> str:
    return _private_key(seed).public_key().public_bytes_raw().hex()


def as_pem(key: str) -> str:
    loaded = Ed25519PublicKey.from_public_bytes(bytes.fromhex(key))
    return loaded.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()


def sign(facts: dict[str, Any], seed: str) -> dict[str, Any]:
    receipt = {"format": FORMAT, "version": VERSION, **facts, "algorithm": ALGORITHM, "public_key": public_key(seed)}
    return receipt | {"signature": _private_key(seed).sign(canonical(receipt)).hex()}


def verify(raw: bytes, *trusted_keys: str) -> dict[str, Any]:
    """The receipt, if a trusted key signed it. The key that a receipt names proves nothing: anyone can sign."""
    try:
        receipt = json.loads(raw.decode(), object_pairs_hook=_without_repeats)
        signed = {name: part for name, part in receipt.items() if name != "signature"}
        message, signature = canonical(signed), bytes.fromhex(receipt["signature"])
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise Invalid("This is not a receipt, which is a JSON object with a signature.", code="not_a_receipt") from None
    if (receipt.get("format"), receipt.get("version")) != (FORMAT, VERSION):
        raise Invalid(f"This is not a receipt of version {VERSION}.", code="not_a_receipt")
    if receipt.get("public_key") not in trusted_keys:
        raise Invalid("The receipt names another key than the one that you trust.", code="other_key")
    try:
        # Hex has two cases, and a changed byte must fail even if it spells the same number.
        if signature.hex() != receipt["signature"]:
            raise InvalidSignature
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(receipt["public_key"])).verify(signature, message)
    except InvalidSignature:
        raise Invalid("The signature does not match: the receipt was changed.", code="bad_signature") from None
    return receipt


def _private_key(seed: str) -> Ed25519PrivateKey:
    return Ed25519PrivateKey.from_private_bytes(bytes.fromhex(seed))


def _without_repeats(members: list[tuple[str, Any]]) -> dict[str, Any]:
    """A parser keeps the last of two members with one name, and a person reads the first."""
    if len(dict(members)) != len(members):
        raise ValueError("a name is repeated")
    return dict(members)
