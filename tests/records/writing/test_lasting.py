"""Words that a person forgot, rejected or corrected away do not go live again."""

import pytest

from records.actor import Actor
from records.models import Tombstone
from records.review.decisions import approve, reject
from records.writing.correct import Correction, correct
from records.writing.fields import declare_field
from retention.access.report import access_report_of
from retention.forget import forget, withdraw_source
from retention.undo import undo_change
from tests.cast import days, fresh
from tests.erasing import erase, uncompacted  # noqa: F401

WORDS, OTHER = "Is going through a divorce", Correction(text="Is moving house")


def note(cast, **parts):
    return cast.write(text=WORDS, **parts).id


def customer(cast):
    return Actor.for_customer(cast.customer())


def approved_correction(cast):
    proposed = correct(note(cast), OTHER, actor=cast.agent).record
    approve(proposed.id, actor=cast.operator)


DECISIONS = {
    "an operator forgets": ("forgotten", lambda cast: forget(note(cast), actor=cast.operator)),
    "the customer forgets": ("forgotten", lambda cast: forget(note(cast), actor=customer(cast))),
    "an operator undoes": ("forgotten", lambda c: undo_change(note(c, replaces=c.write().id), actor=c.operator)),
    "a reviewer rejects": ("rejected", lambda cast: reject(note(cast, category="fact"), actor=cast.operator)),
    "an operator corrects": ("corrected", lambda cast: correct(note(cast), OTHER, actor=cast.operator)),
    "the customer corrects": ("corrected", lambda cast: correct(note(cast), OTHER, actor=customer(cast))),
    "a reviewer edits": ("corrected", lambda c: approve(note(c, category="fact"), text="Moves", actor=c.operator)),
    "a reviewer approves a correction": ("corrected", approved_correction),
}


@pytest.mark.parametrize("decision", DECISIONS)
def test_said_again_in_any_way_they_wait_and_review_says_why(cast, decision):
    verb, decide = DECISIONS[decision]
    decide(cast)
    for parts in (
        {"source_system": "mail"},
        {"category": "preference", "authority": "staff", "key": "mood"},
        {"category": "fact", "authority": "system", "purpose": "billing", "case": "ticket-2"},
    ):
        again = cast.submit(text="The customer is going through a divorce.", **parts)
        assert (again.outcome, again.record.reasons) == ("review", [f"{verb}_before"])
    assert cast.submit("C-2", text=WORDS).outcome == "accepted"


def test_a_candidate_that_was_waiting_already_says_so_too(cast):
    waiting = cast.write(text=WORDS, category="fact")
    forget(note(cast), actor=customer(cast))
    assert fresh(waiting).reasons == ["forgotten_before", "policy_review"]


def test_an_agent_cannot_correct_its_way_back_to_them(cast):
    forget(note(cast), actor=cast.operator)
    assert correct(cast.write(authority="model").id, Correction(text=WORDS), actor=cast.agent).outcome == "review"


@pytest.mark.parametrize(
    "act",
    [
        lambda cast: forget(note(cast), actor=cast.agent),
        lambda cast: correct(note(cast, authority="model"), OTHER, actor=cast.agent),
        lambda cast: (note(cast, source_ref="call-1"), withdraw_source("chat", "call-1", actor=cast.operator)),
        lambda cast: correct(note(cast), Correction(valid_until=days(9)), actor=cast.operator),
        lambda cast: reject(
            correct(note(cast), Correction(valid_until=days(9)), actor=cast.agent).record.id, actor=cast.operator
        ),
        lambda cast: undo_change(correct(note(cast), OTHER, actor=cast.operator).record.id, actor=cast.operator),
    ],
)
def test_what_is_no_persons_decision_against_the_words_holds_nothing_up(cast, act):
    act(cast)
    assert cast.submit(text=WORDS, purpose="billing").outcome == "accepted"


def test_a_reviewer_who_accepts_the_words_has_the_last_word(cast):
    forget(note(cast), actor=cast.operator)
    approve(note(cast), actor=cast.operator)
    assert cast.submit(text=WORDS, purpose="billing").outcome == "accepted"


def test_a_typed_value_may_be_chosen_again(cast):
    declare_field("delivery", schema={"enum": ["courier", "pickup"]}, consequence="low", actor=cast.operator)
    choice = {"category": "preference", "authority": "customer", "key": "delivery", "value": "courier"}
    forget(cast.write(**choice).id, actor=cast.operator)
    assert cast.submit(**choice).outcome == "accepted"


@pytest.mark.usefixtures("uncompacted")
def test_the_marks_are_in_the_access_report_and_go_with_an_erasure(cast):
    forget(note(cast), actor=cast.operator)
    reject(cast.write(category="fact").id, actor=cast.operator)
    forget(cast.write("C-2").id, actor=cast.operator)
    assert access_report_of(cast.customer())["ruled_out"] == {"forgotten": 1, "rejected": 1, "corrected": 0}

    erase(cast, "C-1")

    owners = set(Tombstone.objects.values_list("customer_fingerprint", flat=True))
    assert owners == {cast.workspace.customer_fingerprint("C-2")}
