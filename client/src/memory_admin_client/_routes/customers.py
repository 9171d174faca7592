"""A customer's tokens, details, cases and merges."""

from collections.abc import Iterable, Sequence
from uuid import UUID

from memory_admin_client._errors import ApiError, error_for
from memory_admin_client._models import (
    CustomerDetails,
    LikelyDuplicates,
    Merged,
    MergePreview,
    Token,
    Unmerged,
)
from memory_admin_client._steps import Caller, Steps, given, list_all, request


def issue_token(caller: Caller, *, ttl_seconds: int | None = None, read_only: bool = False) -> Steps[Token]:
    """A short-lived credential that reaches only this client's customer, purpose and case, within its run."""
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
