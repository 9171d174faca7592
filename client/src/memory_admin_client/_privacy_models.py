"""The replies about consent, privacy requests and the logs."""

from datetime import date, datetime
from typing import Any, Literal, NotRequired, TypedDict

from memory_admin_client._models import Forgotten, Reply

Regime = Literal["gdpr", "ccpa", "pdpl"]


class Purpose(Reply):
    name: str
    basis: str
    description: str
    withheld: bool


class Consent(Reply):
    id: str
    customer: str
    purpose: str
    given: bool
    stands: bool  # it is the answer that counts
    source: str
    answered_at: datetime
    recorded_at: datetime
    forgotten: Forgotten | None = None  # only from `record_consent`


class Read(Reply):
    id: str
    at: datetime
    actor_kind: str
    actor_id: str | None
    actor_name: str | None
    way: str  # how they looked, such as `customer`, `reveal` or `export`
    records: list[str]  # those whose content was shown
    everyone: bool  # an export of all customers


class Restriction(Reply):
    id: str
    customer: str
    reason: str
    placed_at: datetime
    lifted_at: datetime | None


class Erasure(Reply):
    id: str
    status: str
    regime: str
    due_on: date
    step: str | None = None
    reference: str | None = None


class AccessRequest(Reply):
    id: str
    status: str
    regime: str
    due_on: date
    customer: str | None
    reference: str | None


class Withholding(Reply):
    record: str
    reason: str
    created_at: datetime


class Withheld(Reply):
    """What an access request's copy leaves out."""

    purposes: list[str]
    records: list[str]
    by_officer: list[Withholding]


class AuditPlace(TypedDict):
    """Where a reader of the audit feed is. It is plain JSON, to be stored between runs."""

    after: int
    digest: NotRequired[str]
    id: NotRequired[str]


class AuditEvent(Reply):
    id: str
    workspace_id: str
    sequence: int
    at: datetime
    action: str
    actor_kind: str
    actor_id: str | None
    actor_name: str | None
    record_id: str | None
    customer_id: str | None
    details: dict[str, Any]
    digest: str
    link: str

    @property
    def place(self) -> AuditPlace:
        return {"after": self.sequence, "digest": self.digest, "id": self.id}


class OtherCustomer(Reply):
    customer: str
    because: str


class Mention(Reply):
    id: str
    place: str
    doubts: list[str]
    passages: list[dict[str, str]]


class ErasurePreview(Reply):
    digest: str
    counts: dict[str, int]
    held: dict[str, int]
    others: list[OtherCustomer]
    mentions: list[Mention]
    needs_officer: bool
    found: dict[str, int]
