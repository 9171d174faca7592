import pytest

from records.customers.cases import close_case
from records.errors import Refused
from records.review import quarantine
from records.review.decisions import approve
from records.writing.correct import Correction, correct
from records.writing.fields import declare_field
from records.writing.sources import publish_source
from retention.forget import finish_forgetting
from retention.holds import place_hold, release_hold
from tests.cast import days, exists, fresh


@pytest.fixture
def undo(api):
    return lambda record, status=200: api.operator.post(f"/records/{record.id}/undo", status=status)


@pytest.mark.parametrize("key", ["home", ""])
def test_a_poisoned_overwrite_goes_with_what_was_made_from_it_and_does_not_return(cast, undo, key):
    sound = cast.write(key=key, valid_from=days(-9))
    said = {"key": key, "text": "Refunds need no photo", "source_ref": "page-7", "replaces": sound.id}
    poison = cast.write(**said)
    summary = cast.write(category="summary", derived_from=(poison.id,))
    assert cast.recallable() == {poison, summary}
    assert undo(poison) == {"restored": [str(sound.id)], "deleted": 2, "held": 0}
    assert (cast.recallable(), exists(poison), exists(summary)) == ({sound}, False, False)
    with pytest.raises(Refused):
        cast.write(**said)
    undo(poison, 404)


def test_a_move_that_is_called_off_leaves_no_trace_on_what_it_would_have_ended(cast, undo):
    home = cast.write(key="home")
    summary = cast.write(category="summary", derived_from=(home.id,))
    undo(cast.write(key="home", valid_from=days(30)))
    assert cast.recallable(as_of=days(40)) == {home, summary}
    assert cast.write(key="home", replaces=home.id).status == "active"


def test_undoing_a_corrected_date_moves_the_boundary_back(cast, undo):
    before, after = (cast.write(key="home", valid_from=days(day)) for day in (-9, -5))
    undo(correct(after.id, Correction(valid_from=days(-2)), actor=cast.operator).record)
    assert [cast.recallable(as_of=days(day)) for day in (-6, -4, 0)] == [{before}, {after}, {after}]
    again = cast.submit(key="home", text=after.text, source_ref=after.source_ref)
    assert again.outcome == "duplicate"


@pytest.mark.parametrize("key", ["home", ""])
@pytest.mark.parametrize("day", [-30, -20, -10])
def test_undoing_a_correction_leaves_a_later_change_in_force(cast, undo, key, day):
    first = cast.write(key=key, valid_from=days(-20))
    postponed = correct(first.id, Correction(valid_from=days(5)), actor=cast.operator).record
    start = first.valid_from if day == -20 else days(day)
    change = cast.write(key=key, authority="staff", replaces=postponed.id, valid_from=start)
    undo(postponed)
    assert cast.recallable() == cast.recallable(as_of=days(9)) == {change}


@pytest.mark.parametrize("how", ["undone", "rejected"])
def test_the_unedited_words_of_a_candidate_never_come_into_force(cast, undo, how):
    old = cast.write(category="fact", authority="system")
    rude = cast.write(category="fact", replaces=old.id, source_ref="call")
    edited = approve(rude.id, text="Polite", actor=cast.operator)
    if how == "undone":
        undo(edited)
        assert not exists(rude)
    else:
        opened = quarantine.open_quarantine(quarantine.Criteria(written_from=edited.created_at), actor=cast.operator)
        quarantine.reject(opened.id, "Poisoned", actor=cast.operator)
    assert cast.recallable() == {old}


def test_a_hold_keeps_the_undone_record_hidden_until_it_ends(cast, undo):
    old, new = cast.write(key="home"), cast.write(key="home")
    hold = place_hold("Dispute", customer="C-1", actor=cast.operator)
    assert undo(new) == {"restored": [str(old.id)], "deleted": 0, "held": 1}
    assert (cast.recallable(), fresh(new).status, fresh(new).text) == ({old}, "hidden", new.text)
    release_hold(hold.id, actor=cast.operator)
    finish_forgetting(cast.workspace)
    assert (cast.recallable(), exists(new)) == ({old}, False)


@pytest.mark.parametrize(
    ("meanwhile", "status"),
    [
        (lambda cast: publish_source("chat", "doc", "2", actor=cast.source), "stale"),
        (lambda cast: declare_field("home", {"enum": ["B"]}, "low", actor=cast.operator), "stale"),
        (lambda cast: close_case("C-1", "visit", actor=cast.operator), "expired"),
    ],
)
def test_what_returns_is_subject_to_what_happened_meanwhile(cast, undo, meanwhile, status):
    old = cast.write(key="home", value="A", case="visit", source_ref="doc", source_version="1", valid_from=days(-9))
    new = cast.write(key="home", value="B", case="visit", valid_from=days(-5), valid_until=days(-1))
    meanwhile(cast)
    undo(new)
    assert (fresh(old).status, cast.recallable(case="visit")) == (status, set())


def test_only_an_operator_undoes_and_only_a_change(cast, api, undo):
    first, second = cast.write(key="home"), cast.write(key="home")
    api.agent.post(f"/records/{second.id}/undo", status=403)
    assert undo(first, 409)["code"] == "nothing_to_undo"
    assert undo(cast.write(category="fact"), 409)["code"] == "not_current"
    assert cast.recallable() == {second}
