from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.template.defaultfilters import pluralize

from memory_admin.accounts.session import seat_of
from memory_admin.dashboard.audit.filters import EventFilter
from memory_admin.dashboard.audit.table import EventTable, attach_subjects
from memory_admin.dashboard.lists import ListPage
from memory_admin.dashboard.views import Action
from records.audit.chain import chain_of, verify_chain
from records.audit.gaps import known_gaps
from records.audit.verify import AuditCheck, confirm_restore, verify_audit
from records.models import AuditEvent
from records.permissions import Permission

CHECKED_AT_EACH_LOOK = 200


class AuditLog(ListPage):
    template_name = "audit/index.html"
    title = "Audit"
    lead = "Every change, in a hash chain. Events hold ids, codes and counts, so they outlast an erasure."
    table_class = EventTable
    visible_filters = 6

    def get_queryset(self) -> QuerySet[AuditEvent]:
        return chain_of(self.workspace).order_by("-sequence")

    def get_filterset(self, rows: QuerySet[AuditEvent]) -> EventFilter:
        seat = seat_of(self.request)
        assert seat
        return EventFilter(self.request.GET, rows, workspace=self.workspace, names=seat.names)

    def prepare_rows(self, rows: list[AuditEvent]) -> None:
        attach_subjects(self.workspace, rows)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        seat = seat_of(self.request)
        assert seat
        check = AuditCheck(verify_chain(self.workspace, last=CHECKED_AT_EACH_LOOK), known_gaps(self.workspace))
        gaps = [(gap, gap.confirmed_by and seat.names.get(gap.confirmed_by)) for gap in reversed(check.gaps)]
        return super().get_context_data(check=check, gaps=gaps, **kwargs)


class Verify(Action):
    def act(self) -> str:
        check = verify_audit(self.workspace)
        count, lost = check.verified, "".join(f" {gap}" for gap in check.gaps)
        if check.ok:
            messages.success(self.request, f"The whole chain verifies: {count:,} event{pluralize(count)}.{lost}")
        else:
            fault = "" if check.chain.ok else f": event {check.chain.broken_at} was changed or removed, or is forged"
            messages.error(self.request, f"The chain is broken{fault}.{lost}")
        return "audit:index"


class ConfirmRestore(Action):
    permission = Permission.ADMINISTER

    def act(self) -> str:
        if confirm_restore(self.request.POST.get("gap", ""), actor=self.actor):
            messages.success(self.request, "The restore is confirmed in your name.")
        return "audit:index"
