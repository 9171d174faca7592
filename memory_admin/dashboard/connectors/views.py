"""The outside copies and how they are doing. The page shows no setting of theirs, since any may hold a secret."""

from typing import Any

from django.contrib import messages

from memory_admin.dashboard.views import Action, Page
from records.permissions import Permission
from retention.connectors.calls import try_connector
from retention.connectors.config import KINDS
from retention.connectors.status import connector_statuses, waiting_requests

EXAMPLE = """[[connector]]
name = "crm-notes"
label = "CRM notes"
workspace = "{slug}"
kind = "sql"
url = "${{CRM_DATABASE_URL}}"
table = "notes"
column = "customer_id"
"""


class Connectors(Page):
    template_name = "connectors/index.html"
    title = "Connectors"
    lead = "The other places that hold customers' memories. An erasure is complete only when each has confirmed it."

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        waiting = waiting_requests(self.workspace)
        return super().get_context_data(
            rows=[(each, waiting.get(each.connector.name, 0)) for each in connector_statuses(self.workspace)],
            kinds={name: kind.title for name, kind in KINDS.items()},
            example=EXAMPLE.format(slug=self.workspace.slug),
            **kwargs,
        )


class TryConnector(Action):
    permission = Permission.HANDLE_REQUESTS

    def act(self) -> str:
        status = try_connector(self.kwargs["name"], actor=self.actor)
        if status.error_text:
            messages.error(self.request, f"{status.connector.label} failed its test. {status.error_text}")
        else:
            messages.success(self.request, f"{status.connector.label} passed its test.")
        return "connectors:index"
