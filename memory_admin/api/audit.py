from datetime import datetime
from typing import Any
from uuid import UUID

from django.urls import path

from memory_admin.api import paging
from memory_admin.api.base import ApiView, Fields, route
from memory_admin.api.inputs import MAX_INTEGER, Id, Integer, Name, Query
from memory_admin.api.shapes import Reply, about, optional
from records.audit import verify_audit, verify_chain
from records.models import ActorKind
from records.permissions import Permission


class AuditQuery(paging.PageQuery):
    record_id: Id = optional()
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


class ChainCheckReply(Reply):
    ok: bool
    verified: int
    broken_at: int | None = about("The first event that is changed or missing.")


class AuditEvents(ApiView):
    @route(
        "List audit events", query=AuditQuery, replies={200: paging.page_of(AuditEventReply)}, needs=Permission.INSPECT
    )
    def get(self, query: Fields) -> Fields:
        asked = {name: part for name, part in query.items() if name not in ("limit", "cursor")}
        return paging.page(self.request, query, self.actor.workspace.audit_events.filter(**asked), "sequence")


class VerifyAudit(ApiView):
    @route("Verify the hash chain", query=VerificationQuery, replies={200: ChainCheckReply}, needs=Permission.INSPECT)
    def get(self, query: Fields) -> object:
        workspace = self.actor.workspace
        return verify_chain(workspace, **query) if query else verify_audit(workspace)


urlpatterns = [path("audit", AuditEvents.as_view()), path("audit/verify", VerifyAudit.as_view())]
