import pytest
from django.utils import timezone

from records.errors import Forbidden, Invalid
from records.models import AuditEvent
from retention.expiry.decisions import Disposal, awaiting_decision, delete_awaiting, extend_awaiting
from retention.expiry.deletion_date import deletion_date_of
from retention.expiry.policies import remove_policy
from retention.holds import place_hold
from tests.cast import exists, fresh
from tests.retention.expiry.shortcuts import DAY, SECOND, add_policy, recalled, summary_of, swept


@pytest.fixture
def waiting(cast, clock):
    add_policy(cast, authority="tool", idle_days=30, action="review")
    record = cast.write()
    clock.shift(30 * DAY)
    assert swept(cast).referred == 1
    return record


def queue(cast):
    return list(awaiting_decision(cast.workspace))


def test_a_record_waits_in_use_for_as_long_as_nobody_decides(cast, clock, waiting):
    clock.shift(900 * DAY)
    assert (swept(cast).referred, queue(cast), cast.recallable()) == (0, [waiting], {waiting})


def test_deleting_takes_what_was_made_from_it_and_notes_the_reason(cast, waiting):
    summary = summary_of(cast, waiting)
    assert delete_awaiting([waiting.id], "out_of_date", actor=cast.operator) == Disposal(1, derived=1, skipped=0)
    assert (exists(waiting), exists(summary)) == (False, False)
    event = AuditEvent.objects.get(action="disposition.deleted")
    assert (event.record_id, event.actor_id, event.details["reason"]) == (waiting.id, cast.operator.id, "out_of_date")
    assert set(event.details["records"]) == {str(waiting.id), str(summary.id)}


def test_an_extension_comes_up_again_when_it_ends(cast, clock, waiting):
    extend_awaiting([waiting.id], 60, "open_matter", actor=cast.operator)
    assert deletion_date_of(fresh(waiting)).review.at == timezone.now() + 60 * DAY

    clock.shift(60 * DAY - SECOND)
    assert (swept(cast).referred, queue(cast)) == (0, [])
    clock.shift(SECOND)
    assert (swept(cast).referred, queue(cast)) == (1, [waiting])


@pytest.mark.parametrize("what", ["hold", "recall", "removal", "extension"])
def test_a_record_that_no_longer_waits_is_not_deleted(cast, waiting, what):
    {
        "hold": lambda: place_hold("A dispute", customer="C-1", actor=cast.operator),
        "recall": lambda: recalled(cast.agent),
        "removal": lambda: remove_policy(cast.workspace.policies.get().id, actor=cast.operator),
        "extension": lambda: extend_awaiting([waiting.id], 1, "being_checked", actor=cast.reviewer),
    }[what]()
    assert queue(cast) == []
    assert delete_awaiting([waiting.id], "out_of_date", actor=cast.operator) == Disposal(0, derived=0, skipped=1)
    assert exists(waiting)


def test_a_decision_needs_the_right_a_reason_and_a_sensible_period(cast, outsider, waiting):
    with pytest.raises(Forbidden):
        delete_awaiting([waiting.id], "out_of_date", actor=cast.agent)
    with pytest.raises(Invalid):
        delete_awaiting([waiting.id], "", actor=cast.operator)
    with pytest.raises(Invalid):
        extend_awaiting([waiting.id], 0, "open_matter", actor=cast.operator)
    assert delete_awaiting([waiting.id], "out_of_date", actor=outsider.operator).skipped == 1
    assert queue(cast) == [waiting]
