"""Writing, recalling and changing records."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from types import EllipsisType
from typing import Any, Unpack
from uuid import UUID

from memory_admin_client._conversation import as_plain_data
from memory_admin_client._errors import ApiError, error_for
from memory_admin_client._models import (
    Authority,
    Category,
    Extraction,
    Forgotten,
    NewRecord,
    Outdated,
    Profile,
    Recall,
    Record,
    RecordParts,
    Source,
    Standing,
    Time,
    Undone,
    Written,
)
from memory_admin_client._steps import Caller, Steps, as_sent, given, request


def write(
    caller: Caller,
    text: str | None = None,
    *,
    related: bool = False,
    idempotency_key: str | None = None,
    **parts: Unpack[RecordParts],
) -> Steps[Written]:
    """Writes a record. The policy accepts it, holds it for review (`is_held`), or refuses it (`Refused`).

    With `related`, the reply lists up to five records that this one may repeat or `outdate`.
    """
    body = _record_body(caller, {"text": text, "related": related or None, **parts})
    return Written(**(yield from request(caller, "POST", "/records", body, idempotency_key=idempotency_key)))


def write_many(
    caller: Caller, records: Iterable[NewRecord], *, idempotency_key: str | None = None
) -> Steps[list[Written | ApiError]]:
    """Writes a batch in one transaction. A record that is turned away has its error in its place in the list."""
    body = {"records": [_record_body(caller, record) for record in records]}
    reply = yield from request(caller, "POST", "/records/batch", body, idempotency_key=idempotency_key)
    return [error_for(each) if "code" in each else Written(**each) for each in reply["results"]]


def get(caller: Caller, id: str) -> Steps[Record | Standing]:
    """The record; or only its standing, if this credential may not read it now."""
    reply = yield from request(caller, "GET", f"/records/{UUID(id)}")
    return Record(**reply) if "text" in reply else Standing(**reply)


def correct(
    caller: Caller,
    id: str,
    text: str | None = None,
    *,
    value: Any = None,
    valid_from: Time | None = None,
    valid_until: Time | EllipsisType | None = ...,
    reason: str | None = None,
    authority: Authority | None = None,
    idempotency_key: str | None = None,
) -> Steps[Written]:
    """Replaces a record that was never true. New text drops a value that is not given again.

    All else that is left out stays; `valid_until=None` removes the end.
    """
    body = given(text=text, value=value, valid_from=valid_from, reason=reason, authority=authority)
    if valid_until is not ...:
        body["valid_until"] = as_sent(valid_until)
    path = f"/records/{UUID(id)}/correct"
    return Written(**(yield from request(caller, "POST", path, body, idempotency_key=idempotency_key)))


def outdate(
    caller: Caller, id: str, by: str, *, authority: Authority | None = None, idempotency_key: str | None = None
) -> Steps[Outdated]:
    """Says that a record was true until the later record `by` began. It stays in the history."""
    path, body = f"/records/{UUID(id)}/outdate", given(by=by, authority=authority)
    return Outdated(**(yield from request(caller, "POST", path, body, idempotency_key=idempotency_key)))


def forget(caller: Caller, id: str, *, idempotency_key: str | None = None) -> Steps[Forgotten]:
    """With its earlier versions and all that derives from it. An operator deletes; an agent hides."""
    path = f"/records/{UUID(id)}/forget"
    return Forgotten(**(yield from request(caller, "POST", path, idempotency_key=idempotency_key)))


def undo(caller: Caller, id: str, *, idempotency_key: str | None = None) -> Steps[Undone]:
    """For operators. Deletes a change or a correction, and what it replaced holds again."""
    return Undone(**(yield from request(caller, "POST", f"/records/{UUID(id)}/undo", idempotency_key=idempotency_key)))


def recall(
    caller: Caller,
    query: str | None = None,
    *,
    category: Category | None = None,
    key: str | None = None,
    key_prefix: str | None = None,
    not_key_prefix: str | None = None,
    shared: bool | None = None,
    authority: Sequence[Authority] | None = None,
    verified: bool | None = None,
    since: Time | None = None,
    until: Time | None = None,
    metadata: Mapping[str, Any] | None = None,
    min_similarity: float | None = None,
    newer: bool | None = None,
    as_of: Time | None = None,
    limit: int = 10,
    offset: int = 0,
) -> Steps[Recall]:
    """The customer's records and the shared ones that are accepted and valid: best first, or newest first."""
    asked = given(query=query, category=category, key=key, key_prefix=key_prefix, as_of=as_of)
    asked |= given(not_key_prefix=not_key_prefix, shared=shared, authority=authority, verified=verified)
    asked |= given(since=since, until=until, metadata=metadata, min_similarity=min_similarity, newer=newer)
    body = caller.scope | asked | {"limit": limit, "offset": offset}
    return Recall(**(yield from request(caller, "POST", "/recall", body)))


def profile(caller: Caller, *, max_tokens: int | None = None) -> Steps[Profile]:
    """The short card to put in the prompt at the start of a run."""
    return Profile(**(yield from request(caller, "POST", "/profile", caller.scope | given(max_tokens=max_tokens))))


def extract(
    caller: Caller,
    messages: Iterable[Any],
    *,
    source: tuple[str, str],
    said_at: date | str | None = None,
    idempotency_key: str | None = None,
) -> Steps[Extraction]:
    """Hands in a finished conversation, as OpenAI's or Anthropic's SDK keeps it. A job finds the memories in it."""
    body = {**caller.scope, **given(messages=as_plain_data(messages), source=_source_body(source), said_at=said_at)}
    return Extraction(**(yield from request(caller, "POST", "/extractions", body, idempotency_key=idempotency_key)))


def get_extraction(caller: Caller, id: str) -> Steps[Extraction]:
    """How far the job has come."""
    return Extraction(**(yield from request(caller, "GET", f"/extractions/{UUID(id)}")))


def publish_source(caller: Caller, system: str, ref: str, version: str) -> Steps[int]:
    """Makes the records from the source's other versions stale. Returns how many."""
    reply = yield from request(caller, "POST", "/sources/publish", given(system=system, ref=ref, version=version))
    return int(reply["stale"])


def withdraw_source(caller: Caller, system: str, ref: str, version: str | None = None) -> Steps[Forgotten]:
    """Forgets the records that came from the source, or from one version of it."""
    body = given(system=system, ref=ref, version=version)
    return Forgotten(**(yield from request(caller, "POST", "/sources/withdraw", body)))


def _record_body(caller: Caller, record: Mapping[str, Any]) -> dict[str, Any]:
    body: dict[str, Any] = caller.scope | given(**record)
    if "source" in body:
        body["source"] = _source_body(body["source"])
    if body.pop("shared", False):
        body |= {"customer": None, "case": None}
    return body


def _source_body(source: Source | tuple[str, str]) -> dict[str, Any]:
    if not isinstance(source, tuple):
        raise TypeError('source is a Source or a tuple, such as ("chat", "message-81").')
    return given(**Source(*source)._asdict())
