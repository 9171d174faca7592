"""What operators decide: on one record, on many, and on the rules for later writes."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Unpack
from urllib.parse import quote
from uuid import UUID

from memory_admin_client._models import (
    BulkAction,
    BulkChoice,
    BulkFix,
    BulkPreview,
    Field,
    Record,
    SensitiveKind,
)
from memory_admin_client._steps import Caller, Steps, as_sent, given, list_all, request


def approve(caller: Caller, id: str, text: str | None = None, *, value: Any = None) -> Steps[Record]:
    """For operators. With an edit, the accepted record is a new one."""
    body = given(text=text, value=value)
    return Record(**(yield from request(caller, "POST", f"/records/{UUID(id)}/approve", body)))


def reject(caller: Caller, id: str, reason: str | None = None) -> Steps[Record]:
    """For operators."""
    return Record(**(yield from request(caller, "POST", f"/records/{UUID(id)}/reject", given(reason=reason))))


def set_labels(caller: Caller, id: str, sensitive: Sequence[SensitiveKind]) -> Steps[Record]:
    """For operators. Replaces the record's sensitive kinds."""
    return Record(**(yield from request(caller, "PUT", f"/records/{UUID(id)}/sensitive", {"sensitive": sensitive})))


def preview_bulk(caller: Caller, action: BulkAction, **choice: Unpack[BulkChoice]) -> Steps[BulkPreview]:
    """For operators. What `start_bulk` would do to these records. To correct them, give `find` and `replace`."""
    return BulkPreview(**(yield from request(caller, "POST", "/records/bulk/preview", _bulk_body(action, choice))))


def start_bulk(
    caller: Caller, action: BulkAction, *, digest: str, idempotency_key: str | None = None, **choice: Unpack[BulkChoice]
) -> Steps[BulkFix]:
    """With the preview's arguments and its `digest`. Raises `Conflict` if the records have changed since."""
    body = _bulk_body(action, choice) | {"digest": digest}
    return BulkFix(**(yield from request(caller, "POST", "/records/bulk", body, idempotency_key=idempotency_key)))


def get_bulk(caller: Caller, id: str) -> Steps[BulkFix]:
    """How far the job has come."""
    return BulkFix(**(yield from request(caller, "GET", f"/records/bulk/{UUID(id)}")))


def stop_bulk(caller: Caller, id: str) -> Steps[BulkFix]:
    """What it has changed stays changed."""
    return BulkFix(**(yield from request(caller, "POST", f"/records/bulk/{UUID(id)}/stop")))


def declare_field(
    caller: Caller,
    key: str,
    schema: Mapping[str, Any],
    consequence: Literal["low", "high", "owned"] = "low",
    *,
    description: str | None = None,
    owner: str | None = None,
    confirm_after_days: int | None = None,
    confirm_each_case: bool | None = None,
    sensitive: Sequence[SensitiveKind] | None = None,
    migration: Sequence[Mapping[str, Any]] | None = None,
) -> Steps[Field]:
    """For operators. A changed schema is a new version, and `migration`, a JSON Patch, moves current values to it."""
    body = given(schema=schema, consequence=consequence, description=description, owner=owner, sensitive=sensitive)
    body |= given(confirm_after_days=confirm_after_days, confirm_each_case=confirm_each_case, migration=migration)
    return Field(**(yield from request(caller, "PUT", f"/fields/{quote(key, safe='')}", body)))


def list_fields(caller: Caller) -> Steps[list[Field]]:
    """Every declared field. For keys, not tokens."""
    return [Field(**each) for each in (yield from list_all(caller, "/fields"))]


def set_sensitive_action(
    caller: Caller, kind: SensitiveKind, action: Literal["allow", "review", "refuse"]
) -> Steps[None]:
    """For operators. Says what becomes of later writes of this kind."""
    yield from request(caller, "PUT", f"/sensitive/{quote(kind, safe='')}", {"action": action})


def sensitive_actions(caller: Caller) -> Steps[dict[str, str]]:
    """For operators. The action for each kind."""
    return {each["kind"]: each["action"] for each in (yield from request(caller, "GET", "/sensitive"))["results"]}


def _bulk_body(action: str, choice: Mapping[str, Any]) -> dict[str, Any]:
    body = given(action=action, **choice)
    if "filter" in body:  # a None stays, for the server to refuse: without it the filter would match more
        body["filter"] = {name: as_sent(part) for name, part in choice["filter"].items()}
    return body
