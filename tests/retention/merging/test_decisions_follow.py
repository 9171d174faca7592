"""Answers and restrictions under either id, and a merge after a restore."""

import pytest
from django.urls import reverse

from records.credentials import authenticate, issue_token
from records.errors import Conflict, Refused, Unauthenticated
from records.purposes import declare_purpose
from records.writing.outdate import outdate
from retention.backups import replay_ledger
from retention.consent import record_answer
from retention.forget import finish_forgetting
from retention.merging.merge import merge_customers
from retention.merging.unmerge import unmerge_customer
from retention.restrictions import place_restriction
from tests.cast import exists
from tests.erasing import uncompacted  # noqa: F401
from tests.retention.backups.conftest import after_the_backup, backend, ledger  # noqa: F401
from tests.retention.merging.test_merge import merge, texts, town, undo

pytestmark = pytest.mark.each_database


def answer(cast, customer, given):
    record_answer(customer, "offers", given, "form", actor=cast.agent)


@pytest.fixture
def offers(cast):
    declare_purpose("offers", "consent", "Offers by mail", actor=cast.system)


@pytest.mark.parametrize(("willing", "unwilling"), [("guest", "C-1"), ("C-1", "guest")])
def test_a_no_under_either_id_stops_the_use_and_deletes_nothing(cast, offers, willing, unwilling):
    answer(cast, unwilling, False), answer(cast, willing, True)
    note = cast.write(willing, purpose="offers")
    assert merge(cast).counts["barred"] == 1
    assert (cast.recallable(purpose="offers"), exists(note)) == (set(), True)
    undo(cast)
    assert cast.recallable(willing, purpose="offers") == {note}


def test_a_yes_comes_along_and_goes_back_also_after_a_restore(cast, after_the_backup, offers):  # noqa: F811
    cast.write(), answer(cast, "guest", True)
    note = cast.write("guest", purpose="offers")
    with after_the_backup():
        merge(cast)
    replay_ledger()
    assert note in cast.recallable(purpose="offers")
    with pytest.raises(Conflict, match="merged"):
        answer(cast, "guest", False)
    undo(cast)
    assert (cast.recallable("guest", purpose="offers"), cast.customer().consents.count()) == ({note}, 0)


def test_a_restriction_by_the_old_id_is_on_the_account(cast):
    cast.write(), cast.write("guest"), merge(cast)
    place_restriction("guest", "Disputed", actor=cast.operator)
    assert cast.recallable() == set()
    with pytest.raises(Conflict, match="restricted"):
        unmerge_customer("guest", actor=cast.operator)


def test_an_old_id_that_the_backup_lacks_is_closed_all_the_same(cast, after_the_backup):  # noqa: F811
    cast.write()
    with after_the_backup():
        cast.write("guest"), merge(cast)
    replay_ledger()
    with pytest.raises(Conflict, match="merged"):
        cast.write("guest")


def test_if_the_backup_lacks_the_account_the_guests_tokens_end_and_the_merge_can_be_repeated(cast, after_the_backup):  # noqa: F811
    town(cast, "guest", "Ghent", -3)
    _, secret = issue_token("guest", actor=cast.agent)
    with after_the_backup():
        cast.write(), merge(cast)
    replay_ledger()
    with pytest.raises(Unauthenticated):
        authenticate(secret)
    merge_customers("guest", "C-1", actor=cast.agent), town(cast, "C-1", "Porto", 0)
    assert texts(cast) == ["Porto"]


def test_a_summary_of_an_outdated_value_stays_stale_when_an_undo_is_replayed(cast, after_the_backup):  # noqa: F811
    old, _ = town(cast, "C-1", "Ghent", -3), town(cast, "guest", "Porto", -2)
    summary = cast.write(category="summary", authority="model", derived_from=(old.id,))
    with after_the_backup():
        outdate(old.id, cast.write(text="Has moved away").id, actor=cast.operator)
        merge(cast), undo(cast)
    assert cast.recallable() == {old, summary}
    replay_ledger()
    assert cast.recallable() == set()


def test_a_second_guests_no_outlasts_the_undo_of_the_first(cast, offers):
    answer(cast, "C-1", True), answer(cast, "guest", False), answer(cast, "other", False)
    cast.write(purpose="offers"), merge(cast), merge(cast, "other"), undo(cast)
    assert cast.recallable(purpose="offers") == set()


def test_a_no_that_was_said_while_they_were_one_stays_with_both(cast, after_the_backup, offers):  # noqa: F811
    cast.write(), answer(cast, "guest", True), merge(cast)
    with after_the_backup():
        answer(cast, "C-1", False), undo(cast)
    replay_ledger()
    for customer in ("C-1", "guest"):
        with pytest.raises(Refused, match="said no"):
            cast.write(customer, purpose="offers")


def test_an_operator_confirms_the_no_that_a_merge_brought(scene):
    purpose = declare_purpose("offers", "consent", "Offers by mail", actor=scene.system)
    answer(scene, "C-1", True), answer(scene, "guest", False)
    note, browser = scene.write(purpose="offers"), scene.client()
    merge(scene), finish_forgetting(scene.workspace)
    confirm = reverse("customers:no", args=[note.customer_id, purpose.id])
    assert "Confirm the no" in browser.get(reverse("customers:consent", args=[note.customer_id])).text
    assert exists(note)
    browser.post(confirm)
    assert (exists(note), scene.customer().consents.count()) == (False, 2)
