"""A record does not lose its labels by being put in other words."""

import pytest

from records.review.decisions import approve
from records.sensitive.relabel import set_labels
from records.writing.outdate import outdate
from tests.cast import fresh

OLD, NEW = "Goes to the unit on Mondays", "Goes to the unit on Fridays"


@pytest.mark.parametrize(("authority", "status"), [("model", "active"), ("staff", "candidate")])
@pytest.mark.parametrize("key", ["", "visits"])
def test_a_change_keeps_the_labels_of_what_it_replaces(cast, api, key, authority, status):
    old = cast.write(text=OLD, key=key, authority=authority, sensitive=("health",))
    how = {"key": key} if key else {"replaces": old.id}
    new = api.agent.write(text=NEW, authority="model", sensitive=["union"], **how)
    assert new["status"] == status
    assert api.operator.get(f"/records/{new['id']}")["sensitive"] == ["health", "union"]


def test_the_label_of_a_number_goes_with_the_number(cast):
    cast.write(authority="staff", key="refund", text="To GB82 WEST 1234 5698 7654 32")
    assert cast.write(authority="staff", key="refund", text="To the card").sensitive == []


def test_a_candidate_gets_the_labels_of_what_it_turns_out_to_replace(cast):
    old, chosen = cast.write(text=OLD, sensitive=("health",)), cast.write(text=NEW, category="fact")
    assert approve(chosen.id, replaces=old.id, actor=cast.reviewer).sensitive == ["health"]

    old, repeated = cast.write("C-2", text=OLD, sensitive=("health",)), cast.write("C-2", text=NEW, category="fact")
    cast.submit("C-2", text=NEW, category="fact", replaces=old.id)
    assert (fresh(repeated).replaces, fresh(repeated).sensitive) == (old, ["health"])


@pytest.mark.parametrize("removed", [False, True])
def test_a_reviewers_word_while_a_change_waits_stands(cast, removed):
    old = cast.write(text=OLD)
    waiting = cast.write(text=NEW, category="fact", replaces=old.id)
    set_labels(old.id, ["health"], actor=cast.reviewer)
    if removed:
        set_labels(waiting.id, [], actor=cast.reviewer)
    assert approve(waiting.id, actor=cast.reviewer).sensitive == ([] if removed else ["health"])


@pytest.mark.parametrize(("authority", "expected"), [("model", ["health"]), ("staff", [])])
def test_outdating_passes_labels_on_but_an_agent_cannot_label_a_stronger_record_by_it(cast, authority, expected):
    old, new = cast.write(text=OLD, authority="model", sensitive=("health",)), cast.write(text=NEW, authority=authority)
    assert outdate(old.id, new.id, actor=cast.agent) == "accepted"
    assert fresh(new).sensitive == expected
