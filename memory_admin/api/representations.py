"""A record as each kind of caller sees it."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from memory_admin.api.shapes import Read, Reply, TextOrNull, about, optional, partly
from records.models import Record
from records.vocabulary import Authority, Category, Replacement, Sensitive, StaleReason, Status
from records.writing.reasons import explain

STANDING = ("id", "status", "verified", "reasons")  # what became of a record, with nothing of its content


class ReasonReply(Reply):
    code: str
    message: str


def reasons_of(codes: Iterable[str]) -> list[dict[str, str]]:
    return [{"code": code, "message": explain(code)} for code in codes]


def _status(record: Record) -> str:
    return record.status_at(timezone.now())


def _while(status: Status, column: str) -> Callable[[Record], str | None]:
    return lambda record: getattr(record, column) if _status(record) == status else None


class RecalledSourceReply(Reply):
    system: Annotated[str, Read("source_system")]
    ref: Annotated[str, Read("source_ref")]
    version: Annotated[TextOrNull, Read("source_version")]


class RecalledRecordReply(Reply):
    """A record as an agent gets it: never with the source's excerpt."""

    id: UUID
    status: Annotated[Status, Read(_status)]
    verified: bool
    customer: Annotated[TextOrNull, Read(lambda each: each.customer and each.customer.external_id)] = about(
        "Null for a shared record."
    )
    case: TextOrNull
    purpose: str
    category: Category
    authority: Authority
    key: TextOrNull
    text: str
    value: Any
    metadata: dict[str, Any]
    sensitive: list[Sensitive] = about("Its labels; empty if it has none.")
    schema_version: int | None
    confidence: float | None
    source: Annotated[RecalledSourceReply, Read(RecalledSourceReply.of)]
    valid_from: datetime
    valid_until: datetime | None
    created_at: datetime


class SourceReply(RecalledSourceReply):
    excerpt: Annotated[TextOrNull, Read("source_excerpt")] = optional("Only for an operator, or its sender.")


class RecordReply(RecalledRecordReply):
    """A record as an operator sees it."""

    source: Annotated[SourceReply, Read(SourceReply.of)]
    reasons: Annotated[list[ReasonReply], Read(lambda record: reasons_of(record.reasons))] = about(
        "Why it was held for review."
    )
    derived_from: Annotated[list[UUID], Read(lambda record: [link.input_id for link in record.input_links.all()])]
    replaces: Annotated[UUID | None, Read("replaces_id")]
    replaced_by: Annotated[UUID | None, Read("replaced_by_id")]
    superseded_by: Annotated[Replacement | None, Read(_while(Status.SUPERSEDED, "superseded_by"))]
    stale_reason: Annotated[StaleReason | None, Read(_while(Status.STALE, "stale_reason"))]
    quarantined: Annotated[bool, Read(lambda record: record.quarantine_id is not None)]
    note: TextOrNull = about("The reason given for a rejection or a correction.")
    delete_after: datetime | None = about("The end of a hidden record's grace period.")
    last_recalled_at: datetime | None


class RecordInReachReply(partly(RecordReply, *STANDING)):  # type: ignore[misc]
    """The whole record for an operator. Anyone else gets the content only while recall would give it."""


def standing(record: Record) -> dict[str, Any]:
    return {
        "id": record.id,
        "status": _status(record),
        "verified": record.verified,
        "reasons": reasons_of(record.reasons),
    }


def ready_to_show(records: QuerySet[Record]) -> QuerySet[Record]:
    """Saves `RecordReply` two queries for each."""
    return records.select_related("customer").prefetch_related("input_links")
