from datetime import datetime
from typing import Any
from uuid import UUID

from django.urls import path

from memory_admin.api import paging
from memory_admin.api.base import ApiView, Fields, route
from memory_admin.api.inputs import MAX_INTEGER, Id, Integer, Name, Query
from memory_admin.api.shapes import Reply, about, optional
from records.audit import search
from records.audit.chain import chain_of, verify_chain
from records.audit.gaps import known_gaps
from records.audit.verify import AuditCheck, verify_audit
from records.models import ActorKind
from records.permissions import Permission


class AuditQuery(paging.PageQuery):
    record_id: Id = optional("Also finds the events that list it among their `details`, as `customer_id` does.")
    customer_id: Id = optional("The internal id, from `GET /customers`.")
    actor_id: Id = optional()
    action: Name = optional("Such as `record.approved`.")


class VerificationQuery(Query):
    last: Integer = optional("Only this many of the newest events.", ge=1, le=MAX_INTEGER)


class AuditEventReply(Reply):
    """Internal ids, codes and counts, and never content."""

    id: UUID
    sequence: int
    at: datetime
    action: str
    actor_kind: ActorKind
    actor_id: UUID | None
    record_id: UUID | None
    customer_id: UUID | None
    details: dict[str, Any]
    digest: str


class GapReply(Reply):
    """A stretch of events that was lost when the database went back in time. Later events have its numbers."""

    first: int
    last: int = about("The last that is known of. More may have followed.")
    noticed_at: datetime
    confirmed_at: datetime | None = about("When an administrator said that it was a restore. Until then `ok` is false.")
    confirmed_by: UUID | None


class ChainCheckReply(Reply):
    ok: bool
    verified: int
    broken_at: int | None = about("The first event that is changed, missing or added.")
    gaps: list[GapReply]


class AuditEvents(ApiView):
    @route(
        "List audit events", query=AuditQuery, replies={200: paging.page_of(AuditEventReply)}, needs=Permission.INSPECT
    )
    def get(self, query: Fields) -> Fields:
        asked = {name: query[name] for name in ("actor_id", "action") if name in query}
        events = chain_of(self.actor.workspace).filter(**asked)
        for name, narrow in (("record_id", search.of_record), ("customer_id", search.of_customer)):
            events = narrow(events, query[name]) if query.get(name) else events
        return paging.page(self.request, query, events, "sequence")


class VerifyAudit(ApiView):
    @route("Verify the hash chain", query=VerificationQuery, replies={200: ChainCheckReply}, needs=Permission.INSPECT)
    def get(self, query: Fields) -> object:
        workspace = self.actor.workspace
        return AuditCheck(verify_chain(workspace, **query), known_gaps(workspace)) if query else verify_audit(workspace)


urlpatterns = [path("audit", AuditEvents.as_view()), path("audit/verify", VerifyAudit.as_view())]
