"""What is known of the outside copies."""

import time
from dataclasses import dataclass
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import Count, QuerySet

from records.models import Workspace
from retention.connectors import Connector, ConnectorError, Subject, connectors_of
from retention.connectors.base import Call
from retention.connectors.config import Unreadable
from retention.models.connector import ConnectorHealth, CopyErasure, Fault

PREVIEW_SECONDS = 5  # a person is waiting


@dataclass(frozen=True)
class CopyCount:
    name: str
    kind: str
    label: str
    count: int | None
    error: str = ""


@dataclass(frozen=True)
class ConnectorStatus:
    connector: Connector
    health: ConnectorHealth | None  # None until it is first called

    @property
    def error_text(self) -> str:
        if isinstance(self.connector, Unreadable):
            return Fault.MISCONFIGURED.label
        return Fault(self.health.fault).label if self.health and self.health.fault else ""


def declared_copies(workspace: Workspace) -> list[Connector]:
    return [each for each in connectors_of(workspace) if each.erases]


def connector_statuses(workspace: Workspace) -> list[ConnectorStatus]:
    """As last seen: nothing is called."""
    health = {each.connector: each for each in ConnectorHealth.objects.filter(workspace=workspace)}
    return [ConnectorStatus(each, health.get(each.name)) for each in connectors_of(workspace)]


def failing_connectors(workspace: Workspace) -> list[ConnectorStatus]:
    return [each for each in connector_statuses(workspace) if each.error_text]


def waiting_requests(workspace: Workspace) -> dict[str, int]:
    """By connector, how many erasures have tried it and wait for it."""
    return dict(waiting_copies(workspace).values_list("connector").annotate(Count("id")))


def waiting_copies(workspace: Workspace) -> QuerySet[CopyErasure]:
    waiting = (CopyErasure.Status.FAILING, CopyErasure.Status.MANUAL)
    return CopyErasure.objects.filter(workspace=workspace, status__in=waiting)


def count_copies(workspace: Workspace, subject: Subject) -> list[CopyCount]:
    """Asks every store at once. Never call it under the workspace's lock."""
    calls = [(each, Call(each, partial(each.count, subject))) for each in declared_copies(workspace)]
    deadline = time.monotonic() + PREVIEW_SECONDS
    counts = []
    for connector, call in calls:
        try:
            count, error = call.result(min(connector.timeout, max(0, deadline - time.monotonic()))), ""
        except ConnectorError as failure:
            count, error = None, failure.fault.label
        counts.append(CopyCount(connector.name, connector.kind, connector.label, count, error))
    return counts


def copies_of(request_id: UUID) -> list[CopyErasure]:
    return list(CopyErasure.objects.filter(request_id=request_id).order_by("id"))


def receipt_lines(request_id: UUID) -> list[dict[str, Any]]:
    return [
        {
            "name": copy.connector,
            "kind": copy.kind,
            "label": copy.label,
            "found": copy.found,
            "remaining": copy.remaining,
            "verified_by": copy.verified_by,
            "finished_at": copy.finished_at and copy.finished_at.isoformat(timespec="seconds"),
            "detail": f"{copy.summary} {copy.caveat}".strip(),
        }
        for copy in copies_of(request_id)
    ]
