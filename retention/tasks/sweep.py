from celery import shared_task

from records.jobs import RESUMERS
from records.models import Workspace
from retention.actions.schedule import SWEEP_TASK, ensure_schedules
from retention.actions.sweep import RESUME_TASK, make_up_for_missed, resume, sweep_on_schedule
from retention.models.sweep import SweepRun


@shared_task(name=SWEEP_TASK)
def scheduled_sweep(workspace_id: str) -> None:
    for workspace in Workspace.objects.filter(pk=workspace_id):
        sweep_on_schedule(workspace)


@shared_task(name=RESUME_TASK)
def resume_sweeps() -> None:
    unfinished = SweepRun.objects.filter(status__in=(SweepRun.Status.QUEUED, SweepRun.Status.RUNNING))
    for workspace in Workspace.objects.filter(pk__in=unfinished.values("workspace")):
        resume(workspace)
    ensure_schedules()
    for workspace in Workspace.objects.all():
        make_up_for_missed(workspace)


RESUMERS.append(RESUME_TASK)
