from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.utils import timezone

from records.customers.cases import close_case
from records.review.decisions import reject
from records.writing.correct import Correction, correct
from retention.expiry.deletion_date import deletion_date_of
from retention.expiry.policies import PolicyDraft, preview_policy
from tests.cast import exists, fresh
from tests.retention.expiry.shortcuts import DAY, SECOND, add_policy, recalled, swept

BERLIN = ZoneInfo("Europe/Berlin")


def assert_goes_at(moment, record, cast, clock):
    """Its page names that moment; a sweep a second earlier keeps it, and one at that moment deletes it."""
    moment = moment.astimezone(UTC)
    assert deletion_date_of(fresh(record)).goes_at == moment
    clock.move_to(moment - SECOND)
    swept(cast)
    assert exists(record)
    clock.move_to(moment)
    swept(cast)
    assert not exists(record)


@pytest.mark.parametrize(
    ("stored", "days", "goes"),
    [
        ("2031-01-31T23:59:59Z", 30, "2031-03-02T23:59:59Z"),
        ("2032-01-31T00:00:00Z", 29, "2032-02-29T00:00:00Z"),
        ("2032-02-29T08:00:00Z", 365, "2033-02-28T08:00:00Z"),
        ("2031-12-31T23:30:00Z", 1, "2032-01-01T23:30:00Z"),
    ],
)
def test_days_run_over_the_ends_of_months(cast, clock, stored, days, goes):
    add_policy(cast, max_age_days=days)
    clock.move_to(datetime.fromisoformat(stored))
    assert_goes_at(datetime.fromisoformat(goes), cast.write(), cast, clock)


@pytest.mark.parametrize(
    ("stored", "goes"),
    [
        ("2031-03-28T23:30+01:00", "2031-03-31T00:30+02:00"),  # the clocks go forward, into the next day
        ("2031-10-25T00:30+02:00", "2031-10-26T23:30+01:00"),  # they go back, into the day before
    ],
)
def test_a_day_is_24_hours_when_the_clocks_change_and_the_chart_uses_the_local_date(cast, clock, stored, goes):
    cast.workspace.time_zone = "Europe/Berlin"
    cast.workspace.save()
    goes = datetime.fromisoformat(goes)
    clock.move_to(datetime.fromisoformat(stored).astimezone(UTC))
    record = cast.write()

    chart = preview_policy(PolicyDraft(max_age_days=2), actor=cast.operator).days
    assert {day.day: day.count for day in chart if day.count} == {goes.date(): 1}
    add_policy(cast, max_age_days=2)
    with timezone.override(BERLIN):
        assert_goes_at(goes, record, cast, clock)


def test_a_recall_keeps_an_idle_record_alive_but_never_past_its_maximum_age(cast, clock):
    add_policy(cast, idle_days=30, max_age_days=100)
    stored = timezone.now()
    used, unused = cast.write("C-1"), cast.write("C-2")

    for _ in range(4):
        clock.shift(24 * DAY)
        assert recalled(cast.agent) == [used]
        swept(cast)

    assert not exists(unused)
    assert deletion_date_of(fresh(used)).reason == "A policy: 100 days after it was first stored"
    assert_goes_at(stored + 100 * DAY, used, cast, clock)


def test_a_second_recall_on_one_day_is_not_noted_and_still_counts(cast, clock):
    add_policy(cast, idle_days=30)
    record, first = cast.write(), timezone.now()
    recalled(cast.agent)
    clock.shift(DAY - SECOND)
    recalled(cast.agent)

    assert fresh(record).last_recalled_at == first
    assert_goes_at(first + 31 * DAY, record, cast, clock)


def test_an_operators_look_does_not_keep_a_record(cast, clock):
    add_policy(cast, idle_days=30)
    record, stored = cast.write(), timezone.now()
    clock.shift(29 * DAY)
    assert recalled(cast.operator) == [record]
    assert_goes_at(stored + 30 * DAY, record, cast, clock)


def test_a_record_that_is_dated_ahead_is_not_idle_until_it_is_valid(cast, clock):
    add_policy(cast, idle_days=30)
    starts = timezone.now() + 60 * DAY
    assert_goes_at(starts + 30 * DAY, cast.write(valid_from=starts), cast, clock)


def test_a_correction_does_not_restart_the_age(cast, clock):
    add_policy(cast, max_age_days=30)
    stored, old = timezone.now(), cast.write()
    clock.shift(20 * DAY)
    new = correct(old.id, Correction(text="Put right"), actor=cast.operator).record
    assert_goes_at(stored + 30 * DAY, new, cast, clock)


def test_closing_a_case_starts_the_time_after_ending(cast, clock):
    add_policy(cast, keep_after_end_days=7)
    record = cast.write(case="T-1")
    clock.shift(50 * DAY)
    assert deletion_date_of(record).goes_at is None
    close_case("C-1", "T-1", actor=cast.agent)
    assert_goes_at(timezone.now() + 7 * DAY, record, cast, clock)


def test_out_of_the_box_nothing_active_goes_and_the_rest_follows_the_defaults(cast, clock):
    start = timezone.now()
    active, ended = cast.write(), cast.write(valid_until=start + DAY)
    rejected, unreviewed = cast.write(category="fact"), cast.write(category="fact")
    clock.shift(2 * DAY)
    reject(rejected.id, actor=cast.reviewer)

    assert_goes_at(start + 32 * DAY, rejected, cast, clock)
    assert_goes_at(start + 90 * DAY, unreviewed, cast, clock)
    assert_goes_at(start + 366 * DAY, ended, cast, clock)
    clock.shift(timedelta(days=36_500))
    swept(cast)
    assert exists(active)


def test_the_chart_runs_from_today_for_90_days(cast, clock):
    days = preview_policy(PolicyDraft(max_age_days=1), actor=cast.operator).days
    assert (days[0].day, days[-1].day, len(days)) == (date(2031, 1, 15), date(2031, 4, 15), 91)
