"""An erasure request for a customer who is newer than the restored backup. The ledger has only their fingerprint."""

import pytest
from django.urls import reverse

from records.errors import Conflict
from records.models import Customer
from retention.backups import replay_ledger
from retention.erasure.approval import approve_erasure
from retention.erasure.intake import open_erasure, reject_erasure
from retention.erasure.preview import preview_erasure
from retention.holds import place_hold, release_hold
from retention.merging.merge import merge_customers
from retention.merging.unmerge import unmerge_customer
from retention.models.erasure import ErasureRequest
from retention.restrictions import lift_restriction, place_restriction
from tests.erasing import EMAIL, approve, describe, erase, run, verified
from tests.retention.backups.conftest import refusal
from tests.retention.erasure.conftest import archive  # noqa: F401


@pytest.fixture
def asked(cast, after_the_backup):
    """C-1 is in the backup, and C-9 is not."""

    def asked(*customers):
        cast.write("C-1")
        with after_the_backup():
            cast.write("C-9")
            request = open_erasure(customers, "gdpr", identity_verified=True, actor=cast.operator)
        replay_ledger()
        return fresh(request)

    return asked


def fresh(request):
    return ErasureRequest.objects.get(id=request.id)


def remains(request):
    return {each["code"] for each in fresh(request).receipt["remains"]}


def test_they_stay_restricted_until_it_is_rejected(scene, cast, asked):
    request = asked("C-9")
    assert refusal(lambda: cast.write("C-9")) == 409
    assert request.reference in scene.client().get(reverse("requests:index")).text
    assert "A restore lost" in scene.client().get(reverse("requests:detail", args=[request.id])).text
    reject_erasure(request.id, "Not theirs", actor=cast.operator)
    assert {cast.write("C-9")} == cast.recallable("C-9")


def test_a_new_request_with_the_id_answers_it(cast, asked, archive):  # noqa: F811
    request = asked("C-9")
    again = erase(cast, "C-9")
    assert (fresh(request).status, fresh(request).answered_by) == ("completed", again)
    assert not {"id_lost", "copies_not_reached"} & remains(again)
    assert [each.external_id for each in Customer.objects.all()] == ["C-1"]
    assert refusal(lambda: cast.write("C-9")) == 410


def test_a_request_for_their_other_id_does_not_answer_it(cast, asked):
    request = asked("C-1", "C-9")
    erase(cast, "C-1")
    assert fresh(request).status == "verified"
    assert refusal(lambda: cast.write("C-9")) == 409


def test_the_receipt_says_that_one_of_the_ids_was_not_searched_for(cast, asked):
    request = asked("C-1", "C-9")
    assert run(approve(cast, request)).status == "completed"
    assert "id_lost" in remains(request)
    assert (Customer.objects.exists(), refusal(lambda: cast.write("C-9"))) == (False, 410)


def test_no_outside_copy_is_asked_for_a_stand_in(cast, after_the_backup, archive):  # noqa: F811
    archive.run("ALTER TABLE notes RENAME TO away")
    with after_the_backup():
        cast.write()
        lift_restriction(place_restriction("C-1", "Contested", actor=cast.operator).id, actor=cast.operator)
        erase(cast)
    archive.run("ALTER TABLE away RENAME TO notes")
    replay_ledger()
    assert "copies_not_reached" in remains(run(ErasureRequest.objects.get()))


def test_the_receipt_says_that_a_merged_id_was_not_searched_for(cast, after_the_backup):
    cast.write()
    with after_the_backup():
        cast.write("guest"), merge_customers("guest", "C-1", actor=cast.operator)
    replay_ledger()
    request = verified(cast)
    assert preview_erasure(request.id, actor=cast.operator).target.outside.ids == ("C-1",)
    assert "id_lost" in remains(run(approve(cast, request)))


@pytest.mark.parametrize(("is_undone", "offered"), [(False, ["guest"]), (True, [])])
def test_an_erasure_asks_about_a_guest_whose_merge_could_not_be_done_again(cast, after_the_backup, is_undone, offered):
    cast.write("guest")
    with after_the_backup():
        cast.write(), merge_customers("guest", "C-1", actor=cast.operator)
        if is_undone:
            unmerge_customer("guest", actor=cast.operator)
    replay_ledger()
    cast.write()
    assert [each.customer for each in preview_erasure(verified(cast).id, actor=cast.operator).others] == offered


def test_the_preview_of_a_request_with_no_id_left_says_what_to_do(scene, cast, asked):
    request = asked("C-9")
    page = scene.client().get(reverse("requests:preview", args=[request.id])).text
    assert ("A restore lost" in page, "Approve and erase" in page) == (True, False)


def test_its_approval_is_refused_with_the_same_advice(cast, asked):
    with pytest.raises(Conflict) as raised:
        approve(cast, asked("C-9"))
    assert (raised.value.code, "Open a request with that id" in raised.value.detail) == ("id_lost", True)


@pytest.mark.parametrize("in_backup", [0, 1])
def test_a_held_erasure_counts_only_the_records_that_the_backup_has(cast, after_the_backup, in_backup):
    for _ in range(in_backup):
        cast.write()
    with after_the_backup():
        cast.write()
        hold = place_hold("Dispute", customer="C-1", actor=cast.operator)
        request = erase(cast)
    replay_ledger()
    assert (fresh(request).status, fresh(request).held.get("records", 0)) == ("held", in_backup)
    release_hold(hold.id, actor=cast.operator)
    assert run(request).receipt["counts"]["records"] == in_backup


def test_a_held_mention_that_the_backup_lacks_is_not_counted_as_deleted(cast, after_the_backup):
    describe(cast)
    with after_the_backup():
        mention = cast.write("C-2", text=f"Ask {EMAIL}")
        hold, request = place_hold("Dispute", customer="C-2", actor=cast.operator), verified(cast)
        digest = preview_erasure(request.id, actor=cast.operator).digest
        assert run(approve_erasure(request.id, digest, delete=[mention.id], actor=cast.operator)).status == "held"
    replay_ledger()
    release_hold(hold.id, actor=cast.operator)
    receipt = run(request).receipt
    assert (receipt["status"], receipt["counts"]["mentioning_records"]) == ("completed", 0)
