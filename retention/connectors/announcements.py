"""Delivering the outbox to the webhooks that subscribe to it: at least once, and oldest first while all goes well."""

import logging
import time
from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.utils import timezone

from records.change import Change
from records.db.batches import chunks
from records.db.dialect import id_list
from records.jobs import enqueue, resuming_task
from records.models import Announcement, Consent, Customer, Record, Restriction, Workspace
from records.outbox import announce, announce_one
from retention.connectors import ConnectorError, connectors_of
from retention.connectors.calls import back_off, call, is_gone
from retention.connectors.config import Unreadable
from retention.connectors.webhook import Webhook
from retention.models.erasure import AccessRequest, ErasureRequest
from retention.reach import reach_of

logger = logging.getLogger(__name__)

GIVE_UP_AFTER = timedelta(days=3)
TURN_SECONDS = 10  # for one workspace, before other work gets the worker
BATCH = 200

TASK = "retention.deliver_announcements"


def announce_expiry(tx: Change, ids: Sequence[UUID]) -> None:
    """Call it just before retention deletes these records. Where nobody subscribes, it asks the database nothing."""
    if expiry_is_announced(tx.workspace):
        reached = chunks(reach_of(tx.workspace, ids, by_policy=True).everything)
        owners = Record.objects.order_by("id").values_list("id", "customer")
        pairs = [pair for chunk in reached for pair in owners.filter(id__in=id_list(chunk))]
        announce(tx, Announcement.Kind.FORGOTTEN, pairs)


def announce_outcome(tx: Change, request: ErasureRequest | AccessRequest) -> None:
    """That the request is completed, held or rejected, and with it those that it answers."""
    if has_subscriber(tx.workspace, event := f"request.{request.status}"):
        answered = ErasureRequest.objects.filter(answered_by=request.id).values_list("id", flat=True)
        for each in (request.id, *answered):
            announce_one(tx, event, request=str(each), kind=request.KIND)


def expiry_is_announced(workspace: Workspace) -> bool:
    return has_subscriber(workspace, Announcement.Kind.FORGOTTEN)


def has_subscriber(workspace: Workspace, kind: str) -> bool:
    """An entry that cannot be read may be one."""
    return any(
        isinstance(each, Unreadable) or (isinstance(each, Webhook) and kind in each.events)
        for each in connectors_of(workspace)
    )


@resuming_task(TASK)
def deliver_announcements() -> None:
    if deliver_due():
        enqueue(TASK)


def deliver_due() -> bool:
    """Returns whether more is due."""
    due = Announcement.objects.filter(due_at__lte=timezone.now())
    more_is_due = [_deliver_for(each) for each in Workspace.objects.filter(id__in=due.values("workspace"))]
    return any(more_is_due)


def _deliver_for(workspace: Workspace) -> bool:
    connectors = connectors_of(workspace)
    if any(isinstance(each, Unreadable) for each in connectors):
        return False  # it may be a subscriber
    webhooks = [each for each in connectors if isinstance(each, Webhook) and not is_gone(workspace, each)]
    outbox = Announcement.objects.filter(workspace=workspace)
    outbox.exclude(kind__in={event for each in webhooks for event in each.events}).delete()
    down: set[str] = set()
    deadline = time.monotonic() + TURN_SECONDS
    batch = list(outbox.filter(due_at__lte=timezone.now()).order_by("id")[:BATCH])
    for announcement in batch:
        if time.monotonic() > deadline and len(down) < len(webhooks):
            return True
        owed = [w for w in webhooks if announcement.kind in w.events and w.name not in announcement.delivered_to]
        _deliver(workspace, announcement, owed, down)
    return len(batch) == BATCH


def _deliver(workspace: Workspace, announcement: Announcement, owed: list[Webhook], down: set[str]) -> None:
    row = Announcement.objects.filter(pk=announcement.pk)
    # Moving the date claims the row from other workers, and gives it back by itself if this one dies.
    lease = timezone.now() + timedelta(seconds=sum(each.timeout for each in owed) + 5)
    if not row.filter(due_at=announcement.due_at).update(due_at=lease):
        return
    data = _data_of(announcement)
    if not data:
        row.delete()
        return
    for webhook in owed:
        if webhook.name not in down:
            try:
                send = partial(webhook.send, str(announcement.id), announcement.kind, data, announcement.created_at)
                call(workspace, webhook, send)
                announcement.delivered_to.append(webhook.name)
            except ConnectorError:
                down.add(webhook.name)
    now, attempts = timezone.now(), announcement.attempts + 1
    if not down.intersection(each.name for each in owed):
        row.delete()
    elif attempts > 10 and now > announcement.created_at + GIVE_UP_AFTER:
        logger.warning("Announcement %s was given up after %d attempts.", announcement.id, attempts)
        row.delete()
    else:
        row.update(attempts=attempts, due_at=now + back_off(attempts), delivered_to=announcement.delivered_to)


def _data_of(announcement: Announcement) -> dict[str, Any]:
    """Empty if there is nothing left to say."""
    if "consent" in announcement.details:
        return _about_consent(announcement.details["consent"])
    if "restriction" in announcement.details:
        return _about_restriction(announcement.details["restriction"])
    if "request" in announcement.details:
        return _about_request(**announcement.details)
    if "record_ids" not in announcement.details:
        return announcement.details
    if not (record_ids := _still_true_of(announcement)):
        return {}
    ids = Customer.objects.values_list("external_id", flat=True)
    customer = ids.filter(pk=announcement.customer_id).first() if announcement.customer_id else None
    return {"customer": customer, **announcement.details, "record_ids": record_ids}


def _about_consent(consent_id: str) -> dict[str, Any]:
    """A retry may come after a later message. So a yes that no longer stands is not sent, and each has its date."""
    consent = Consent.objects.filter(id=consent_id).select_related("customer", "purpose").first()
    if consent is None or (consent.given and not consent.stands):
        return {}
    when = consent.answered_at.isoformat()
    return {"customer": consent.customer.external_id, "purpose": consent.purpose.name, "answered_at": when}


def _about_restriction(restriction_id: str) -> dict[str, Any]:
    found = Restriction.objects.filter(id=restriction_id).select_related("customer").first()
    if found is None:
        return {}
    customer = found.customer
    return {"customer": customer.external_id, "restriction": restriction_id, "restricted": customer.is_restricted}


def _about_request(request: str, kind: str) -> dict[str, Any]:
    """The reference is read only now, so that the outbox holds no word of a caller's."""
    model = AccessRequest if kind == AccessRequest.KIND else ErasureRequest
    reference = model.objects.filter(id=request).values_list("external_reference", flat=True).first()
    return {"request": request, "kind": kind, "reference": reference or None}


def _still_true_of(announcement: Announcement) -> list[str]:
    """While a message about stale records waits, one of them may be confirmed or given longer."""
    named = announcement.details["record_ids"]
    if announcement.kind != Announcement.Kind.STALE:
        return named
    stale = Record.objects.filter(id__in=id_list([UUID(each) for each in named]), stale_at__lte=timezone.now())
    return [str(each) for each in stale.order_by("id").values_list("id", flat=True)]
