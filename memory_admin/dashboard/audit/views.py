from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.template.defaultfilters import pluralize

from memory_admin.accounts.session import seat_of
from memory_admin.dashboard.audit.filters import EventFilter
from memory_admin.dashboard.audit.table import EventTable, attach_subjects
from memory_admin.dashboard.lists import ListPage
from memory_admin.dashboard.views import Action
from records.audit import verify_audit, verify_chain
from records.models import AuditEvent

CHECKED_AT_EACH_LOOK = 200


class AuditLog(ListPage):
    template_name = "audit/index.html"
    title = "Audit"
    lead = "Every change, in a hash chain. Events hold ids, codes and counts, so they outlast an erasure."
    table_class = EventTable
    visible_filters = 6

    def get_queryset(self) -> QuerySet[AuditEvent]:
        return self.workspace.audit_events.order_by("-sequence")

    def get_filterset(self, rows: QuerySet[AuditEvent]) -> EventFilter:
        seat = seat_of(self.request)
        assert seat
        return EventFilter(self.request.GET, rows, workspace=self.workspace, names=seat.names)

    def prepare_rows(self, rows: list[AuditEvent]) -> None:
        attach_subjects(self.workspace, rows)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(check=verify_chain(self.workspace, last=CHECKED_AT_EACH_LOOK), **kwargs)


class Verify(Action):
    def act(self) -> str:
        check = verify_audit(self.workspace)
        if check.ok:
            count = check.verified
            messages.success(self.request, f"The whole chain verifies: {count:,} event{pluralize(count)}.")
        else:
            messages.error(self.request, f"The chain is broken: event {check.broken_at} was changed or removed.")
        return "audit:index"
