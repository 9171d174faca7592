from celery import shared_task
from django.utils import timezone

from records.jobs import RESUMERS
from records.models import Workspace
from retention.actions import forget
from retention.queries.ledger import sweeps_are_paused


@shared_task(name="retention.finish_forgetting")
def finish_forgetting() -> None:
    for workspace in Workspace.objects.all():
        if forget.has_forgetting_to_finish(workspace, timezone.now()) and not sweeps_are_paused(workspace):
            forget.finish_forgetting(workspace)


RESUMERS.append(finish_forgetting.name)
