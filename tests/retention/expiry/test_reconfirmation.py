import pytest
from django.utils import timezone

from records.errors import Conflict
from records.review.queue import stale
from records.review.stale import confirm, correct_stale, let_go
from records.writing.correct import Correction
from records.writing.fields import declare_field
from retention.expiry.deletion_date import deletion_date_of
from tests.cast import fresh
from tests.retention.expiry.shortcuts import DAY, SECOND, summary_of


def ask_again_after(days, cast):
    schema = {"enum": ["morning", "evening"]}
    declare_field("slot", schema, "low", confirm_after_days=days, actor=cast.operator)


@pytest.fixture
def record(cast, clock):
    ask_again_after(180, cast)
    return cast.write(category="preference", authority="customer", key="slot", value="morning")


def assert_goes_stale_in(period, record, cast, clock):
    clock.shift(period - SECOND)
    assert record in cast.recallable()
    assert record not in stale(cast.workspace)
    clock.shift(SECOND)
    assert record not in cast.recallable()
    assert record in stale(cast.workspace)


def test_it_leaves_recall_for_review_with_no_sweep_and_confirming_starts_a_new_period(cast, clock, record):
    assert_goes_stale_in(180 * DAY, record, cast, clock)
    clock.shift(9 * DAY)
    confirm(record.id, actor=cast.operator)
    assert_goes_stale_in(180 * DAY, record, cast, clock)


def test_a_correction_starts_a_new_period(cast, clock, record):
    clock.shift(200 * DAY)
    corrected = correct_stale(record.id, Correction(value="evening"), actor=cast.operator)
    assert cast.recallable() == {corrected}
    assert_goes_stale_in(180 * DAY, corrected, cast, clock)


def test_letting_go_ends_it_and_leaves_the_rest_to_retention(cast, clock, record):
    clock.shift(200 * DAY)
    let_go(record.id, actor=cast.operator)
    assert (fresh(record).status, deletion_date_of(fresh(record)).goes_at) == ("expired", timezone.now() + 365 * DAY)
    with pytest.raises(Conflict):
        confirm(record.id, actor=cast.reviewer)


def test_the_customer_saying_it_again_brings_it_back(cast, clock, record):
    clock.shift(200 * DAY)
    again = cast.write(category="preference", authority="customer", key="slot", value="morning")
    assert (cast.recallable(), list(stale(cast.workspace))) == ({again}, [])


def test_a_shorter_period_reaches_existing_records_and_their_summaries(cast, clock, record):
    summary = summary_of(cast, record)
    ask_again_after(30, cast)
    assert_goes_stale_in(30 * DAY, record, cast, clock)
    assert fresh(summary).status == "stale"


@pytest.mark.parametrize("days", [None, 1000])
def test_a_longer_period_or_none_keeps_them_and_their_summaries_in_force(cast, clock, record, days):
    summary = summary_of(cast, record)
    digest = summary_of(cast, summary, record)
    ask_again_after(days, cast)
    clock.shift(999 * DAY)
    assert cast.recallable() == {record, summary, digest}


def test_a_summary_still_goes_stale_with_its_other_input(cast, clock, record):
    declare_field("door", {"enum": ["side"]}, "low", confirm_after_days=300, actor=cast.operator)
    summary = summary_of(
        cast, record, cast.write(category="preference", authority="customer", key="door", value="side")
    )
    ask_again_after(None, cast)
    assert_goes_stale_in(300 * DAY, summary, cast, clock)
