"""`Idempotency-Key`: a repeated request gets the first one's outcome, and changes nothing.

The outcome is stored in the change's own transaction and looked up under the workspace's lock, so parallel repeats
wait for the first, and a crash leaves both or neither. A request that fails changed nothing, so nothing is kept of it.
"""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db import transaction
from django.http import HttpRequest

from records.actor import Actor
from records.change import change, without_prose
from records.db.sql import fetch, insertion
from records.errors import Conflict, Invalid, Problem
from records.models import IdempotentReply
from records.validation import clean_name

HEADER = "Idempotency-Key"
_FORMAT = 1


@dataclass(frozen=True)
class Done:
    """What a change came to."""

    status: int
    facts: dict[str, Any] = field(default_factory=dict)  # ids, codes and counts: all that a repeat has to go on
    customers: Iterable[UUID | None] = ()  # whose erasure deletes the stored facts
    live: Any = None  # whatever saves the first reply a query; None on a repeat
    is_repeat: bool = False


def once(request: HttpRequest, sent: Any, actor: Actor, act: Callable[[], Done]) -> Done:
    if HEADER not in request.headers:
        return act()
    key = clean_name(HEADER, request.headers[HEADER])
    key_digest = actor.workspace.fingerprint("idempotency", str(actor.token_id or actor.id), key)
    request_digest = actor.workspace.fingerprint("request", request.path, _canonical(sent), *_binding(actor, sent))
    with change(actor) as tx:
        # Written out, like the insert below, since the client sends the header with every write.
        if earlier := fetch(IdempotentReply, "key_digest = %(digest)s", digest=key_digest):
            return _repeat(earlier[0], request_digest)
        try:
            done = act()
        except Problem as problem:
            if transaction.get_rollback():  # it broke off half way, with no savepoint to go back to
                raise
            # Raised after the commit: what a refusal leaves, such as its tally, stays as it does without the header.
            refusal = problem
        else:
            reply = IdempotentReply(
                workspace=tx.workspace,
                key_digest=key_digest,
                request_digest=request_digest,
                status=done.status,
                outcome={"format": _FORMAT, "facts": without_prose(done.facts)},
                customer_ids=" ".join(sorted({each.hex for each in done.customers if each})),
                created_at=tx.now,
            )
            tx.last.append(insertion(reply))
            return done
    raise refusal


def _binding(actor: Actor, sent: Any) -> list[str]:
    """The customer that only a header names is a part of the request too."""
    parts = sent.get("records", [sent]) if isinstance(sent, dict) else [sent]
    is_named = isinstance(parts, list) and all(isinstance(each, dict) and "customer" in each for each in parts)
    return [actor.only_customer] if actor.only_customer and not is_named else []


def _canonical(sent: Any) -> str:
    try:
        return json.dumps(sent, sort_keys=True)
    except RecursionError:
        raise Invalid.at("body", "is nested too deep.", "too_deep") from None


def _repeat(first: IdempotentReply, request_digest: str) -> Done:
    if first.request_digest != request_digest:
        raise Conflict(
            f"This {HEADER} was already used for a different request. Use a new one for each change.",
            code="idempotency_key_reused",
        )
    return Done(first.status, first.outcome["facts"], is_repeat=True)
