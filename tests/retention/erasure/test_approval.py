import pytest

from records.errors import Conflict, Forbidden, Invalid
from retention.erasure.approval import approve_erasure
from retention.erasure.intake import open_erasure, reject_erasure
from retention.erasure.preview import preview_erasure
from retention.erasure.receipt import get_receipt
from retention.forget import forget
from retention.holds import place_hold
from tests.cast import exists, fresh
from tests.erasing import EMAIL, NAME, approve, describe, run, verified

CHANGES = {
    "a mention": lambda cast, record: cast.write("C-2", text=EMAIL),
    "a hold": lambda cast, record: place_hold("Dispute", record_id=record.id, actor=cast.operator),
    "a deletion": lambda cast, record: forget(record.id, actor=cast.operator),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_preview_that_has_changed_is_not_approved(cast, change):
    record = cast.write()
    describe(cast)
    request = verified(cast)
    digest = preview_erasure(request.id, actor=cast.operator).digest
    CHANGES[change](cast, record)
    with pytest.raises(Conflict) as refusal:
        approve_erasure(request.id, digest, actor=cast.operator)
    assert refusal.value.code == "stale_preview"
    assert run(request).status == "verified"


def test_other_customers_traffic_does_not_outdate_a_preview(cast, api):
    cast.write()
    request = verified(cast)
    digest = preview_erasure(request.id, actor=cast.operator).digest
    cast.write("C-2"), api.agent.recall()
    assert approve_erasure(request.id, digest, actor=cast.operator).status == "running"


def test_approval_needs_an_operator_a_verified_identity_and_ticks_from_the_preview(cast):
    cast.write()
    unverified = open_erasure(["C-1"], "gdpr", actor=cast.agent)
    with pytest.raises(Conflict, match="identity"):
        approve(cast, unverified)
    request = verified(cast)
    with pytest.raises(Forbidden):
        approve(cast, request, actor=cast.agent)
    with pytest.raises(Invalid, match="not among"):
        approve(cast, request, [cast.write("C-2").id])
    approve(cast, request)
    with pytest.raises(Conflict):
        reject_erasure(request.id, "Too late", actor=cast.operator)


@pytest.fixture
def two_approvers(cast):
    cast.workspace.require_second_approver = True
    cast.workspace.save(update_fields=["require_second_approver"])


def test_a_second_person_approves_the_same_ticks(cast, two_approvers):
    record, mention = cast.write(), cast.write("C-2", text=NAME)
    describe(cast)
    request = approve(cast, verified(cast), [mention.id])
    assert (run(request).status, exists(record)) == ("verified", True)
    with pytest.raises(Conflict, match="second person"):
        approve(cast, request)
    assert len(run(approve(cast, request, actor=cast.reviewer)).receipt["approvals"]) == 2
    assert (exists(record), fresh(mention).text) == (False, "[redacted]")


def test_other_ticks_or_another_preview_start_the_approvals_again(cast, two_approvers):
    mention = cast.write("C-2", text=NAME)
    describe(cast)
    request = approve(cast, verified(cast), [mention.id])
    assert approve(cast, request, [], actor=cast.reviewer).status == "verified"
    cast.write("C-3", text=EMAIL)
    assert approve(cast, request).status == "verified"
    assert approve(cast, request, actor=cast.reviewer).status == "running"


def test_one_erasure_answers_the_other_requests_for_its_ids(cast):
    cast.write(), cast.write("C-2")
    mention = cast.write("C-3", text=f"Ask {EMAIL}")
    twin = open_erasure(["C-1"], "ccpa", contacts=[EMAIL], actor=cast.operator)
    wider = verified(cast, "C-1", "C-2")
    request = run(approve(cast, verified(cast)))
    twin.refresh_from_db(), wider.refresh_from_db()
    assert (twin.status, twin.identifiers) == ("completed", {})
    assert get_receipt(twin.id, actor=cast.operator)["counts"] == request.receipt["counts"]
    assert fresh(mention).text == "Ask [redacted]"
    assert (wider.status, wider.identifiers) == ("verified", {"ids": ["C-2"]})
