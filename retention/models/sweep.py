import calendar
from datetime import UTC, datetime, time, timedelta

from django.db import models
from django.utils import timezone

from records.models import Workspace
from records.models.columns import Identified, JSONText


class SweepRun(Identified):
    """One sweep of one workspace. It holds counts and codes only."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        COMPLETED = "completed"
        FAILED = "failed"
        INTERRUPTED = "interrupted"
        PAUSED = "paused"

    class Trigger(models.TextChoices):
        SCHEDULE = "schedule", "Schedule"
        REQUEST = "request", "Run now"
        COMMAND = "command", "Command line"
        RESUME = "resume", "After an interruption"

    class Step(models.TextChoices):
        FORGOTTEN = "forgotten", "Ending grace periods"
        RECORDS = "records", "Deleting records"
        DISPOSITIONS = "dispositions", "Finding records that need a decision"
        HOUSEKEEPING = "housekeeping", "Clearing logs, tokens and files"

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="sweep_runs", db_index=False)
    status = models.CharField(max_length=12, choices=Status.choices, default=Status.QUEUED)
    trigger = models.CharField(max_length=10, choices=Trigger.choices)
    step = models.CharField(max_length=12, choices=Step.choices, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    progress_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    due = models.PositiveIntegerField(default=0)  # records found due; those derived from them come on top
    checked = models.PositiveIntegerField(default=0)  # how many of those it has dealt with
    deleted = models.PositiveIntegerField(default=0)
    held = models.PositiveIntegerField(default=0)
    referred = models.PositiveIntegerField(default=0)  # newly put before an operator
    cleared = JSONText(default=dict)  # {kind: rows or files}
    error = models.CharField(max_length=100, blank=True)  # the exception's class: its message may quote content
    forecast = JSONText(default=dict)  # {ISO date: records that go then}

    class Meta:
        indexes = [
            models.Index(fields=["workspace", "created_at"], name="sweep_newest"),
            models.Index(fields=["status", "workspace", "created_at"], name="sweep_by_status"),
        ]

    @property
    def is_open(self) -> bool:
        return self.status in (self.Status.QUEUED, self.Status.RUNNING)

    @property
    def seconds(self) -> float | None:
        return (self.finished_at - self.started_at).total_seconds() if self.started_at and self.finished_at else None


class SweepSchedule(models.Model):
    """When a workspace is swept. Saving it through the action writes the periodic task that beat reads."""

    class Frequency(models.TextChoices):
        INTERVAL = "interval", "At an interval"
        DAILY = "daily", "Every day"
        WEEKLY = "weekly", "Every week"
        OFF = "off", "Never"

    workspace = models.OneToOneField(Workspace, models.PROTECT, primary_key=True, related_name="+")
    frequency = models.CharField(max_length=10, choices=Frequency.choices, default=Frequency.INTERVAL)
    every_minutes = models.PositiveIntegerField(default=60)
    at = models.TimeField(default=time(3))  # in the workspace's zone
    weekday = models.PositiveSmallIntegerField(default=calendar.SUNDAY)  # Monday is 0
    changed_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        if self.frequency == self.Frequency.OFF:
            return "Never"
        if self.frequency == self.Frequency.INTERVAL:
            hours, minutes = divmod(self.every_minutes, 60)
            count, unit = (self.every_minutes, "minute") if minutes else (hours, "hour")
            return f"Every {unit}" if count == 1 else f"Every {count} {unit}s"
        day = "day" if self.frequency == self.Frequency.DAILY else calendar.day_name[self.weekday]
        return f"Every {day} at {self.at:%H:%M} ({self.workspace.time_zone})"

    def next_after(self, moment: datetime) -> datetime | None:
        if self.frequency == self.Frequency.OFF:
            return None
        if self.frequency == self.Frequency.INTERVAL:
            return moment.astimezone(UTC) + timedelta(minutes=self.every_minutes)
        zone = self.workspace.zone
        days = (moment.astimezone(zone).date() + timedelta(days=ahead) for ahead in range(8))
        times = (
            datetime.combine(day, self.at, zone).astimezone(UTC)
            for day in days
            if self.frequency == self.Frequency.DAILY or day.weekday() == self.weekday
        )
        return next(each for each in times if each > moment)
