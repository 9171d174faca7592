import pytest

from records.errors import Refused
from records.models import Record
from records.review.decisions import reject
from records.writing.write import write_records
from retention.forget import forget
from tests.cast import days, draft, fresh


def test_writing_back_what_was_recalled_adds_nothing(cast):
    record = cast.write(text="Has a side gate")
    repeats = [cast.submit(text="has a  side gate", authority="model") for _ in range(10)]
    assert {(each.outcome, each.record) for each in repeats} == {("duplicate", record)}
    assert Record.objects.count() == 1


def test_a_batch_finds_its_own_duplicates(cast):
    results = write_records([draft(text="Has a dog")] * 3, actor=cast.agent)
    assert [each.outcome for each in results] == ["accepted", "duplicate", "duplicate"]


def test_a_waiting_candidate_is_not_queued_twice_by_its_own_authority(cast):
    claim = {"category": "fact", "text": "Lives in Leeds"}
    first = cast.write(**claim, authority="customer")
    assert cast.write(**claim, authority="customer") == first
    assert cast.write(**claim, authority="model") != first


def test_the_same_words_from_a_higher_authority_replace_the_record(cast):
    guess = cast.write(text="Has a dog", authority="model")
    known = cast.write(text="Has a dog", authority="staff")
    assert (fresh(guess).status, cast.recallable()) == ("superseded", {known})


def test_the_same_words_from_a_newer_source_version_replace_the_record(cast):
    term = {"category": "fact", "authority": "system", "text": "Serviced yearly", "source_ref": "AGR-1"}
    old, new = cast.write(**term, source_version="1"), cast.write(**term, source_version="2")
    assert old != new
    assert cast.recallable() == {new}


def test_an_observation_of_another_date_is_another_event(cast):
    both = {cast.write(text="Called about a parcel", valid_from=days(day)) for day in (-9, -2)}
    assert len(both) == 2
    assert cast.recallable() == both


@pytest.mark.parametrize(
    "elsewhere", [{"customer": "C-2"}, {"case": "k"}, {"purpose": "p"}, {"category": "task_state"}]
)
def test_another_scope_or_category_is_no_duplicate(cast, elsewhere):
    assert cast.write(text="Has a dog") != cast.write(text="Has a dog", **elsewhere)


@pytest.mark.parametrize("undo", [reject, forget])
def test_what_was_turned_down_returns_only_when_said_anew(cast, undo):
    claim = {"category": "fact", "authority": "customer", "text": "Lives in Leeds"}
    undo(cast.write(**claim, source_ref="chat-1").id, actor=cast.operator)
    with pytest.raises(Refused, match="same source ref"):
        cast.write(**claim | {"category": "observation"}, source_ref="chat-1")
    assert cast.write(**claim, source_ref="chat-2").status == "candidate"


def test_ids_are_compared_exactly_after_trimming_and_nfc(cast):
    assert cast.write(" Jose\u0301 ").customer == cast.write("Jos\u00e9").customer != cast.write("jos\u00e9").customer
