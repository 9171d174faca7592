import pytest
from django.utils import timezone

from records.errors import Conflict
from records.review.quarantine import Criteria, open_quarantine
from records.review.queue import stale
from records.review.stale import confirm, correct_stale, let_go
from records.writing.correct import Correction, correct
from records.writing.fields import declare_field
from records.writing.sources import publish_source
from retention.expiry.deletion_date import deletion_date_of
from tests.cast import fresh
from tests.retention.expiry.shortcuts import DAY, SECOND, add_policy, summary_of, swept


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


@pytest.mark.parametrize("days", [180, None])
def test_mending_a_mistyped_period_brings_records_and_summaries_back(cast, clock, record, days):
    summary = summary_of(cast, record)
    digest = summary_of(cast, summary, record)
    clock.shift(100 * DAY)
    ask_again_after(18, cast)
    assert cast.recallable() == set()
    clock.shift(DAY)
    ask_again_after(days, cast)
    assert cast.recallable() == {record, summary, digest}
    if days:
        assert_goes_stale_in(79 * DAY, digest, cast, clock)


def test_a_period_that_is_still_too_short_brings_nothing_back(cast, clock, record):
    summary_of(cast, record)
    clock.shift(200 * DAY)
    ask_again_after(190, cast)
    assert (cast.recallable(), fresh(record).stale_at) == (set(), timezone.now() - 20 * DAY)


def test_a_shorter_period_leaves_the_whole_time_to_confirm(cast, clock, record):
    add_policy(cast, keep_after_end_days=30)
    clock.shift(170 * DAY)
    ask_again_after(18, cast)
    assert swept(cast).deleted == 0


@pytest.mark.parametrize("mishap", ["corrected", "quarantined", "outdated"])
def test_a_summary_with_another_reason_to_be_stale_stays_so(cast, clock, record, mishap):
    other = cast.write(source_system="wiki", source_ref="page", source_version="1")
    summary = summary_of(cast, record, other)
    clock.shift(100 * DAY)
    ask_again_after(18, cast)
    clock.shift(DAY)
    {
        "corrected": lambda: correct(other.id, Correction(text="Not so"), actor=cast.operator),
        "quarantined": lambda: open_quarantine(Criteria(source_system="wiki"), actor=cast.operator),
        "outdated": lambda: publish_source("wiki", "page", "2", actor=cast.operator),
    }[mishap]()
    ask_again_after(180, cast)
    assert (fresh(record).status, fresh(summary).status) == ("active", "stale")


def test_a_record_whose_source_moved_on_meanwhile_stays_stale(cast, clock):
    ask_again_after(18, cast)
    source = {"source_system": "crm", "source_ref": "card", "source_version": "1"}
    record = cast.write(category="preference", authority="customer", key="slot", value="morning", **source)
    clock.shift(100 * DAY)
    publish_source("crm", "card", "2", actor=cast.operator)
    ask_again_after(180, cast)
    assert fresh(record).status == "stale"
