"""Consent, restrictions, the read log and privacy requests."""

from typing import Any, Literal
from urllib.parse import quote
from uuid import UUID

from memory_admin_client._models import Time
from memory_admin_client._privacy_models import (
    AccessRequest,
    Consent,
    Erasure,
    ErasurePreview,
    Purpose,
    Read,
    Regime,
    Restriction,
    Withheld,
)
from memory_admin_client._steps import Caller, Steps, given, list_all, request


def record_consent(
    caller: Caller, purpose: str, agreed: bool, /, *, source: str, answered_at: Time | None = None
) -> Steps[Consent]:
    """The customer's yes or no. A no stops the use, and forgets that purpose's records. A token can only say no."""
    body = given(customer=caller.customer, purpose=purpose, given=agreed, source=source, answered_at=answered_at)
    return Consent(**(yield from request(caller, "PUT", "/consents", body)))


def list_consents(caller: Caller) -> Steps[list[Consent]]:
    """The customer's answers, the latest first."""
    return [Consent(**each) for each in (yield from list_all(caller, "/consents", **given(customer=caller.customer)))]


def list_reads(caller: Caller) -> Steps[list[Read]]:
    """Which people and operator keys looked at the customer, the latest first."""
    return [Read(**each) for each in (yield from list_all(caller, "/reads", **given(customer=caller.customer)))]


def declare_purpose(
    caller: Caller,
    name: str,
    basis: Literal["consent", "legitimate_interest", "contract", "legal_obligation"],
    description: str,
    *,
    withheld: bool = False,
) -> Steps[Purpose]:
    """For operators. Records that now lack a consent leave recall, and are not deleted."""
    body = given(basis=basis, description=description, withheld=withheld)
    return Purpose(**(yield from request(caller, "PUT", f"/purposes/{quote(name, safe='')}", body)))


def list_purposes(caller: Caller) -> Steps[list[Purpose]]:
    """Every declared purpose. For keys, not tokens."""
    return [Purpose(**each) for each in (yield from list_all(caller, "/purposes"))]


def restrict(caller: Caller, reason: str, *, idempotency_key: str | None = None) -> Steps[Restriction]:
    """For operators. Keeps the customer's records and stops their use, until it is lifted."""
    body = given(customer=caller.customer, reason=reason)
    return Restriction(**(yield from request(caller, "POST", "/restrictions", body, idempotency_key=idempotency_key)))


def lift_restriction(caller: Caller, id: str) -> Steps[Restriction]:
    """For operators."""
    return Restriction(**(yield from request(caller, "POST", f"/restrictions/{UUID(id)}/lift")))


def request_erasure(
    caller: Caller,
    regime: Regime = "gdpr",
    *,
    contact: str | None = None,
    reference: str | None = None,
    idempotency_key: str | None = None,
) -> Steps[Erasure]:
    """Opens a request for this client's customer, or by a `contact`. It then has to be verified and approved."""
    body = given(customer=caller.customer, contact=contact, regime=regime, reference=reference)
    return Erasure(**(yield from request(caller, "POST", "/erasures", body, idempotency_key=idempotency_key)))


def get_erasure(caller: Caller, id: str) -> Steps[Erasure]:
    """How far the request has come."""
    return Erasure(**(yield from request(caller, "GET", f"/erasures/{UUID(id)}")))


def verify_erasure(caller: Caller, id: str) -> Steps[Erasure]:
    """For operators and privacy keys. Notes that the requester is who they say, which restricts the customer."""
    return Erasure(**(yield from request(caller, "POST", f"/erasures/{UUID(id)}/verify")))


def get_receipt(caller: Caller, id: str) -> Steps[dict[str, Any]]:
    """The signed receipt of an erasure that is completed or held."""
    return dict((yield from request(caller, "GET", f"/erasures/{UUID(id)}/receipt")))


def request_access(
    caller: Caller,
    regime: Regime = "gdpr",
    *,
    contact: str | None = None,
    reference: str | None = None,
    identity_verified: bool = False,
    idempotency_key: str | None = None,
) -> Steps[AccessRequest]:
    """For operators and privacy keys. Opens a request for a copy, which an officer then hands over."""
    body = given(customer=caller.customer, contact=contact, regime=regime, reference=reference)
    body["identity_verified"] = identity_verified
    reply = yield from request(caller, "POST", "/access-requests", body, idempotency_key=idempotency_key)
    return AccessRequest(**reply)


def verify_access(caller: Caller, id: str) -> Steps[AccessRequest]:
    """For operators and privacy keys. Notes that the requester is who they say."""
    return AccessRequest(**(yield from request(caller, "POST", f"/access-requests/{UUID(id)}/verify")))


def get_access_report(caller: Caller, id: str) -> Steps[dict[str, Any]]:
    """For operators. The customer's copy, once their identity is verified."""
    return dict((yield from request(caller, "GET", f"/access-requests/{UUID(id)}/report")))


def complete_access(caller: Caller, id: str) -> Steps[AccessRequest]:
    """For operators. Notes that the customer has their copy."""
    return AccessRequest(**(yield from request(caller, "POST", f"/access-requests/{UUID(id)}/complete")))


def withhold(caller: Caller, id: str, record: str, reason: str) -> Steps[None]:
    """For operators. Leaves a record out of this access request's copy. The customer does not see the reason."""
    body = given(reason=reason)
    yield from request(caller, "POST", f"/access-requests/{UUID(id)}/records/{UUID(record)}/withhold", body)


def stop_withholding(caller: Caller, id: str, record: str) -> Steps[None]:
    """For operators. Puts the record back into the copy."""
    yield from request(caller, "POST", f"/access-requests/{UUID(id)}/records/{UUID(record)}/include")


def get_withheld(caller: Caller, id: str) -> Steps[Withheld]:
    """For operators. All that this access request's copy leaves out."""
    return Withheld(**(yield from request(caller, "GET", f"/access-requests/{UUID(id)}/withheld")))


def notify_of_access(caller: Caller, id: str, address: str, *, language: str | None = None) -> Steps[None]:
    """For operators. The server then mails each step of the access request to this address."""
    yield from request(caller, "POST", f"/access-requests/{UUID(id)}/notify", given(address=address, language=language))


def notify_of_erasure(caller: Caller, id: str, address: str, *, language: str | None = None) -> Steps[None]:
    """For operators. The server then mails each step of the erasure to this address."""
    yield from request(caller, "POST", f"/erasures/{UUID(id)}/notify", given(address=address, language=language))


def preview_erasure(caller: Caller, id: str) -> Steps[ErasurePreview]:
    """What an approval would erase. An operator also gets the `others` and `mentions`; a privacy key, only counts."""
    return ErasurePreview(**(yield from request(caller, "GET", f"/erasures/{UUID(id)}/preview")))


def approve_erasure(
    caller: Caller,
    id: str,
    digest: str,
    *,
    same_person: list[str] | None = None,
    redact: list[str] | None = None,
    delete: list[str] | None = None,
) -> Steps[Erasure]:
    """An operator's `same_person` decides on `others`, and `redact` on doubtful mentions, even if it is empty."""
    body = given(digest=digest, same_person=same_person, redact=redact, delete=delete)
    return Erasure(**(yield from request(caller, "POST", f"/erasures/{UUID(id)}/approve", body)))
