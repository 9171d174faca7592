"""After an undo, a record's versions hang together as if there had been no merge."""

from records.writing.correct import Correction, correct
from retention.forget import forget
from retention.merging.merge import merge_customers
from retention.merging.unmerge import unmerge_customer
from tests.cast import days, exists


def test_forgetting_a_version_that_was_corrected_while_merged_takes_what_it_replaced(cast):
    first = cast.write("guest", key="town", valid_from=days(-3))
    cast.write("account", key="town", valid_from=days(-2))
    second = cast.write("guest", key="town", valid_from=days(-1))
    merge_customers("guest", "account", actor=cast.operator)
    correction = correct(second.id, Correction(text="Porto"), actor=cast.operator).record
    unmerge_customer("guest", actor=cast.operator)
    assert exists(first)

    forget(second.id, actor=cast.operator)

    assert (exists(first), exists(second), exists(correction)) == (False, False, True)
