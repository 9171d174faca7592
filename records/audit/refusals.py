"""Failed sign-ins and refused keys. They are counted by the minute, so that a flood of them makes few events."""

from dataclasses import replace
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import F, Q
from django.utils import timezone

from records.actor import Actor
from records.change import change
from records.db.noting import write_when_free
from records.jobs import enqueue, resuming_task
from records.models import ActorKind, RefusalTally, Workspace

TASK = "records.report_refusals"
SIGN_IN_FAILED, KEY_REFUSED = "member.sign_in_failed", "key.refused"
MINUTE = timedelta(minutes=1)


def count_refusal(workspace_id: UUID, actor_kind: str, actor_id: UUID, code: str) -> None:
    """The actor is the member or key that was tried. It does not wait for the workspace's lock."""
    minute = timezone.now().replace(second=0, microsecond=0)
    cell: dict[str, Any] = {
        "workspace_id": workspace_id,
        "minute": minute,
        "actor_kind": actor_kind,
        "actor_id": actor_id,
    }

    def count() -> None:
        while not RefusalTally.objects.filter(**cell, code=code).update(count=F("count") + 1):
            if RefusalTally.objects.get_or_create(**cell, code=code)[1]:
                enqueue(TASK)
                break

    write_when_free(count)


@resuming_task(TASK)
def report_refusals() -> None:
    """A minute's first refusals become an event at once, and its others one more when it is over."""
    over = timezone.now() - MINUTE
    due = RefusalTally.objects.filter(Q(reported=0) | Q(minute__lte=over))
    for workspace in Workspace.objects.filter(id__in=due.values("workspace")):
        with change(Actor.system(workspace)) as tx:
            for tally in due.filter(workspace=workspace).select_for_update().order_by("minute", "id"):
                if count := tally.count - tally.reported:
                    tried = Actor(
                        workspace=workspace, kind=tally.actor_kind, id=tally.actor_id, permissions=frozenset()
                    )
                    replace(tx, actor=tried).audit(
                        SIGN_IN_FAILED if tally.actor_kind == ActorKind.USER else KEY_REFUSED,
                        code=tally.code,
                        count=count,
                    )
                if tally.minute <= over:
                    tally.delete()
                else:
                    tally.reported = tally.count
                    tally.save(update_fields=["reported"])
