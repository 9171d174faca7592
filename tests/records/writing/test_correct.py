import pytest

from records.errors import Conflict, Invalid, NotFound, Refused
from records.models import Record
from records.review.decisions import approve, reject
from records.writing.correct import Correction, correct
from tests.cast import days, fresh


def fix(record, actor, **parts):
    return correct(record.id, Correction(**parts), actor=actor).record


def test_corrected_values_are_not_served_at_any_date(cast):
    first = cast.write(text="A", valid_from=days(-10))
    third = fix(fix(first, cast.operator, text="B"), cast.operator, text="C")
    assert (fresh(first).status, fresh(first).superseded_by) == ("superseded", "correction")
    assert [cast.recallable(as_of=days(day)) for day in (-9, 0, 9)] == [{third}] * 3


def test_a_correction_keeps_all_that_it_does_not_name_but_trust(cast):
    parts = {"case": "k", "purpose": "billing", "key": "pet", "metadata": {"customer": "C-2"}, "valid_until": days(9)}
    old = cast.write(**parts, authority="model", valid_from=days(-1))
    new = fix(old, cast.operator, text="Has a cat", reason="Misheard")
    kept = [*parts, "customer", "category", "valid_from", "source_system", "source_ref", "stored_at"]
    assert [getattr(new, name) for name in kept] == [getattr(old, name) for name in kept]
    assert (new.authority, new.verified, new.note) == ("staff", True, "Misheard")


def test_a_new_value_outdates_the_old_words(cast):
    old = cast.write(key="floor", value=2, text="Lives on the second floor")
    assert fix(old, cast.operator, value=3).text == "floor: 3"


def test_correcting_history_leaves_the_current_value_alone(cast):
    past, current = (cast.write(key="town", value=value, valid_from=days(day)) for value, day in (("A", -9), ("B", -2)))
    right = fix(past, cast.operator, value="C")
    assert (cast.recallable(as_of=days(-5)), cast.recallable()) == ({right}, {current})


def test_correcting_a_start_moves_the_end_of_the_value_before(cast):
    past, current = (cast.write(key="town", value=value, valid_from=days(day)) for value, day in (("A", -9), ("B", -5)))
    later = fix(current, cast.operator, valid_from=days(-2))
    assert cast.recallable(as_of=days(-3)) == {past}
    earlier = fix(later, cast.operator, valid_from=days(-7))
    assert cast.recallable(as_of=days(-6)) == {earlier}
    with pytest.raises(Conflict, match="past another"):
        fix(earlier, cast.operator, valid_from=days(-20))


def test_an_agents_correction_goes_through_the_policy_unverified(cast):
    old = approve(cast.write(category="fact", authority="customer").id, actor=cast.operator)
    proposal = fix(old, cast.agent, text="Lives in Bristol")
    assert (proposal.status, proposal.authority, proposal.verified) == ("candidate", "model", False)
    assert fix(old, cast.agent, text="Lives in Bristol") == proposal
    assert cast.recallable() == {old}
    approve(proposal.id, actor=cast.operator)
    assert cast.recallable() == cast.recallable(as_of=old.valid_from) == {proposal}


def test_a_rejected_correction_leaves_the_record(cast):
    old = cast.write(authority="staff")
    reject(fix(old, cast.agent, text="Something else").id, actor=cast.operator)
    assert cast.recallable() == {old}


def test_a_system_record_is_corrected_at_its_source(cast):
    record = cast.write(authority="system", source_system="contracts", source_ref="AGR-55")
    with pytest.raises(Refused, match="contracts, AGR-55"):
        fix(record, cast.operator, text="Other")
    assert fix(record, cast.source, text="Other").status == "active"


def test_the_second_correction_of_a_record_is_told(cast):
    old = cast.write()
    fix(old, cast.operator, text="B")
    with pytest.raises(Conflict, match="superseded"):
        fix(old, cast.reviewer, text="C")


def test_a_correction_must_name_something_within_reach(cast, outsider):
    record = cast.write()
    with pytest.raises(Invalid):
        fix(record, cast.operator, reason="Wrong")
    with pytest.raises(NotFound):
        fix(record, outsider.operator, text="B")


def test_the_source_does_not_bring_back_what_was_corrected(cast):
    said = {"text": "Lives in Elder Street", "source_ref": "chat-1"}
    right = fix(cast.write(**said), cast.operator, text="Lives in Alder Street")
    with pytest.raises(Refused, match="corrected"):
        cast.write(**said)
    assert cast.recallable() == {right}


@pytest.mark.parametrize(
    "end",
    [
        lambda cast, old: cast.write(text="Has moved to Porto", replaces=old.id),
        lambda cast, old: cast.write(text="Has moved to Porto", key="home", replaces=old.id),
        lambda cast, old: fix(old, cast.agent, text="Lives in Porto", authority="tool"),
    ],
    ids=["replaces", "replaces under a key", "corrects"],
)
def test_an_agent_ends_a_verified_note_only_through_review(cast, end):
    old = cast.write(text="Lives in Ghent")
    Record.objects.update(verified=True)
    new = end(cast, fresh(old))
    assert (new.status, new.reasons, cast.recallable()) == ("candidate", ["ends_verified", "change_pending"], {old})
    approve(new.id, actor=cast.reviewer)
    assert cast.recallable() == {new}


def test_a_verified_record_still_yields_to_its_key_its_system_and_an_operator(cast):
    cast.write(key="basket", text="One pan")
    of_the_system, of_the_agent = cast.write(authority="system"), cast.write()
    Record.objects.update(verified=True)
    new = {
        cast.write(key="basket", text="Two pans"),
        cast.write(authority="system", replaces=of_the_system.id),
        cast.write(authority="staff", replaces=of_the_agent.id),
    }
    assert cast.recallable() == new
