"""Reading the audit feed, and checking its chain from the events alone."""

import hashlib
import json
from datetime import UTC

from memory_admin_client._errors import BrokenChain
from memory_admin_client._privacy_models import AuditEvent, AuditPlace
from memory_admin_client._steps import PAGE, Caller, Steps, request


def audit_feed(caller: Caller, place: AuditPlace | None = None, *, limit: int = PAGE) -> Steps[list[AuditEvent]]:
    """The events after `place`, oldest first. Keep the last one's `place` for the next call.

    Raises `BrokenChain` unless each follows from the one before, and `Conflict` with `resume` after a restore.
    """
    place = place or {"after": 0}
    page = yield from request(caller, "GET", "/audit", query={**place, "limit": limit})
    events = [AuditEvent(**each) for each in page["results"]]
    for event in events:
        if not _follows(event, place):
            raise BrokenChain(f"Event {event.sequence} does not follow from event {place['after']}.")
        place = event.place
    return events


def _follows(event: AuditEvent, place: AuditPlace) -> bool:
    if hashlib.sha256(event.link.encode()).hexdigest() != event.digest or event.sequence != place["after"] + 1:
        return False
    previous, *facts, ids, details = json.loads(event.link)
    at = event.at.astimezone(UTC).isoformat(timespec="microseconds")
    shown = [event.id, event.workspace_id, event.actor_id, event.record_id, event.customer_id]
    was_loaded = ids[1] != event.workspace_id  # from an export: it is shown with the ids that its rows have here
    return (
        previous == place.get("digest", previous if place["after"] else "")
        and facts == [event.sequence, at, event.action, event.actor_kind]
        and (was_loaded or (ids, details) == (shown, event.details))
    )
