from random import Random

import pytest
import time_machine

from records.errors import Conflict, Forbidden, Invalid
from records.models import SpotCheck
from records.review import spot_checks
from records.review.error_rates import Rate
from records.review.plan import set_plan
from records.review.sampling import draw, draw_everywhere
from records.review.spot_checks import settle
from records.review.verdicts import rates_by
from records.writing.correct import Correction, correct
from retention.access.report import access_report_of
from retention.forget import forget
from tests.cast import days, fresh
from tests.dashboard.memories import asked_about, candidate, write_many
from tests.erasing import approve, run, uncompacted, verified  # noqa: F401

pytestmark = pytest.mark.each_database


def waiting(cast):
    return set(spot_checks.waiting(cast.workspace))


def figure(cast):
    return rates_by(cast.workspace)[()]["sample"]


def test_accepted_unverified_writes_are_drawn_once_and_stay_in_use(cast):
    set_plan(sample_percent=100, actor=cast.operator)
    plain = cast.write()
    corrected = correct(cast.write().id, Correction(text="Read by a person"), actor=cast.reviewer).record
    candidate(cast)
    draw_everywhere()
    assert waiting(cast) == {plain}
    assert cast.recallable() == {plain, corrected}
    settle(plain.id, "wrong", actor=cast.reviewer)
    draw_everywhere()
    assert SpotCheck.objects.count() == 1


def test_the_share_and_the_days_limit_hold(cast):
    write_many(cast, 300)
    draw(cast.workspace, Random(0))
    assert 1 <= len(waiting(cast)) <= 8
    set_plan(sample_percent=100, actor=cast.operator)
    for written in waiting(cast):  # deleting them makes no room
        forget(written.id, actor=cast.operator)
    write_many(cast, 25)
    draw_everywhere()
    today = len(waiting(cast))
    assert 12 <= today < 20
    with time_machine.travel(days(1)):
        write_many(cast, 25)
        draw_everywhere()
        assert len(waiting(cast)) == today + 20


def test_a_busy_workspace_spreads_its_checks_over_the_day(cast):
    set_plan(sample_percent=100, samples_a_day=10, actor=cast.operator)
    for back in range(1, 8):
        day = days(-back).date()
        cast.workspace.write_tallies.create(day=day, category="fact", authority="tool", outcome="accepted", count=200)
    write_many(cast, 40)
    draw(cast.workspace, Random(1))
    assert 1 <= len(waiting(cast)) <= 6


@pytest.mark.parametrize("given", [{"sample_percent": 101}, {"sample_percent": float("nan")}, {"remind_after_days": 0}])
def test_a_setting_out_of_range_is_refused(cast, given):
    with pytest.raises(Invalid):
        set_plan(actor=cast.operator, **given)


def test_each_verdict_counts_once(cast):
    right, wrong, mended = asked_about(cast, *write_many(cast, 3))
    with pytest.raises(Forbidden):
        settle(right.id, "right", actor=cast.agent)
    settle(right.id, "right", actor=cast.reviewer)
    settle(wrong.id, "wrong", actor=cast.reviewer)
    settle(mended.id, "wrong", correction=Correction(text="As it was said"), actor=cast.reviewer)
    with pytest.raises(Conflict):
        settle(right.id, "wrong", actor=cast.operator)
    assert (fresh(right).verified, fresh(wrong).verified) == (True, False)
    assert {each.text for each in cast.recallable()} == {right.text, wrong.text, "As it was said"}
    assert list(spot_checks.wrong_and_in_use(cast.workspace)) == [wrong]
    assert figure(cast) == Rate(3, 2)


def test_nobody_vouches_for_their_own_write(cast):
    (own,) = asked_about(cast, cast.write(authority="staff", actor=cast.reviewer))
    with pytest.raises(Forbidden):
        settle(own.id, "right", actor=cast.reviewer)


@pytest.mark.usefixtures("uncompacted")
def test_a_check_is_in_the_customers_report_and_is_erased_with_them(cast):
    theirs, _, other = asked_about(cast, cast.write(), cast.write(), cast.write("C-2"))
    settle(theirs.id, "wrong", actor=cast.reviewer)
    reported = [check for each in access_report_of(cast.customer())["records"] for check in each["spot_checks"]]
    assert [(each["occasion"], each["verdict"]) for each in reported] == [("sample", ""), ("sample", "wrong")]
    request = verified(cast, "C-1")
    assert waiting(cast) == {other}
    run(approve(cast, request))
    assert [each.record_id for each in SpotCheck.objects.all()] == [other.id]
    assert figure(cast) == Rate(1, 1)
