"""What contests a record in use is not swept before someone has decided on it."""

import pytest

from memory_admin.demo.clock import at
from records.review.decisions import approve
from records.writing.correct import Correction, correct
from records.writing.fields import declare_field
from retention.expiry.rulebook import Rulebook
from retention.expiry.sweep import sweep
from retention.undo import undo_change
from tests.cast import days, exists, fresh
from tests.retention.bulk.fixing import fixed
from tests.retention.expiry.shortcuts import add_policy


def replaced_in_bulk(cast, record):
    fixed(cast, records=[record])


def replaced_and_undone(cast, record):
    fixed(cast, records=[record])
    undo_change(fresh(record).replaced_by_id, actor=cast.operator)


def migrated(cast, record):
    patch = [{"op": "add", "path": "/currency", "value": "EUR"}]
    declare_field("debt", {"required": ["currency"]}, "high", migration=patch, actor=cast.operator)


@pytest.mark.parametrize("rewrite", [replaced_in_bulk, replaced_and_undone, migrated])
def test_a_correction_follows_its_record_through_a_rewrite_that_nobody_read(cast, rewrite):
    declare_field("debt", {"type": "object"}, "high", actor=cast.operator)
    wrong = cast.write(key="debt", value={"owes": 500, "to": "Elder Street"}, authority="staff")
    if wrong.state == "candidate":
        approve(wrong.id, actor=cast.reviewer)
    right = Correction(value={"owes": 0, "currency": "EUR"}, authority="customer")
    waiting = correct(wrong.id, right, actor=cast.agent).record
    rewrite(cast, wrong)
    with at(days(100)):
        sweep(cast.workspace)
        assert exists(waiting)
        approve(waiting.id, actor=cast.reviewer)
        assert cast.recallable() == {waiting}


def test_a_customers_change_outlasts_the_default_period_while_the_old_record_holds(cast):
    old, forgotten = (cast.write(authority="staff") for _ in range(2))
    moved, moot = (cast.write(authority="customer", replaces=each.id) for each in (old, forgotten))
    guessed = cast.write(authority="model", replaces=old.id)
    assert {each.state for each in (moved, moot, guessed)} == {"candidate"}
    cast.write(authority="staff", replaces=forgotten.id)
    rulebook = Rulebook.of(cast.workspace)
    assert [rulebook.deadline(fresh(each)) is None for each in (moved, moot, guessed)] == [True, False, False]
    with at(days(100)):
        sweep(cast.workspace)
        assert [exists(each) for each in (moved, moot, guessed)] == [True, False, False]
        add_policy(cast, "Customers' words", authority="customer", max_age_days=95)
        sweep(cast.workspace)
        assert not exists(moved)
