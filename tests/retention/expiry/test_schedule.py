from datetime import UTC, datetime, time, timedelta

import pytest
from django.utils import timezone
from django_celery_beat.models import PeriodicTask
from django_celery_beat.schedulers import ModelEntry

from memory_admin.celery import app
from records.errors import Forbidden, Invalid
from retention.expiry.schedule import ensure_schedules, set_schedule
from retention.expiry.sweep import request_sweep, resume_sweeps, sweep_on_schedule
from retention.expiry.sweep_health import sweep_health

MINUTE = timedelta(minutes=1)


def move_to_zone(name, cast):
    cast.workspace.time_zone = name
    cast.workspace.save()


def times_that_beat_fires(clock, hours):
    entry, fired = ModelEntry(PeriodicTask.objects.get(), app=app), []
    for _ in range(hours * 2):
        clock.shift(30 * MINUTE)
        if entry.is_due().is_due:
            fired.append(timezone.now())
            entry = next(entry)
    return fired


@pytest.mark.parametrize(
    ("start", "terms", "expected"),
    [
        ("01-15T12:00", {"frequency": "interval", "every_minutes": 1200}, ["01-16T08:00", "01-17T04:00"]),
        ("01-31T12:00", {"frequency": "daily", "at": time(0, 30)}, ["01-31T23:30", "02-01T23:30"]),
        ("03-28T12:00", {"frequency": "daily", "at": time(4)}, ["03-29T03:00", "03-30T02:00"]),
        ("10-24T12:00", {"frequency": "daily", "at": time(4)}, ["10-25T02:00", "10-26T03:00"]),
        # 02:30 does not exist on the first of these days, and comes twice on the second.
        ("03-29T12:00", {"frequency": "daily", "at": time(2, 30)}, ["03-30T01:30", "03-31T00:30"]),
        ("10-25T12:00", {"frequency": "daily", "at": time(2, 30)}, ["10-26T00:30", "10-27T01:30"]),
        ("01-18T12:00", {"frequency": "weekly", "weekday": 6, "at": time(3)}, ["01-19T02:00"]),
        ("01-15T12:00", {"frequency": "off"}, []),
    ],
)
def test_beat_fires_when_the_page_says_also_when_the_clocks_change(cast, clock, start, terms, expected):
    start, *expected = (datetime.fromisoformat(f"2031-{each}").replace(tzinfo=UTC) for each in (start, *expected))
    move_to_zone("Europe/Berlin", cast)
    clock.move_to(start)
    schedule = set_schedule(**terms, actor=cast.operator)

    assert times_that_beat_fires(clock, hours=48) == expected
    assert [schedule.next_after(each) for each in [start, *expected][:-1]] == expected


def test_a_new_workspace_is_swept_hourly_and_a_daily_sweep_follows_its_zone(cast):
    ensure_schedules()
    assert PeriodicTask.objects.get().interval.schedule.run_every == 60 * MINUTE
    set_schedule("daily", at=time(3), actor=cast.operator)
    move_to_zone("Asia/Dushanbe", cast)
    ensure_schedules()
    assert str(PeriodicTask.objects.get().crontab.timezone) == "Asia/Dushanbe"


def test_a_sweep_that_beat_missed_is_made_up_once(cast, clock):
    set_schedule("daily", at=time(13), actor=cast.operator)
    for minutes, sweeps in ((64, 0), (2, 1), (600, 1)):
        clock.shift(minutes * MINUTE)
        resume_sweeps()
        assert cast.workspace.sweep_runs.count() == sweeps


def test_a_bad_schedule_is_refused(cast):
    for terms in ({"frequency": "hourly"}, {"frequency": "interval", "every_minutes": 0}):
        with pytest.raises(Invalid):
            set_schedule(**terms, actor=cast.operator)
    with pytest.raises(Forbidden):
        set_schedule("off", actor=cast.agent)
    assert not PeriodicTask.objects.exists()


def test_a_sweep_is_late_a_quarter_of_an_hour_after_its_time(cast, clock):
    set_schedule("interval", every_minutes=60, actor=cast.operator)
    for _ in range(2):
        clock.shift(75 * MINUTE)
        assert sweep_health(cast.workspace).warning == ""
        clock.shift(MINUTE)
        assert "late" in sweep_health(cast.workspace).warning
        sweep_on_schedule(cast.workspace)


def test_a_sweep_that_no_worker_takes_is_late_and_a_schedule_that_is_off_is_not(cast, clock):
    set_schedule("off", actor=cast.operator)
    clock.shift(9000 * MINUTE)
    assert not sweep_health(cast.workspace).late
    assert "switched off" in sweep_health(cast.workspace).warning
    request_sweep(actor=cast.operator)
    clock.shift(16 * MINUTE)
    assert sweep_health(cast.workspace).late
