import uuid
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from records.actor import Actor
from records.models import Announcement, Customer
from retention.connectors import Subject
from retention.connectors.announcements import deliver_due
from retention.connectors.calls import try_connector
from retention.connectors.copies import erase_copies
from retention.connectors.status import copies_of, declared_copies
from tests.retention.connectors.servers import SECRET

AVA = Subject(("C-1", 'عميل "2"'), emails=("ava@example.com",))


def later(**delta):
    return time_machine.travel(timezone.now() + timedelta(**delta))


def announce(workspace, kind="record.corrected", customer=None):
    now = timezone.now()
    return Announcement.objects.create(
        workspace=workspace, kind=kind, customer_id=customer, details={"record_ids": ["r"]}, created_at=now, due_at=now
    )


def test_an_erasure_is_signed_and_keeps_its_id_across_retries(shop, declare, receiver):
    declare("webhook", url=receiver.url, secret=SECRET)
    request_id, receiver.status = uuid.uuid4(), 503
    assert not erase_copies(shop, request_id, AVA).done
    receiver.status = 204
    with later(minutes=1):
        assert erase_copies(shop, request_id, AVA).done

    first, second = receiver.messages
    assert (first["id"], first["type"]) == (second["id"], "customer.erase")
    assert second["data"] == {"workspace": "shop", "request": str(request_id), "customers": list(AVA.ids)}
    (copy,) = copies_of(request_id)
    assert (copy.verified_by, copy.found, copy.remaining) == ("acknowledgement", None, None)


def test_a_receiver_may_count_and_ask_for_contacts(shop, declare, receiver):
    declare("webhook", url=receiver.url, secret=SECRET, counts=True, send_contacts=True)
    request_id, receiver.count = uuid.uuid4(), 3
    erase_copies(shop, request_id, AVA)
    (copy,) = copies_of(request_id)
    assert (copy.verified_by, copy.found, copy.remaining) == ("recount", 3, 0)
    assert receiver.messages[1]["data"]["emails"] == ["ava@example.com"]


def test_a_receiver_that_says_yes_and_keeps_the_data_is_not_believed(declare, receiver, erase):
    declare("webhook", url=receiver.url, secret=SECRET, counts=True)
    receiver.count, receiver.status = 3, 200
    copy = erase("C-1")
    assert (copy.status, copy.fault, copy.remaining) == ("failing", "still_there", 3)


def test_an_erasure_that_is_sent_again_because_of_the_count_is_a_new_message(shop, declare, receiver):
    declare("webhook", url=receiver.url, secret=SECRET, counts=True)
    request_id, receiver.count = uuid.uuid4(), 3
    for minutes, receiver.status in enumerate([200, 503, 204]):
        with later(minutes=minutes):
            progress = erase_copies(shop, request_id, AVA)
    first, second, retry = (each["id"] for each in receiver.messages if each["type"] == "customer.erase")
    assert (progress.done, first != second, second == retry) == (True, True, True)


def test_a_redirect_is_a_failure_and_is_not_followed(declare, receiver, erase):
    declare("webhook", url=receiver.url, secret=SECRET)
    receiver.status = 307
    assert (erase("C-1").fault, len(receiver.messages)) == ("rejected", 1)


def test_a_wrong_secret_is_refused(declare, receiver, erase):
    declare("webhook", url=receiver.url, secret="A" * 32)
    assert erase("C-1").fault == "denied"


def test_after_410_nothing_is_sent_until_a_test_passes(shop, declare, receiver, erase):
    declare("webhook", url=receiver.url, secret=SECRET)
    receiver.status = 410
    assert [erase("C-1").fault, erase("C-2").fault] == ["gone", "gone"]
    announce(shop)
    deliver_due()
    assert len(receiver.messages) == 1
    receiver.status = 204
    try_connector("webhook", actor=Actor.system(shop))
    assert erase("C-3").status == "done"


def test_announcements_reach_their_subscribers_and_the_rest_are_dropped(shop, declare, receiver):
    declare("webhook", url=receiver.url, secret=SECRET, events=["record.corrected"])
    declare("webhook", url=receiver.url, secret=SECRET, workspace="another")
    corrected = announce(shop, customer=Customer.objects.create(workspace=shop, external_id="C-1").id)
    announce(shop, "record.stale")

    assert deliver_due() is False

    (message,) = receiver.messages
    assert (message["id"], message["type"]) == (str(corrected.id), "record.corrected")
    assert message["data"] == {"workspace": "shop", "customer": "C-1", "record_ids": ["r"]}
    assert not Announcement.objects.exists()
    assert declared_copies(shop) == []


def test_one_subscriber_being_down_repeats_nothing_to_another(shop, declare, receiver, closed_port):
    declare("webhook", name="down", url=f"http://127.0.0.1:{closed_port}", secret=SECRET)
    declare("webhook", name="up", url=receiver.url, secret=SECRET)
    ids = [str(announce(shop).id) for _ in range(3)]
    deliver_due()
    with later(minutes=1):
        deliver_due()
    assert [message["id"] for message in receiver.messages] == ids
    assert list(Announcement.objects.values_list("attempts", flat=True)) == [2, 2, 2]

    Announcement.objects.update(attempts=70)
    with later(days=4):
        deliver_due()
    assert not Announcement.objects.exists()


@pytest.mark.parametrize(("entry", "kept"), [({"kind": "webhook", "url": "ftp://x"}, True), (None, False)])
def test_announcements_wait_for_a_broken_file_and_not_for_an_absent_one(shop, declare, entry, kept):
    if entry:
        declare(**entry)
    announce(shop)
    deliver_due()
    assert Announcement.objects.exists() is kept
