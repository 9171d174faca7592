"""Change over time: at most one record of a scope, category and key is valid at any instant."""

import pytest
import time_machine
from django.db import IntegrityError, transaction

from records.errors import Conflict, Invalid, TooLarge
from records.models import Record
from records.review.decisions import approve
from records.writing import store
from records.writing.fields import declare_field
from tests.cast import days, fresh


@pytest.fixture
def say(cast):
    declare_field("delivery", {"enum": ["A", "B", "C"]}, "low", actor=cast.operator)

    def say(value, authority="customer", category="preference", **parts):
        return cast.write(category=category, authority=authority, key="delivery", value=value, **parts)

    return say


def test_a_change_closes_the_old_value_where_the_new_one_starts(cast, say):
    old, new = say("A", valid_from=days(-30)), say("B", valid_from=days(-3))
    assert (fresh(old).status, fresh(old).superseded_by, new.replaces_id) == ("superseded", "change", old.id)
    assert cast.recallable() == cast.recallable(as_of=new.valid_from) == {new}
    assert cast.recallable(as_of=days(-10)) == {old}
    assert cast.recallable(as_of=days(-40)) == set()


def test_a_change_dated_ahead_leaves_the_old_value_in_force_until_then(cast, say):
    old, new = say("A"), say("B", valid_from=days(5))
    assert (fresh(old).status, cast.recallable()) == ("active", {old})
    with time_machine.travel(days(6)):
        assert (fresh(old).status, cast.recallable()) == ("superseded", {new})


def test_a_late_arrival_goes_into_the_history(cast, say):
    first, current = say("A", valid_from=days(-30)), say("C", valid_from=days(-3))
    late = say("B", valid_from=days(-10))
    assert late.status == "superseded"
    assert [cast.recallable(as_of=days(day)) for day in (-20, -5, 0)] == [{first}, {late}, {current}]


def test_a_return_to_an_earlier_value_is_a_change(cast, say):
    records = [say(value) for value in "ABA"]
    assert len(set(records)) == 3
    assert cast.recallable() == {records[-1]}


@pytest.mark.parametrize("elsewhere", [{"customer": "C-2"}, {"case": "visit-1"}, {"purpose": "billing"}])
def test_another_scope_is_another_slot(say, elsewhere):
    old = say("A")
    say("B", **elsewhere)
    assert fresh(old).status == "active"


def test_unrelated_facts_do_not_retire_each_other(cast):
    both = {cast.write(text="Has a side gate"), cast.write(text="Has a back gate")}
    assert cast.recallable() == both


def test_a_lower_authority_waits_in_review_with_the_conflict(cast, say):
    agreed = say("A", "system", "fact")
    claim = say("B", "customer", "fact")
    assert {"conflict", "change_pending"} <= set(claim.reasons)
    assert (claim.replaces_id, cast.recallable()) == (agreed.id, {agreed})
    approve(claim.id, actor=cast.operator)
    assert cast.recallable() == {claim}


def test_a_customer_replaces_a_preference_that_staff_entered_but_not_a_systems(say):
    say("A", "staff")
    assert say("B").status == "active"
    say("C", "system")
    assert say("A").status == "candidate"


def test_a_write_that_expects_a_replaced_record_is_a_conflict(cast, say):
    first = say("A")
    second = say("B", replaces=first.id)
    with pytest.raises(Conflict, match="no longer current"):
        say("C", replaces=first.id)
    assert cast.recallable() == {second}


def test_a_replacement_never_crosses_scopes(cast):
    with pytest.raises(Invalid, match="scope never changes"):
        cast.write("C-2", replaces=cast.write("C-1").id)


def test_a_replacement_that_fails_halfway_leaves_the_old_record_current(cast, say, monkeypatch):
    old = say("A")

    def fail(*_, **__):
        assert fresh(old).status == "superseded"
        raise OSError("The disk is full")

    monkeypatch.setattr(store, "index_records", fail)
    with pytest.raises(OSError, match="full"):
        say("B")
    assert cast.recallable() == {old}
    assert Record.objects.count() == 1


def test_an_ended_record_is_not_served_although_no_job_has_run(cast):
    record = cast.write(valid_until=days(1))
    with time_machine.travel(record.valid_until, tick=False):
        assert (cast.recallable(), fresh(record).status) == (set(), "expired")
        assert cast.recallable(as_of=record.valid_from) == {record}


def test_the_database_itself_refuses_an_overlap(say):
    old = say("A", valid_from=days(-2))
    say("B")
    with pytest.raises(IntegrityError, match="slots_never_overlap"), transaction.atomic():
        Record.objects.filter(pk=old.pk).update(valid_until=None)


def test_ended_records_leave_room_under_the_limit(cast, say, settings):
    settings.MAX_ACTIVE_RECORDS = 3
    for value in "ABAB":
        say(value)
    assert [cast.write().status for _ in range(2)] == ["active"] * 2
    with pytest.raises(TooLarge):
        cast.write()


def test_a_full_customer_takes_changes_but_no_more_records(cast, say, settings):
    settings.MAX_ACTIVE_RECORDS = 2
    say("A"), cast.write()
    with pytest.raises(TooLarge, match="at most 2 active"):
        cast.write()
    assert say("B").status == cast.write("C-2").status == "active"
