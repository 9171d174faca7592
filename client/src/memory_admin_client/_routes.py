"""One function for each route that applications use."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from types import EllipsisType
from typing import Any, Literal, Unpack
from urllib.parse import quote
from uuid import UUID

import httpx

from memory_admin_client._conversation import as_plain_data
from memory_admin_client._errors import ApiError, error_for
from memory_admin_client._models import (
    AccessRequest,
    Authority,
    BulkAction,
    BulkChoice,
    BulkFix,
    BulkPreview,
    Category,
    Consent,
    CustomerDetails,
    Erasure,
    ErasurePreview,
    Extraction,
    Field,
    Forgotten,
    LikelyDuplicates,
    Merged,
    MergePreview,
    NewRecord,
    Outdated,
    Profile,
    Purpose,
    Read,
    Recall,
    Record,
    RecordParts,
    Regime,
    Restriction,
    SensitiveKind,
    Source,
    Standing,
    Time,
    Token,
    Undone,
    Unmerged,
    Written,
)
from memory_admin_client._steps import Caller, Steps, as_sent, given, request, split_query

PAGE = 200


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


def issue_token(caller: Caller, *, ttl_seconds: int | None = None, read_only: bool = False) -> Steps[Token]:
    """A short-lived credential that reaches only this client's customer, purpose and case."""
    body = caller.scope | given(ttl_seconds=ttl_seconds, read_only=read_only)
    return Token(**(yield from request(caller, "POST", "/tokens", body)))


def revoke_token(caller: Caller, id: str) -> Steps[None]:
    """The token's next call fails."""
    yield from request(caller, "POST", f"/tokens/{UUID(id)}/revoke")


def describe_customer(
    caller: Caller,
    *,
    name: str | None = None,
    aliases: Sequence[str] | None = None,
    emails: Sequence[str] | None = None,
    phones: Sequence[str] | None = None,
) -> Steps[None]:
    """Sets the parts that are given. An erasure looks for them in other people's records."""
    body = given(customer=caller.customer, name=name, aliases=aliases, emails=emails, phones=phones)
    yield from request(caller, "PUT", "/customers", body)


def merge_customer(caller: Caller, customer: str, *, into: str, idempotency_key: str | None = None) -> Steps[Merged]:
    """Moves a customer's records to another, as when a guest signs in. The old id then opens nothing."""
    body = {"customer": customer, "into": into}
    return Merged(**(yield from request(caller, "POST", "/customers/merge", body, idempotency_key=idempotency_key)))


def preview_merge(caller: Caller, customer: str, *, into: str) -> Steps[MergePreview]:
    """For operators. Changes nothing."""
    body = {"customer": customer, "into": into}
    return MergePreview(**(yield from request(caller, "POST", "/customers/merge/preview", body)))


def unmerge_customer(caller: Caller, customer: str, *, idempotency_key: str | None = None) -> Steps[Unmerged]:
    """For operators. `customer` is the old id, whose records go back."""
    body = {"customer": customer}
    return Unmerged(**(yield from request(caller, "POST", "/customers/unmerge", body, idempotency_key=idempotency_key)))


def preview_unmerge(caller: Caller, customer: str) -> Steps[Unmerged]:
    """For operators. Changes nothing."""
    return Unmerged(**(yield from request(caller, "POST", "/customers/unmerge/preview", {"customer": customer})))


def likely_duplicates(caller: Caller) -> Steps[list[LikelyDuplicates]]:
    """For operators: the groups of customers who share an e-mail address or a phone number."""
    return [LikelyDuplicates(**each) for each in (yield from list_all(caller, "/customers/duplicates"))]


def describe_customers(
    caller: Caller, customers: Iterable[CustomerDetails], *, dry_run: bool = False
) -> Steps[list[str | ApiError]]:
    """A batch. Each gets `created`, `updated` or `unchanged`, or its error, in its place in the list."""
    body = {"customers": [given(**each) for each in customers], "dry_run": dry_run}
    reply = yield from request(caller, "PUT", "/customers/batch", body)
    return [error_for(each) if "code" in each else each["outcome"] for each in reply["results"]]


def close_case(caller: Caller) -> Steps[int]:
    """Ends the records of this client's case, and refuses new ones. Returns how many ended."""
    reply = yield from request(caller, "POST", "/cases/close", given(customer=caller.customer, case=caller.case))
    return int(reply["ended"])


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


def set_sensitive_action(
    caller: Caller, kind: SensitiveKind, action: Literal["allow", "review", "refuse"]
) -> Steps[None]:
    """For operators. Says what becomes of later writes of this kind."""
    yield from request(caller, "PUT", f"/sensitive/{quote(kind, safe='')}", {"action": action})


def sensitive_actions(caller: Caller) -> Steps[dict[str, str]]:
    """For operators. The action for each kind."""
    return {each["kind"]: each["action"] for each in (yield from request(caller, "GET", "/sensitive"))["results"]}


def list_all(caller: Caller, path: str, **filters: Any) -> Steps[list[Any]]:
    """Every page of any list route, such as `list_all("/records", status="candidate")`, as JSON."""
    path, filters = split_query(path, filters)
    rows, query = [], {"limit": PAGE} | filters
    while True:
        page = yield from request(caller, "GET", path, query=query)
        rows += page["results"]
        if not page["next"]:
            return rows
        # Its parameters alone: behind a proxy, `next` may name a host that should not get the credential.
        query = query | dict(httpx.URL(page["next"]).params)


def _bulk_body(action: str, choice: Mapping[str, Any]) -> dict[str, Any]:
    body = given(action=action, **choice)
    if "filter" in body:  # a None stays, for the server to refuse: without it the filter would match more
        body["filter"] = {name: as_sent(part) for name, part in choice["filter"].items()}
    return body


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
