"""A workspace's sweep schedule, and the periodic task through which beat follows it."""

import json
from datetime import time

from django_celery_beat.models import CrontabSchedule, IntervalSchedule, PeriodicTask

from records.actor import Actor
from records.change import change
from records.errors import Invalid
from records.models import Workspace
from records.permissions import Permission
from records.validation import check_choice
from retention.models.sweep import SweepSchedule

SWEEP_TASK = "retention.sweep"
MAX_INTERVAL_MINUTES = 7 * 24 * 60

Frequency = SweepSchedule.Frequency


def ensure_schedule(workspace: Workspace) -> SweepSchedule:
    """Gives a workspace the hourly schedule unless it has one, and keeps beat's task in the workspace's zone."""
    with change(Actor.system(workspace)) as tx:
        schedule, _ = SweepSchedule.objects.get_or_create(workspace=tx.workspace)
        _write_periodic_task(schedule)
    return schedule


def ensure_schedules() -> None:
    """Catches up with workspaces that are new, or have moved to another time zone."""
    zones = dict(PeriodicTask.objects.filter(task=SWEEP_TASK).values_list("name", "crontab__timezone"))
    for workspace in Workspace.objects.all():
        if zones.get(_task_name(workspace), "missing") not in (None, workspace.zone):
            ensure_schedule(workspace)


def set_schedule(
    frequency: str,
    *,
    every_minutes: int | None = None,
    at: time | None = None,
    weekday: int | None = None,
    actor: Actor,
) -> SweepSchedule:
    """What is left out stays as it was."""
    actor.require(Permission.MANAGE_POLICIES)
    check_choice("frequency", frequency, Frequency.values)
    if every_minutes is not None and not 1 <= every_minutes <= MAX_INTERVAL_MINUTES:
        raise Invalid.at("every_minutes", f"must be from 1 to {MAX_INTERVAL_MINUTES:,} (a week).")
    if weekday not in (None, *range(7)):
        raise Invalid.at("weekday", "must be from 0 (Monday) to 6 (Sunday).")
    given = {"every_minutes": every_minutes, "at": at and time(at.hour, at.minute), "weekday": weekday}
    with change(actor) as tx:
        schedule, _ = SweepSchedule.objects.update_or_create(
            workspace=tx.workspace,
            defaults={"frequency": frequency, "changed_at": tx.now}
            | {name: value for name, value in given.items() if value is not None},
        )
        _write_periodic_task(schedule)
        tx.audit(
            "sweep.rescheduled",
            frequency=frequency,
            every_minutes=schedule.every_minutes,
            at=f"{schedule.at:%H:%M}",
            weekday=schedule.weekday,
        )
    return schedule


def _write_periodic_task(schedule: SweepSchedule) -> None:
    interval = crontab = None
    if schedule.frequency in (Frequency.DAILY, Frequency.WEEKLY):
        cron = {
            "minute": str(schedule.at.minute),
            "hour": str(schedule.at.hour),
            "day_of_week": str((schedule.weekday + 1) % 7) if schedule.frequency == Frequency.WEEKLY else "*",
            "timezone": schedule.workspace.time_zone,
        }
        crontab = CrontabSchedule.objects.filter(**cron).first() or CrontabSchedule.objects.create(**cron)
    else:
        every = {"every": schedule.every_minutes, "period": IntervalSchedule.MINUTES}
        interval = IntervalSchedule.objects.filter(**every).first() or IntervalSchedule.objects.create(**every)
    wanted = {
        "task": SWEEP_TASK,
        "args": json.dumps([str(schedule.workspace_id)]),
        "interval": interval,
        "crontab": crontab,
        "enabled": schedule.frequency != Frequency.OFF,
    }
    name = _task_name(schedule.workspace)
    # Each save makes beat reload, and restarts the interval of a task that has not run yet.
    if not PeriodicTask.objects.filter(name=name, **wanted).exists():
        PeriodicTask.objects.update_or_create(name=name, defaults=wanted)


def _task_name(workspace: Workspace) -> str:
    return f"sweep:{workspace.id}"
