import pytest
import time_machine

from records.recall.conflicts import KeyConflict
from records.review.decisions import approve, reject
from tests.cast import days
from tests.records.recall.shortcuts import ask


def window(cast, value, **parts):
    return cast.write(**{"key": "window", "value": value} | parts)


def test_the_higher_authority_prevails_then_the_case_then_the_newer(cast):
    def winner():
        (conflict,) = ask(cast, purpose="visits", case="visit-1").conflicts
        return conflict.prevails

    window(cast, "08:00", valid_from=days(-2))
    newer = window(cast, "09:00", purpose="visits", valid_from=days(-1))
    assert winner() == newer.id
    of_the_case = window(cast, "10:00", case="visit-1", valid_from=days(-3))
    assert winner() == of_the_case.id
    agreement = window(cast, "11:00", customer=None, category="fact", authority="system", valid_from=days(-4))
    assert winner() == agreement.id


@pytest.mark.parametrize(
    ("one", "other", "conflicts"),
    [
        ({"value": {"a": 1, "b": 2}, "text": "One way"}, {"value": {"b": 2, "a": 1}, "text": "Another way"}, 0),
        ({"text": "In the morning"}, {"text": "in the  morning"}, 0),
        ({"text": "In the morning"}, {"text": "In the evening"}, 1),
        ({"value": True}, {"value": 1}, 1),
    ],
)
def test_only_different_content_is_a_conflict(cast, one, other, conflicts):
    cast.write(key="window", category="fact", authority="system", **one)
    cast.write(key="window", **other)
    assert len(ask(cast).conflicts) == conflicts


@pytest.mark.parametrize("narrowing", [{"query": "afternoon"}, {"limit": 1}, {"category": "observation"}])
def test_no_query_or_limit_hides_the_record_that_prevails(cast, narrowing):
    agreement = window(cast, "morning", category="fact", authority="system", valid_from=days(-1))
    wish = window(cast, "afternoon")
    recalled = ask(cast, **narrowing)
    assert (recalled.records, recalled.prevailing) == ([wish], [agreement])
    assert recalled.conflicts == [KeyConflict("window", agreement.id, [wish.id])]


def test_a_record_out_of_reach_is_in_no_conflict(cast):
    window(cast, "morning", category="fact", authority="system", purpose="billing")
    window(cast, "noon", category="fact", authority="customer")
    window(cast, "afternoon")
    recalled = ask(cast, "afternoon")
    assert (len(recalled.records), recalled.conflicts, recalled.prevailing) == (1, [], [])


def pending(cast):
    return {record.value: record.change_pending for record in ask(cast).records}


@pytest.mark.parametrize(("decide", "after"), [(approve, "noon"), (reject, "morning")])
def test_a_record_is_marked_while_its_replacement_waits(cast, decide, after):
    window(cast, "morning", category="preference", authority="staff")
    window(cast, "evening", category="preference", authority="customer", customer="C-2")
    assert pending(cast) == {"morning": False}
    candidate = window(cast, "noon", category="preference", authority="customer")
    assert pending(cast) == {"morning": True}
    decide(candidate.id, actor=cast.reviewer)
    assert pending(cast) == {after: False}


def test_a_record_without_a_key_is_marked_until_the_proposal_runs_out(cast):
    old = cast.write(value="morning")
    cast.write(value="noon", authority="model", replaces=old.id, valid_until=days(1))
    assert pending(cast) == {"morning": True}
    with time_machine.travel(days(2)):
        assert pending(cast) == {"morning": False}
