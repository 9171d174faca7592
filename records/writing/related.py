"""What a writer is shown beside its own words, so that it can skip what is known and name what is outdated."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from django.utils import timezone

from records.actor import Actor
from records.content import text_from_value
from records.permissions import Permission
from records.recall.access_log import note_shown
from records.recall.fetch import RecalledRecord, visible_records
from records.recall.nearest import nearest
from records.tracing import in_run
from records.visibility import Scope
from records.vocabulary import Category
from records.writing.draft import Draft

MOST_RELATED = 5


def related_to_write(draft: Draft, written: UUID, *, actor: Actor) -> list[RecalledRecord]:
    """For an authorised draft. Call it after the change, since it may ask the embedding model."""
    if not actor.can(Permission.RECALL):
        return []
    actor = in_run(actor, draft.customer, draft.run)
    scope = Scope(actor.workspace.id, draft.customer or "", draft.purpose, draft.case, timezone.now(), run=actor.run)
    found = related(draft.text or text_from_value(draft.key, draft.value), scope, MOST_RELATED, without=[written])
    note_shown("related", scope, found, actor)
    return found


def related(
    text: str, scope: Scope, limit: int, *, without: Collection[UUID] = (), before: datetime | None = None
) -> list[RecalledRecord]:
    """The nearest, and then the latest: "Has moved to Porto" shares no word with "Lives in Ghent".

    They are the customer's own, or in a scope without one the shared ones. Task state is the application's.
    """
    is_shared, wanted = not scope.customer, limit + len(without)
    latest = f"""
        AND r.customer_id IS {"" if is_shared else "NOT"} NULL AND r.category <> %(state)s
        AND r.valid_from <= %(before)s ORDER BY r.valid_from DESC, r.id DESC LIMIT %(limit)s
    """
    found = [
        *nearest(text, scope, wanted, before=before, shared=is_shared),
        *visible_records(scope, latest, state=Category.TASK_STATE.value, before=before or scope.now, limit=wanted),
    ]
    return [each for each in dict.fromkeys(found) if each.id not in without and each.category != Category.TASK_STATE][
        :limit
    ]
