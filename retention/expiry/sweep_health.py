"""How a workspace's sweeps are doing: for the overview, the metrics and the retention pages."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.utils import timezone

from records.actor import Actor
from records.errors import NotFound
from records.models import Workspace
from records.permissions import Permission
from retention.backups import sweeps_are_paused
from retention.models.sweep import SweepRun, SweepSchedule

MISSED_AFTER = timedelta(minutes=5)
LATE_AFTER = timedelta(minutes=15)

Status = SweepRun.Status


@dataclass(frozen=True)
class SweepHealth:
    schedule: SweepSchedule
    current: SweepRun | None  # queued or running
    last: SweepRun | None  # the latest that is over
    last_completed: SweepRun | None
    next_at: datetime | None  # in the past when a sweep is overdue
    paused: bool
    late: bool

    @property
    def failed(self) -> bool:
        return self.last is not None and self.last.status in (Status.FAILED, Status.INTERRUPTED)

    @property
    def missed(self) -> bool:
        return self.current is None and self.next_at is not None and timezone.now() > self.next_at + MISSED_AFTER

    @property
    def off(self) -> bool:
        return self.schedule.frequency == SweepSchedule.Frequency.OFF

    @property
    def warning(self) -> str:
        """A sentence for a person; empty when all is well."""
        if self.paused:
            return "Sweeps are paused since a backup was restored. An administrator has to confirm them."
        if self.failed:
            return "The last sweep did not finish. Nothing is lost: the next one takes up the rest."
        if self.late:
            return "A sweep is late. Check that beat and a worker are running."
        return "Sweeps are switched off, so nothing is deleted unless someone runs one." if self.off else ""


def get_run(actor: Actor, run_id: UUID) -> SweepRun:
    actor.require(Permission.INSPECT)
    run = SweepRun.objects.filter(workspace=actor.workspace, pk=run_id).first()
    if run is None:
        raise NotFound("There is no such sweep.")
    return run


def schedule_of(workspace: Workspace) -> SweepSchedule:
    schedule = SweepSchedule.objects.filter(workspace=workspace).first()
    schedule = schedule or SweepSchedule(changed_at=workspace.created_at)
    schedule.workspace = workspace
    return schedule


def next_sweep_at(workspace: Workspace) -> datetime | None:
    """Now, if it is overdue. None if sweeps are off or paused."""
    health = sweep_health(workspace)
    return None if health.paused or not health.next_at else max(health.next_at, timezone.now())


def sweep_health(workspace: Workspace) -> SweepHealth:
    now = timezone.now()
    schedule = schedule_of(workspace)
    runs = SweepRun.objects.filter(workspace=workspace).order_by("-created_at", "-id")
    still_open = (Status.RUNNING, Status.QUEUED)
    current = runs.filter(status__in=still_open).last()
    last = runs.exclude(status__in=still_open).first()
    last_completed = runs.filter(status=Status.COMPLETED).first()

    # A run by hand does not move beat's interval, so the next one is counted from the last that beat sent.
    last_sent = runs.filter(trigger=SweepRun.Trigger.SCHEDULE).first()
    next_at = schedule.next_after(max(schedule.changed_at, last_sent.created_at) if last_sent else schedule.changed_at)
    if next_at and last_completed and last_completed.finished_at and last_completed.finished_at > next_at:
        next_at = schedule.next_after(last_completed.finished_at)

    expected = (current.progress_at or current.created_at) if current else next_at
    late = expected is not None and now > expected + LATE_AFTER
    return SweepHealth(schedule, current, last, last_completed, next_at, sweeps_are_paused(workspace), late)
