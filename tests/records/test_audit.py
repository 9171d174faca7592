import pytest
from django.core import serializers
from django.core.management import CommandError, call_command

from records.audit.chain import verify_chain
from records.change import change
from records.customers.cases import close_case
from records.customers.details import describe_customer
from records.models import AuditEvent
from records.review.decisions import approve, reject
from records.writing.correct import Correction, correct
from records.writing.fields import declare_field
from records.writing.sources import publish_source
from retention.forget import forget, undo_forgetting, withdraw_source
from retention.holds import place_hold, release_hold
from tests.cast import days, marker


def test_every_change_has_an_event_and_no_event_has_a_users_words(cast):
    word, operator = marker(), cast.operator
    named = {"text": word, "key": word, "source_system": word, "source_ref": word, "case": word, "purpose": word}
    candidates = [cast.write(word, category="fact", text=f"{word} {number}") for number in range(2)]
    record, hold = cast.write(word, **named), place_hold(word, customer=word, actor=operator)
    changes = [
        lambda: cast.write(word, text=word),
        lambda: describe_customer(word, name=word, actor=operator),
        lambda: declare_field(word, {"enum": [word]}, "low", actor=operator),
        lambda: approve(candidates[0].id, actor=operator),
        lambda: reject(candidates[1].id, word, actor=operator),
        lambda: correct(candidates[0].id, Correction(text=f"{word}!", reason=word), actor=operator),
        lambda: forget(record.id, actor=cast.agent),
        lambda: undo_forgetting(record.id, actor=operator),
        lambda: publish_source(word, word, word, actor=operator),
        lambda: close_case(word, word, actor=operator),
        lambda: release_hold(hold.id, actor=operator),
        lambda: forget(candidates[1].id, actor=operator),
        lambda: withdraw_source(word, word, actor=operator),
    ]
    for make in changes:
        before = AuditEvent.objects.count()
        make()
        assert AuditEvent.objects.count() > before
    assert word not in serializers.serialize("json", AuditEvent.objects.all())
    assert verify_chain(cast.workspace).ok


@pytest.mark.parametrize("reason", ["Not ours", ["Not ours"], {"code": "Not ours"}, {"Not ours": 1}])
def test_an_event_refuses_prose(cast, reason):
    with pytest.raises(TypeError), change(cast.system) as tx:
        tx.audit("record.rejected", reason=reason)


def test_a_failed_step_leaves_no_event(cast):
    with change(cast.system) as tx:
        tx.audit("kept")
        try:
            with change(cast.system) as step:
                step.audit("undone")
                raise LookupError
        except LookupError:
            pass
    assert list(AuditEvent.objects.values_list("action", flat=True)) == ["kept"]


@pytest.mark.parametrize(
    "tamper",
    [
        lambda events: events.filter(sequence=2).update(action="record.approved"),
        lambda events: events.filter(sequence=2).update(details={"state": "candidate"}),
        lambda events: events.filter(sequence=2).update(at=days(-1)),
        lambda events: events.filter(sequence=2).update(actor_id=None),
        lambda events: events.filter(sequence=1).delete(),
        lambda events: events.filter(sequence=2).delete(),
        lambda events: events.filter(sequence=4).delete(),
    ],
    ids=["action", "details", "time", "actor", "first removed", "middle removed", "last removed"],
)
@pytest.mark.usefixtures("own_ledger")
def test_an_edited_or_removed_event_fails_verification(cast, capsys, tamper):
    for _ in range(3):
        cast.write()
    call_command("verify_audit")
    assert "4 events verified" in capsys.readouterr().out
    tamper(AuditEvent.objects)
    with pytest.raises(CommandError):
        call_command("verify_audit")
