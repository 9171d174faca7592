"""What waits for a decision: a correction outlasts what it contests, and a stale record does not wait for ever."""

from datetime import timedelta

import pytest
import time_machine

from records.models import Record, Workspace
from records.review.stale import let_go
from records.writing.correct import Correction, correct
from records.writing.sources import publish_source
from retention.expiry.deletion_date import deletion_date_of
from tests.cast import days, exists, fresh
from tests.retention.expiry.shortcuts import add_policy, swept


def is_there_after_a_sweep_at(moment, cast, record):
    with time_machine.travel(moment):
        swept(cast)
    return exists(record)


def assert_goes_when_its_page_says(cast, record, *, in_days):
    goes_at = deletion_date_of(fresh(record)).goes_at
    assert goes_at is not None
    assert abs(goes_at - days(in_days)) < timedelta(minutes=1)
    assert is_there_after_a_sweep_at(goes_at - timedelta(minutes=1), cast, record)
    assert not is_there_after_a_sweep_at(goes_at + timedelta(minutes=1), cast, record)


def contest(cast, **parts):
    owed = cast.write(authority="staff", text="Owes 500", **parts)
    return correct(owed.id, Correction(text="Owes nothing", authority="customer"), actor=cast.agent).record


@pytest.mark.parametrize("has_policy", [False, True])
def test_a_correction_waits_while_what_it_contests_is_in_use(cast, has_policy):
    correction = contest(cast)
    if has_policy:
        add_policy(cast, authority="customer", idle_days=10)
    assert is_there_after_a_sweep_at(days(2000), cast, correction)
    assert deletion_date_of(fresh(correction)).goes_at is None


def test_a_correction_goes_once_what_it_contests_has_ended(cast):
    assert_goes_when_its_page_says(cast, contest(cast, valid_until=days(200)), in_days=200)


@pytest.fixture(params=[None, 3000], ids=["no end", "a far-off end"])
def stale(cast, request):
    end = request.param and days(request.param)
    record = cast.write(authority="system", source_system="crm", source_ref="1", source_version="1", valid_until=end)
    publish_source("crm", "1", "2", actor=cast.system)
    return record


def test_a_stale_record_goes_as_an_ended_one_would(cast, stale):
    assert_goes_when_its_page_says(cast, stale, in_days=365)


def test_letting_it_go_starts_the_period_anew(cast, stale):
    with time_machine.travel(days(100)):
        let_go(stale.id, actor=cast.operator)
    assert_goes_when_its_page_says(cast, stale, in_days=465)


def test_a_short_policy_leaves_reviewers_their_time(cast, stale):
    add_policy(cast, keep_after_end_days=0)
    assert_goes_when_its_page_says(cast, stale, in_days=90)


def test_what_was_stale_long_before_the_upgrade_gets_its_whole_period(cast, stale):
    Record.objects.update(stale_at=days(-900), created_at=days(-901))
    Workspace.objects.update(created_at=days(-1000))
    assert_goes_when_its_page_says(cast, stale, in_days=365)
