from django.urls import path
from rest_framework import serializers as described

from memory_admin.api import paging, strict
from memory_admin.api.base import ApiView, Fields, route
from records.audit import verify_audit, verify_chain
from records.models import ActorKind, AuditEvent
from records.permissions import Permission


class AuditQuery(paging.PageQuery):
    record_id = strict.Id(required=False)
    customer_id = strict.Id(required=False, help_text="The internal id, from `GET /customers`.")
    actor_id = strict.Id(required=False)
    action = strict.Name(required=False, help_text="Such as `record.approved`.")


class VerificationQuery(strict.Query):
    last = strict.Integer(required=False, min_value=1, help_text="Only this many of the newest events.")


class AuditEventSerializer(described.Serializer):
    """Internal ids, codes and counts, and never content."""

    id = described.UUIDField()
    sequence = described.IntegerField()
    at = described.DateTimeField()
    action = described.CharField()
    actor_kind = described.ChoiceField(ActorKind.values)
    actor_id = described.UUIDField(allow_null=True)
    record_id = described.UUIDField(allow_null=True)
    customer_id = described.UUIDField(allow_null=True)
    details = described.DictField()
    digest = described.CharField()


class ChainCheckSerializer(described.Serializer):
    ok = described.BooleanField()
    verified = described.IntegerField()
    broken_at = described.IntegerField(allow_null=True, help_text="The first event that is changed or missing.")


def _shown(event: AuditEvent) -> Fields:
    return {name: getattr(event, name) for name in AuditEventSerializer._declared_fields}


class AuditEvents(ApiView):
    @route(
        "List audit events",
        query=AuditQuery,
        replies={200: paging.page_of(AuditEventSerializer)},
        needs=Permission.INSPECT,
    )
    def get(self, query: Fields) -> Fields:
        asked = {name: part for name, part in query.items() if name not in ("limit", "cursor")}
        return paging.page(self.request, query, self.actor.workspace.audit_events.filter(**asked), _shown, "sequence")


class VerifyAudit(ApiView):
    @route(
        "Verify the hash chain", query=VerificationQuery, replies={200: ChainCheckSerializer}, needs=Permission.INSPECT
    )
    def get(self, query: Fields) -> Fields:
        workspace = self.actor.workspace
        check = verify_chain(workspace, **query) if query else verify_audit(workspace)
        return {"ok": check.ok, "verified": check.verified, "broken_at": check.broken_at}


urlpatterns = [path("audit", AuditEvents.as_view()), path("audit/verify", VerifyAudit.as_view())]
