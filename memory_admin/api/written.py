"""The reply to a write. An operator gets the record; anyone else gets what they sent, and what became of it."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any

from django.utils import timezone

from memory_admin.api.representations import STANDING, RecordReply, ready_to_show, reasons_of
from memory_admin.api.shapes import one_of, optional, partly
from records.actor import Actor
from records.content import text_from_value
from records.lookup import records_in_reach
from records.permissions import Permission
from records.vocabulary import Outcome
from records.writing.draft import Draft
from records.writing.write import Written

Facts = dict[str, Any]


class WrittenRecordReply(partly(RecordReply, *STANDING)):  # type: ignore[misc]
    """An operator gets the whole record. Anyone else gets what they sent, also for a duplicate."""

    outcome: Annotated[str, one_of([Outcome.ACCEPTED.value, Outcome.REVIEW.value, Outcome.DUPLICATE.value])]
    valid_from: datetime | None = optional()


def status_of(written: Written) -> int:
    return 200 if written.outcome == Outcome.DUPLICATE else 201


def facts_of(written: Written) -> Facts:
    record = written.record
    return {
        "id": str(record.id),
        "outcome": written.outcome,
        "status": record.status_at(timezone.now()),
        "verified": record.verified,
        "reasons": record.reasons,
        "schema_version": record.schema_version,
        "sensitive": (written.repeat or record).sensitive,
    }


def records_for_operator(actor: Actor, facts: Iterable[Facts]) -> dict[str, dict[str, Any]]:
    """By id. One that has been deleted since is missing, and its writer gets back what they sent.

    So does a baseline run: a correction copies from a record that it may not get.
    """
    if not actor.can(Permission.INSPECT) or actor.is_in_baseline:
        return {}
    records = ready_to_show(records_in_reach(actor).filter(pk__in=[each["id"] for each in facts]))
    return {str(record.id): RecordReply.of(record) for record in records}


def with_facts(shown: dict[str, Any], facts: Facts) -> dict[str, Any]:
    labels = {"sensitive": shown["sensitive"]} if "sensitive" in shown else {}  # an operator sees the stored ones
    return {"id": facts["id"]} | shown | facts | labels | {"reasons": reasons_of(facts["reasons"])}


def as_sent(draft: Draft) -> dict[str, Any]:
    return {
        "customer": draft.customer,
        "case": draft.case or None,
        "purpose": draft.purpose,
        "category": draft.category,
        "authority": draft.authority,
        "key": draft.key or None,
        "text": draft.text or text_from_value(draft.key, draft.value),
        "value": draft.value,
        "metadata": draft.metadata,
        "confidence": draft.confidence,
        "source": {
            "system": draft.source_system,
            "ref": draft.source_ref,
            "version": draft.source_version or None,
            "excerpt": draft.source_excerpt or None,
        },
        "valid_from": draft.valid_from,
        "valid_until": draft.valid_until,
        "derived_from": draft.derived_from,
        "replaces": draft.replaces,
    }
