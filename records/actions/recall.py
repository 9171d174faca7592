"""Reads that count as use: each is logged, and an agent's also keeps its records from going idle.

None takes the workspace's lock, and none is part of the audit chain.
"""

from collections.abc import Sequence
from datetime import timedelta

from django.db import connection, transaction
from django.utils import timezone

from records.actor import Actor
from records.models import Record
from records.models.columns import new_id
from records.queries.profile import DEFAULT_TOKENS, Profile, build_profile
from records.queries.recall import Question, Recalled, answer
from records.queries.scope import CUSTOMER_ID, Scope
from records.queries.sql import execute, listed
from records.rules.permissions import Permission

_LOG = f"""
    INSERT INTO records_access (id, workspace_id, at, route, actor_kind, actor_id, customer_id, purpose, record_ids)
    VALUES (%(id)s, %(workspace)s, %(now)s, %(route)s, %(kind)s, %(actor)s, {CUSTOMER_ID}, %(purpose)s, %(records)s)
"""


def recall(question: Question, *, actor: Actor) -> Recalled:
    recalled = answer(question, actor)
    _note_use("recall", recalled.scope, [*recalled.records, *recalled.prevailing], actor)
    return recalled


def read_profile(
    customer: str | None = None, purpose: str = "", case: str = "", max_tokens: int = DEFAULT_TOKENS, *, actor: Actor
) -> Profile:
    scope = Scope.of(actor, customer, purpose, case)
    profile = build_profile(scope, max_tokens)
    _note_use("profile", scope, profile.records, actor)
    return profile


def log_get(record: Record, *, actor: Actor) -> None:
    """For a record whose content was fetched by its id."""
    customer = record.customer.external_id if record.customer else ""
    _note_use("get", Scope(record.workspace_id, customer, record.purpose, record.case, timezone.now()), [record], actor)


def _note_use(route: str, scope: Scope, records: Sequence[Record], actor: Actor) -> None:
    ids = " ".join(record.id.hex for record in records)
    entry = scope.parameters(id=new_id(), route=route, kind=str(actor.kind), actor=actor.id, records=ids)
    yesterday = scope.now - timedelta(days=1)
    idle = [record.id for record in records if not record.last_recalled_at or record.last_recalled_at <= yesterday]
    if not idle or actor.can(Permission.INSPECT):
        execute(_LOG, **entry)
        return
    markers, parameters = listed(idle)
    touch = "UPDATE records_record SET last_recalled_at = %(now)s WHERE id IN"
    if connection.vendor == "postgresql":
        # One statement and one commit. It never waits for a row, so it cannot deadlock with a sweep.
        free = f"SELECT id FROM records_record WHERE id IN ({markers}) FOR NO KEY UPDATE SKIP LOCKED"
        execute(f"WITH touched AS ({touch} ({free})) {_LOG}", **entry, **parameters)
    else:
        with transaction.atomic():
            execute(_LOG, **entry)
            execute(f"{touch} ({markers})", **entry, **parameters)
