from dataclasses import replace

import pytest

from records.errors import Conflict, Forbidden, NotFound, Refused
from records.review import queue
from records.review.decisions import approve, approve_many, reject, reject_many
from records.writing.outdate import outdate
from tests.cast import fresh


@pytest.fixture
def propose(cast):
    return lambda **parts: cast.write(**{"category": "fact", "authority": "customer"} | parts)


def test_approval_verifies_and_leaves_the_authority(cast, propose):
    candidate = propose()
    assert cast.recallable() == set()
    approved = approve(candidate.id, actor=cast.operator)
    assert (approved.verified, approved.authority, cast.recallable()) == (True, "customer", {candidate})


def test_approval_with_an_edit_serves_only_the_edit(cast, propose):
    candidate = propose(text="Lives in Leeds, and is rude")
    approved = approve(candidate.id, text="Lives in Leeds", actor=cast.operator)
    assert [(each.text, each.authority) for each in cast.recallable()] == [("Lives in Leeds", "customer")]
    assert fresh(candidate).replaced_by == approved


def test_an_edit_is_screened_too(cast, propose):
    candidate = propose()
    with pytest.raises(Refused):
        approve(candidate.id, text="Pays with 4111 1111 1111 1111", actor=cast.operator)
    assert fresh(candidate).status == "candidate"


def test_a_reviewer_can_say_what_a_candidate_replaces(cast, propose):
    old = approve(propose(text="Lives in Leeds").id, actor=cast.operator)
    new = approve(propose(text="Lives in York").id, replaces=old.id, actor=cast.operator)
    assert (fresh(old).status, cast.recallable()) == ("superseded", {new})


def test_an_older_candidate_approved_last_does_not_overwrite_the_newer(cast, propose):
    older, newer = propose(key="town", text="Leeds"), propose(key="town", text="York")
    approve(newer.id, actor=cast.operator)
    approve(older.id, actor=cast.operator)
    assert cast.recallable() == {newer}


@pytest.mark.parametrize(("first", "told"), [(approve, "already approved"), (reject, "already rejected")])
@pytest.mark.parametrize("second", [approve, reject])
def test_the_second_decision_is_told_what_happened(cast, propose, first, second, told):
    candidate = propose()
    status = first(candidate.id, actor=cast.operator).status
    with pytest.raises(Conflict, match=told):
        second(candidate.id, actor=cast.reviewer)
    assert fresh(candidate).status == status


def test_only_a_lone_reviewer_approves_their_own_write(cast, propose):
    candidate = propose(authority="staff")
    with pytest.raises(Forbidden, match="another reviewer"):
        approve(candidate.id, actor=cast.operator)
    assert approve(candidate.id, actor=replace(cast.operator, is_only_reviewer=True)).status == "active"


@pytest.mark.parametrize("decide", [approve, reject])
def test_neither_an_agent_nor_an_outsider_decides(cast, outsider, propose, decide):
    candidate = propose()
    with pytest.raises(Forbidden):
        decide(candidate.id, actor=cast.agent)
    with pytest.raises(NotFound):
        decide(candidate.id, actor=outsider.operator)


def test_bulk_decisions_pass_over_what_is_decided(cast, propose):
    decided, unread, unwanted = (propose() for _ in range(3))
    reject(decided.id, actor=cast.reviewer)
    result = approve_many([decided.id, unread.id], verify=False, actor=cast.operator)
    assert (result.decided, list(result.skipped)) == ([unread.id], [decided.id])
    assert (fresh(unread).status, fresh(unread).verified) == ("active", False)
    reject_many([unwanted.id], "Not useful", actor=cast.operator)
    assert (fresh(unwanted).status, fresh(unwanted).note) == ("rejected", "Not useful")


def test_a_bulk_approval_names_the_proposal_and_not_the_record_that_it_is_about(cast, propose):
    old, new = approve(propose(text="Lives in Leeds").id, actor=cast.operator), cast.write(text="Moved to York")
    outdate(old.id, new.id, actor=cast.agent)
    proposal = queue.candidates(cast.workspace).get()
    assert approve_many([proposal.id], actor=cast.operator).decided == [proposal.id]
