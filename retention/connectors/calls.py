"""Calling a connector, and remembering how it went."""

from collections.abc import Callable
from datetime import timedelta
from typing import TypeVar

from django.utils import timezone

from records.actor import Actor
from records.change import change
from records.errors import NotFound
from records.jobs import enqueue
from records.models import Workspace
from records.permissions import Permission
from retention.connectors import Connector, ConnectorError, connectors_of
from retention.connectors.base import Call
from retention.connectors.status import ConnectorStatus
from retention.models.connector import ConnectorHealth, CopyErasure, Fault

T = TypeVar("T")

FIRST_RETRY = timedelta(seconds=5)
LONGEST_RETRY = timedelta(hours=1)


def back_off(attempts: int) -> timedelta:
    return min(FIRST_RETRY * 2 ** min(attempts - 1, 20), LONGEST_RETRY)


def call(workspace: Workspace, connector: Connector, work: Callable[[], T], *, proves_health: bool = True) -> T:
    """Runs `work` within the connector's timeout. Never call it under the workspace's lock."""
    try:
        result = Call(connector, work).result()
    except ConnectorError as error:
        if error.fault != Fault.BAD_ID:  # which says nothing of the store's health
            note_health(workspace, connector, error.fault)
        raise
    if proves_health:  # not so for work that may never reach the store
        note_health(workspace, connector)
    return result


def note_health(workspace: Workspace, connector: Connector, fault: str = "") -> None:
    now = timezone.now()
    health, _ = ConnectorHealth.objects.get_or_create(
        workspace=workspace, connector=connector.name, defaults={"checked_at": now}
    )
    health.checked_at, health.fault = now, fault
    health.worked_at = health.worked_at if fault else now
    health.failing_since = (health.failing_since or now) if fault else None
    health.save()


def is_gone(workspace: Workspace, connector: Connector) -> bool:
    return ConnectorHealth.objects.filter(workspace=workspace, connector=connector.name, fault=Fault.GONE).exists()


def try_connector(name: str, *, actor: Actor) -> ConnectorStatus:
    """Tests a connector without changing its store. If it works, the erasures that wait for it are due at once."""
    actor.require(Permission.HANDLE_REQUESTS)
    workspace = actor.workspace
    connector = next((each for each in connectors_of(workspace) if each.name == name), None)
    if connector is None:
        raise NotFound("This workspace has no such connector.")
    try:
        call(workspace, connector, connector.probe)
    except ConnectorError:
        pass
    else:
        _retry_now(name, actor)
    return ConnectorStatus(connector, ConnectorHealth.objects.get(workspace=workspace, connector=name))


def _retry_now(name: str, actor: Actor) -> None:
    with change(actor) as tx:
        waiting = CopyErasure.objects.filter(workspace=tx.workspace, connector=name, status=CopyErasure.Status.FAILING)
        if count := waiting.update(retry_at=tx.now):
            tx.audit("copy.retried", connector=name, copies=count)
            enqueue("retention.resume_erasures")
