"""A correction that waits for review follows its record through a rewrite that nobody read."""

import pytest

from memory_admin.demo.clock import at
from records.review.decisions import approve
from records.writing.correct import Correction, correct
from records.writing.fields import declare_field
from retention.expiry.sweep import sweep
from retention.undo import undo_change
from tests.cast import days, exists, fresh
from tests.retention.bulk.fixing import fixed


def replaced_in_bulk(cast, record):
    fixed(cast, records=[record])


def replaced_and_undone(cast, record):
    fixed(cast, records=[record])
    undo_change(fresh(record).replaced_by_id, actor=cast.operator)


def migrated(cast, record):
    patch = [{"op": "add", "path": "/currency", "value": "EUR"}]
    declare_field("debt", {"required": ["currency"]}, "high", migration=patch, actor=cast.operator)


@pytest.mark.parametrize("rewrite", [replaced_in_bulk, replaced_and_undone, migrated])
def test_it_is_not_swept_and_can_still_be_approved(cast, rewrite):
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
