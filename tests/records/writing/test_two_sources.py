"""Two sources say the same. What happens to one leaves the other's word, and agents never get both."""

import pytest

from records.models import AuditEvent, Record
from records.recall.answer import Question, recall
from records.review import quarantine
from records.writing.sources import publish_source
from retention.forget import withdraw_source
from tests.cast import exists, fresh

GOLD = {"category": "fact", "authority": "system", "text": "Has a gold plan", "source_ref": "1", "source_version": "1"}
WAYS = {
    "withdraw": lambda cast, system: withdraw_source(system, "1", actor=cast.system),
    "publish": lambda cast, system: publish_source(system, "1", "2", actor=cast.system),
    "quarantine": lambda cast, system: quarantine.open_quarantine(
        quarantine.Criteria(source_system=system), actor=cast.system
    ),
}


def say(cast, system, **parts):
    return cast.submit(**GOLD | {"source_system": system, "source_excerpt": f"From {system}"} | parts)


def sources(cast):
    return [record.source_system for record in cast.recallable()]


@pytest.mark.parametrize("key", ["", "plan"])
@pytest.mark.parametrize("then", WAYS)
@pytest.mark.parametrize("first", WAYS)
@pytest.mark.parametrize("order", [("crm", "billing"), ("billing", "crm")])
def test_it_stays_until_both_are_gone(cast, order, first, then, key):
    assert [say(cast, system, key=key).outcome for system in order] == ["accepted", "duplicate"]
    assert sources(cast) == [order[0]]
    WAYS[first](cast, "crm")
    assert sources(cast) == ["billing"]
    WAYS[then](cast, "billing")
    assert sources(cast) == []


@pytest.mark.parametrize("order", [("crm", "billing"), ("billing", "crm")])
def test_nothing_of_a_withdrawn_source_is_left(cast, order):
    for system in order:
        say(cast, system)
    withdraw_source("crm", "1", actor=cast.system)
    assert "crm" not in str(list(Record.objects.values()))


def test_a_weaker_source_gains_no_trust_from_the_withdrawn_one(cast):
    record = say(cast, "crm").record
    say(cast, "chat", authority="model")
    withdraw_source("crm", "1", actor=cast.system)
    assert exists(record)
    assert (fresh(record).state, fresh(record).authority, sources(cast)) == ("candidate", "model", [])


def test_what_a_stronger_source_restated_outlives_it(cast):
    say(cast, "chat", authority="model", category="observation")
    say(cast, "crm", category="observation")
    withdraw_source("crm", "1", actor=cast.system)
    assert sources(cast) == ["chat"]


@pytest.mark.parametrize("is_released", [True, False])
def test_a_quarantined_statement_counts_again_only_if_released(cast, is_released):
    say(cast, "crm"), say(cast, "billing")
    opened = WAYS["quarantine"](cast, "crm")
    if is_released:
        quarantine.release(opened.id, actor=cast.system)
    else:
        quarantine.reject(opened.id, "Poisoned", actor=cast.system)
    withdraw_source("billing", "1", actor=cast.system)
    assert sources(cast) == ["crm"] * is_released


@pytest.mark.parametrize("way", WAYS)
def test_a_model_that_writes_back_what_it_recalled_is_no_second_source(cast, way):
    say(cast, "crm", category="observation")
    assert recall(Question(customer="C-1"), actor=cast.agent).records
    assert say(cast, "chat", authority="model", category="observation").outcome == "duplicate"
    WAYS[way](cast, "crm")
    assert sources(cast) == []


def test_a_new_source_is_one_audit_event_however_often_it_repeats(cast):
    record = say(cast, "crm").record
    say(cast, "billing"), say(cast, "billing")
    events = AuditEvent.objects.filter(action="records.repeated")
    assert [event.details["records"] for event in events] == [[str(record.id)]]
