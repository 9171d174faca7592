import pytest
import time_machine
from django.apps import apps
from django.core import serializers

from records.errors import Conflict, Forbidden, NotFound
from records.recall.answer import Question, recall
from records.review.decisions import approve
from records.writing.correct import Correction, correct
from retention.forget import finish_forgetting, forget, undo_forgetting, withdraw_source
from retention.holds import place_hold, release_hold
from tests.cast import days, exists, fresh, marker


def dump():
    return "".join(serializers.serialize("json", model._base_manager.all()) for model in apps.get_models())


def summarise(cast, *inputs, **parts):
    return cast.write(category="summary", authority="model", derived_from=tuple(each.id for each in inputs), **parts)


def test_a_forgotten_inputs_words_are_nowhere_and_the_other_inputs_survive(cast):
    word = marker()
    inputs = [cast.write(text=f"Is allergic to {word}"), cast.write(), cast.write()]
    summarise(cast, summarise(cast, *inputs, text=f"Avoid {word}"), text=f"No {word}")
    assert len(recall(Question(customer="C-1", query=word), actor=cast.agent).records) == 3
    assert len(forget(inputs[0].id, actor=cast.operator).deleted) == 3
    assert word not in dump()
    assert recall(Question(customer="C-1", query=f"allergic {word}"), actor=cast.agent).records == []
    assert cast.recallable() == set(inputs[1:])


def test_forgetting_takes_the_versions_that_a_record_replaced_and_its_proposed_corrections(cast):
    word = marker()
    cast.write(key="town", value=f"{word}1", authority="staff")
    changed = cast.write(key="town", value=f"{word}2", authority="staff")
    current = correct(changed.id, Correction(value=f"{word}3", reason=word), actor=cast.operator).record
    correct(current.id, Correction(valid_until=days(3)), actor=cast.agent)
    assert word in dump()
    assert len(forget(current.id, actor=cast.operator).deleted) == 4
    assert word not in dump()


def test_forgetting_an_old_version_leaves_the_current_one(cast):
    old, current = cast.write(key="town", value="Leeds"), cast.write(key="town", value="York")
    forget(old.id, actor=cast.operator)
    assert (exists(old), cast.recallable()) == (False, {current})


def test_an_agent_only_hides_and_an_operator_can_restore(cast):
    record = cast.write(source_ref="chat-1", text="Has a dog")
    summary = summarise(cast, record)
    assert forget(record.id, actor=cast.agent).hidden == {record.id, summary.id}
    assert (fresh(summary).status, cast.recallable()) == ("hidden", set())
    with pytest.raises(Forbidden):
        undo_forgetting(record.id, actor=cast.agent)
    undo_forgetting(record.id, actor=cast.operator)
    assert cast.recallable() == {record, summary}
    assert cast.submit(source_ref="chat-1", text="Has a dog").outcome == "duplicate"


def test_a_hidden_record_is_deleted_after_72_hours(cast):
    record = cast.write()
    forget(record.id, actor=cast.agent)
    with time_machine.travel(days(2.99)):
        assert (finish_forgetting(cast.workspace), exists(record)) == (0, True)
    with time_machine.travel(days(3.01)):
        with pytest.raises(Conflict):
            undo_forgetting(record.id, actor=cast.operator)
        assert (finish_forgetting(cast.workspace), exists(record)) == (1, False)


def test_a_summary_of_two_hidden_records_returns_with_the_second(cast):
    first, second = cast.write(), cast.write()
    summary = summarise(cast, first, second)
    forget(first.id, actor=cast.agent), forget(second.id, actor=cast.agent)
    undo_forgetting(first.id, actor=cast.operator)
    assert cast.recallable() == {first}
    undo_forgetting(second.id, actor=cast.operator)
    assert cast.recallable() == {first, second, summary}


def test_an_agent_cannot_hide_what_was_vouched_for_even_through_an_input(cast):
    verified = approve(cast.write(category="fact").id, actor=cast.operator)
    humble = cast.write()
    cast.write(authority="staff", derived_from=(humble.id,))
    for record in (cast.write(authority="system"), cast.write(authority="staff"), verified, humble):
        with pytest.raises(Forbidden, match="vouched"):
            forget(record.id, actor=cast.agent)
        assert record in cast.recallable()


def test_another_workspace_cannot_forget_it(cast, outsider):
    with pytest.raises(NotFound):
        forget(cast.write().id, actor=outsider.operator)


@pytest.mark.parametrize("on", ["customer", "record"])
def test_a_held_record_is_hidden_and_goes_when_the_hold_ends(cast, run_jobs, on):
    record = cast.write()
    target = {"customer": "C-1"} if on == "customer" else {"record_id": record.id}
    hold = place_hold("Litigation", **target, actor=cast.operator)
    assert cast.recallable() == {record}
    assert forget(record.id, actor=cast.operator).held == {record.id}
    with time_machine.travel(days(400)):
        finish_forgetting(cast.workspace)
    assert (fresh(record).text, cast.recallable()) == (record.text, set())
    release_hold(hold.id, actor=cast.operator)
    run_jobs()
    assert not exists(record)


def test_a_held_summary_outlives_its_input_out_of_sight(cast):
    record = cast.write()
    summary = summarise(cast, record)
    place_hold("Litigation", record_id=summary.id, actor=cast.operator)
    forget(record.id, actor=cast.operator)
    assert (exists(record), fresh(summary).status) == (False, "hidden")


def test_a_hold_placed_in_the_grace_period_stops_the_deletion(cast):
    record = cast.write()
    forget(record.id, actor=cast.agent)
    place_hold("Litigation", customer="C-1", actor=cast.operator)
    with time_machine.travel(days(4)):
        assert (finish_forgetting(cast.workspace), exists(record)) == (0, True)


def test_withdrawing_a_source_forgets_its_records_for_every_customer(cast):
    source = {"authority": "system", "source_system": "wiki", "source_ref": "page-1"}
    records = [cast.write("C-1", **source), cast.write("C-2", **source), cast.write(None, **source)]
    records.append(summarise(cast, records[2]))
    other = cast.write(**source | {"source_ref": "page-10"})
    assert all(map(exists, records))
    withdraw_source("wiki", "page-1", actor=cast.source)
    assert not any(map(exists, records))
    assert exists(other)
