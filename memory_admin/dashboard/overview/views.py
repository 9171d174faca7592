"""What needs a person today."""

from dataclasses import dataclass
from typing import Any

from django.urls import reverse
from django.utils import timezone

from memory_admin.accounts.session import seat_of
from memory_admin.dashboard.counts import count_up_to
from memory_admin.dashboard.overview.charts import deletions_chart, writes_chart
from memory_admin.dashboard.overview.checklist import steps_for
from memory_admin.dashboard.views import Action, Page
from records.models import Quarantine, Workspace
from records.permissions import Permission
from records.recall.vectors.languages import needs_multilingual
from records.recall.vectors.progress import embedding_progress
from records.review import queue
from retention.access.forget_requests import undecided
from retention.compaction import is_compaction_due
from retention.connectors.status import failing_connectors
from retention.expiry.decisions import awaiting_decision
from retention.expiry.sweep_health import SweepHealth, sweep_health
from retention.requests.lookup import count_open, open_by_due_date

SHOWN = 5


@dataclass(frozen=True)
class Alarm:
    text: str
    tone: str = "yellow"
    url: str = ""
    label: str = ""


class Overview(Page):
    template_name = "overview/index.html"
    title = "Overview"
    lead = "What needs a person today."

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        workspace = self.workspace
        candidates, sweeps = queue.candidates(workspace), sweep_health(workspace)
        steps = steps_for(workspace) if self.actor.can(Permission.ADMINISTER) else []
        return super().get_context_data(
            alarms=_alarms(workspace, sweeps),
            steps=steps,
            steps_done=sum(step.is_done for step in steps),
            next_step=next((step for step in steps if not step.is_done), None),
            is_empty=not workspace.records.exists(),
            candidates=count_up_to(candidates),
            riskiest=candidates[:SHOWN],
            oldest=candidates.order_by("created_at").values_list("created_at", flat=True).first(),
            stale=count_up_to(queue.stale(workspace)),
            decisions=count_up_to(awaiting_decision(workspace)),
            to_forget=undecided(self.actor).count(),
            open_requests=count_open(workspace),
            overdue=count_open(workspace, timezone.localdate(timezone=workspace.zone)),
            due_first=open_by_due_date(workspace, SHOWN),
            sweeps=sweeps,
            writes=writes_chart(workspace, only_stored=bool(self.actor.purposes)),
            deletions=deletions_chart(workspace),
            **kwargs,
        )


def _alarms(workspace: Workspace, sweeps: SweepHealth) -> list[Alarm]:
    alarms = [
        Alarm(
            f"The connector {each.connector.label} is failing. {each.error_text}"
            + (" Erasures wait for it." if each.connector.erases else ""),
            "red",
            reverse("connectors:index"),
            "Connectors",
        )
        for each in failing_connectors(workspace)
    ]
    if sweeps.warning:
        alarms.append(
            Alarm(sweeps.warning, "red" if sweeps.failed else "yellow", reverse("retention:sweeps"), "Sweeps")
        )
    if Quarantine.objects.filter(workspace=workspace, closed_at=None).exists():
        text = "A quarantine is open: its records stay out of recall until someone releases or rejects them."
        alarms.append(Alarm(text, "yellow", reverse("quarantine:index"), "Quarantine"))
    if is_compaction_due(workspace):
        text = "Erased text may still be in PostgreSQL's data files. Run “memory-admin compact” at a quiet hour."
        alarms.append(Alarm(text, "blue"))
    embedding = embedding_progress(workspace)
    if embedding.problem:
        alarms.append(Alarm(embedding.problem))
    elif embedding.percent is not None:
        alarms.append(Alarm(f"Indexing for search by meaning is {embedding.percent}% done. Keywords work.", "blue"))
    if needs_multilingual(workspace):
        text = "Many records are not in English. Set MEMORY_ADMIN_EMBEDDINGS=multilingual to find them by meaning."
        alarms.append(Alarm(text, "blue"))
    return alarms


class ToggleChecklist(Action):
    permission = Permission.ADMINISTER

    def act(self) -> str:
        seat = seat_of(self.request)
        assert seat
        seat.membership.hides_checklist = "hide" in self.request.POST
        seat.membership.save(update_fields=["hides_checklist"])
        return "overview:index"
