import time_machine
from django.forms import model_to_dict

from records.models import Access, AuditEvent
from records.recall.explain import explain
from records.recall.profile import read_profile
from tests.cast import days, fresh, marker
from tests.records.recall.shortcuts import ask, remember


def test_a_recall_logs_who_got_what_and_not_the_query(cast):
    gate, _ = remember(cast, "Has a side gate", "Pays by invoice")
    word, events = marker(), AuditEvent.objects.count()
    ask(cast, f"gate {word}", purpose="support")
    entry = Access.objects.get()
    assert (entry.route, entry.actor_id, entry.purpose) == ("recall", cast.agent.id, "support")
    assert (entry.customer_id, entry.records) == (gate.customer_id, [gate.id])
    assert word not in str(model_to_dict(entry))
    assert AuditEvent.objects.count() == events


def test_a_record_that_comes_along_to_settle_a_conflict_is_logged_too(cast):
    agreement = cast.write(key="window", value="morning", category="fact", authority="system")
    wish = cast.write(key="window", value="afternoon")
    ask(cast, "afternoon")
    assert Access.objects.get().records == [wish.id, agreement.id]


def test_the_id_of_an_unknown_customer_is_not_logged(cast):
    stranger = marker()
    assert ask(cast, customer=stranger).records == []
    assert stranger not in str(list(Access.objects.values()))
    assert Access.objects.get().customer_id is None


def test_an_agents_use_moves_last_recalled_at_once_a_day(cast):
    gate, invoice = remember(cast, "Has a side gate", "Pays by invoice")
    ask(cast, "gate")
    first = fresh(gate).last_recalled_at
    assert first
    with time_machine.travel(days(0.9)):
        ask(cast, "gate")
    assert fresh(gate).last_recalled_at == first
    with time_machine.travel(days(1.1)):
        ask(cast, "gate", actor=cast.reader)
    assert fresh(gate).last_recalled_at > days(1)
    assert fresh(invoice).last_recalled_at is None
    assert Access.objects.count() == 3


def test_a_profile_counts_as_use(cast):
    record = cast.write(authority="system")
    read_profile("C-1", actor=cast.agent)
    assert (Access.objects.get().route, Access.objects.get().records) == ("profile", [record.id])
    assert fresh(record).last_recalled_at


def test_an_operators_look_does_not(cast):
    record = cast.write(authority="system")
    assert ask(cast, actor=cast.operator).records == read_profile("C-1", actor=cast.operator).records == [record]
    assert explain(cast.operator, cast.customer()).recalled.records == [record]
    assert fresh(record).last_recalled_at is None
    assert Access.objects.count() == 2
