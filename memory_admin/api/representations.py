"""A record as each kind of caller sees it. Each serializer describes the function after it."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from rest_framework import serializers as described

from records.models import Record
from records.vocabulary import Authority, Category, Replacement, StaleReason, Status
from records.writing.reasons import explain

Described = TypeVar("Described", bound=type[described.Serializer])


class ReasonSerializer(described.Serializer):
    code = described.CharField()
    message = described.CharField()


def partly(serializer: Described) -> Described:
    """Describes a reply that some callers get only part of: no more than its id and standing is certain."""
    fields = serializer._declared_fields = copy.deepcopy(serializer._declared_fields)
    for name in fields.keys() - {"id", "status", "verified", "reasons", "outcome"}:
        fields[name]._kwargs = fields[name]._kwargs | {"required": False}  # type: ignore[attr-defined]
    return serializer


def reasons_of(codes: Iterable[str]) -> list[dict[str, str]]:
    return [{"code": code, "message": explain(code)} for code in codes]


class RecalledSourceSerializer(described.Serializer):
    system = described.CharField()
    ref = described.CharField()
    version = described.CharField(allow_null=True)


class RecalledRecordSerializer(described.Serializer):
    """A record as an agent gets it: never with the source's excerpt."""

    id = described.UUIDField()
    status = described.ChoiceField(Status.values)
    verified = described.BooleanField()
    customer = described.CharField(allow_null=True, help_text="Null for a shared record.")
    case = described.CharField(allow_null=True)
    purpose = described.CharField()
    category = described.ChoiceField(Category.values)
    authority = described.ChoiceField(Authority.values)
    key = described.CharField(allow_null=True)
    text = described.CharField()
    value = described.JSONField(allow_null=True)
    metadata = described.DictField()
    schema_version = described.IntegerField(allow_null=True)
    confidence = described.FloatField(allow_null=True)
    source = RecalledSourceSerializer()  # type: ignore[assignment]
    valid_from = described.DateTimeField()
    valid_until = described.DateTimeField(allow_null=True)
    created_at = described.DateTimeField()


def recalled_record(record: Record, customer: str | None) -> dict[str, Any]:
    """`customer` is the caller's id for the customer in question; it is dropped for a shared record."""
    return {
        "id": record.id,
        "status": record.status_at(timezone.now()),
        "verified": record.verified,
        "customer": customer if record.customer_id else None,
        "case": record.case or None,
        "purpose": record.purpose,
        "category": record.category,
        "authority": record.authority,
        "key": record.key or None,
        "text": record.text,
        "value": record.value,
        "metadata": record.metadata,
        "schema_version": record.schema_version,
        "confidence": record.confidence,
        "source": {"system": record.source_system, "ref": record.source_ref, "version": record.source_version or None},
        "valid_from": record.valid_from,
        "valid_until": record.valid_until,
        "created_at": record.created_at,
    }


class SourceSerializer(RecalledSourceSerializer):
    excerpt = described.CharField(allow_null=True, required=False, help_text="Only for an operator, or its sender.")


class RecordSerializer(RecalledRecordSerializer):
    """A record as an operator sees it."""

    source = SourceSerializer()
    reasons = ReasonSerializer(many=True, help_text="Why it was held for review.")
    derived_from = described.ListField(child=described.UUIDField())
    replaces = described.UUIDField(allow_null=True)
    replaced_by = described.UUIDField(allow_null=True)
    superseded_by = described.ChoiceField(Replacement.values, allow_null=True)
    stale_reason = described.ChoiceField(StaleReason.values, allow_null=True)
    quarantined = described.BooleanField()
    note = described.CharField(allow_null=True, help_text="The reason given for a rejection or a correction.")
    delete_after = described.DateTimeField(allow_null=True, help_text="The end of a hidden record's grace period.")
    last_recalled_at = described.DateTimeField(allow_null=True)


def whole_record(record: Record) -> dict[str, Any]:
    """Fetch several with `ready_to_show`, which saves two queries for each."""
    shown = recalled_record(record, record.customer.external_id if record.customer else None)
    shown["source"]["excerpt"] = record.source_excerpt or None
    inputs: Sequence[UUID] = [link.input_id for link in record.input_links.all()]
    return shown | {
        "reasons": reasons_of(record.reasons),
        "derived_from": inputs,
        "replaces": record.replaces_id,
        "replaced_by": record.replaced_by_id,
        "superseded_by": record.superseded_by if shown["status"] == Status.SUPERSEDED else None,
        "stale_reason": record.stale_reason if shown["status"] == Status.STALE else None,
        "quarantined": record.quarantine_id is not None,
        "note": record.note or None,
        "delete_after": record.delete_after,
        "last_recalled_at": record.last_recalled_at,
    }


@partly
class RecordInReachSerializer(RecordSerializer):
    """The whole record for an operator. Anyone else gets the content only while recall would give it."""


def standing(record: Record) -> dict[str, Any]:
    """What became of a record, with nothing of its content."""
    return {
        "id": record.id,
        "status": record.status_at(timezone.now()),
        "verified": record.verified,
        "reasons": reasons_of(record.reasons),
    }


def ready_to_show(records: QuerySet[Record]) -> QuerySet[Record]:
    return records.select_related("customer").prefetch_related("input_links")
