"""What a receiver hears of real changes."""

import pytest
import time_machine

from records.models import Announcement
from records.purposes import declare_purpose
from records.review.stale import confirm
from records.writing.correct import Correction, correct
from records.writing.fields import declare_field
from records.writing.sources import publish_source
from retention.connectors.announcements import deliver_announcements
from retention.consent import record_answer
from retention.expiry.decisions import delete_awaiting
from retention.forget import forget
from retention.holds import place_hold
from retention.restrictions import lift_restriction, place_restriction
from tests.cast import days
from tests.retention.connectors.servers import SECRET
from tests.retention.expiry.shortcuts import add_policy, summary_of, swept


@pytest.fixture
def shop(workspace):
    return workspace


@pytest.fixture
def heard(declare, receiver, run_jobs):
    declare("webhook", url=receiver.url, secret=SECRET)

    def heard():
        """Since it was last asked."""
        run_jobs(), deliver_announcements()
        messages, receiver.messages = receiver.messages, []
        return {each["type"]: each["data"] for each in messages}

    return heard


def about(*records, **more):
    return {"workspace": "northwind", "customer": "C-1", "record_ids": [str(each.id) for each in records], **more}


def test_a_correction_and_the_summary_that_it_makes_stale(cast, heard):
    wrong = cast.write()
    summary = cast.write(category="summary", derived_from=(wrong.id,))
    assert heard() == {}
    right = correct(wrong.id, Correction(text="Has a cat"), actor=cast.operator).record
    assert heard() == {"record.corrected": about(wrong, replaced_by=str(right.id)), "record.stale": about(summary)}


@pytest.mark.parametrize("who", ["operator", "agent"])
def test_a_forgotten_record_is_announced_once(cast, heard, who):
    record = cast.write()
    forget(record.id, actor=getattr(cast, who))
    assert heard() == {"record.forgotten": about(record)}
    with time_machine.travel(days(4)):
        assert heard() == {}


def test_a_change_that_is_dated_ahead_is_announced_when_it_makes_the_summary_stale(cast, heard):
    declare_field("language", {"enum": ["en", "ar"]}, "low", actor=cast.operator)
    language = {"category": "preference", "authority": "staff", "key": "language"}
    summary = cast.write(category="summary", derived_from=(cast.write(**language, value="en").id,))
    cast.write(**language, value="ar", valid_from=days(10))
    assert heard() == {}
    with time_machine.travel(days(11)):
        assert heard() == {"record.stale": about(summary)}


@pytest.mark.parametrize("confirmed", [1, 2])
def test_a_record_that_is_no_longer_stale_is_left_out(cast, heard, confirmed):
    source = {"authority": "system", "source_system": "crm", "source_ref": "terms", "source_version": "1"}
    records = [cast.write(**source), cast.write(**source)]
    publish_source("crm", "terms", "2", actor=cast.source)
    for record in records[:confirmed]:
        confirm(record.id, actor=cast.operator)
    assert heard() == ({"record.stale": about(records[1])} if confirmed == 1 else {})


@pytest.mark.parametrize("action", ["delete", "review"])
def test_what_retention_deletes_is_announced_with_what_it_takes_along(cast, heard, action):
    add_policy(cast, authority="tool", idle_days=30, action=action)
    due, held = cast.write(), cast.write("C-2")
    summary = summary_of(cast, due)
    place_hold("Dispute", record_id=held.id, actor=cast.operator)
    with time_machine.travel(days(31)):
        swept(cast)
        if action == "review":
            assert heard() == {}
            delete_awaiting([due.id], "out_of_date", actor=cast.operator)
        swept(cast)  # which must keep the customer's id for the message
        assert heard() == {"record.forgotten": about(*sorted([due, summary], key=lambda each: each.id))}


def test_a_sweep_queues_nothing_where_nobody_subscribes(cast, declare, receiver):
    declare("webhook", url=receiver.url, secret=SECRET, events=["customer.erase"])
    add_policy(cast, authority="tool", idle_days=30)
    cast.write()
    with time_machine.travel(days(31)):
        assert (swept(cast).deleted, Announcement.objects.count()) == (1, 0)


def test_a_sweep_in_batches_still_sends_few_messages_for_a_customer(cast, heard, monkeypatch):
    monkeypatch.setattr("retention.expiry.sweep.BATCH_SIZE", 3)
    add_policy(cast, authority="tool", idle_days=30)
    for customer in ["C-1", "C-2", "C-3"] * 3:
        cast.write(customer)
    with time_machine.travel(days(31)):
        swept(cast)
    assert [len(each.details["record_ids"]) for each in Announcement.objects.all()] == [3, 3, 3]


def test_answers_and_restrictions(cast, heard):
    declare_purpose("offers", "consent", "Offers by mail", actor=cast.operator)
    who = {"workspace": "northwind", "customer": "C-1"}

    def answer(given):
        consent = record_answer("C-1", "offers", given, "form", actor=cast.agent).consent
        return who | {"purpose": "offers", "answered_at": consent.answered_at.isoformat()}

    yes = answer(True)
    assert heard() == {"consent.given": yes}
    note, no = cast.write(purpose="offers"), answer(False)
    assert heard() == {"consent.withdrawn": no, "record.forgotten": about(note)}
    _, no = answer(True), answer(False)
    assert heard() == {"consent.withdrawn": no}

    restriction = place_restriction("C-1", "Contested", actor=cast.operator)
    assert heard() == {"restriction.placed": who | {"restriction": str(restriction.id), "restricted": True}}
    lift_restriction(restriction.id, actor=cast.operator)
    assert heard() == {"restriction.lifted": who | {"restriction": str(restriction.id), "restricted": False}}
