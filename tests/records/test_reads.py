"""Who looked at this customer?"""

from datetime import timedelta
from unittest import mock

import pytest
import time_machine
from django.utils import timezone

from records.db import deleted_bytes
from records.models import Read, Record
from records.reads import log_read
from records.recall.answer import Question, recall
from records.vocabulary import Way
from retention.access.report import access_report_of
from retention.access.requests import open_access_request
from retention.expiry.housekeeping import clear_leftovers
from retention.holds import place_hold
from retention.merging.merge import merge_customers
from tests.api.caller import Caller
from tests.erasing import erase

pytestmark = pytest.mark.each_database


@pytest.fixture
def operator(scene):
    return Caller(scene.secrets[scene.operator.id])


def looks(operator, customer="C-1"):
    return operator.get(f"/reads?customer={customer}")["results"]


def test_each_way_of_reading_is_listed_with_who_and_what(scene, operator):
    record, diagnosis, _ = scene.write(), scene.write(), scene.write("C-2")
    Record.objects.filter(id=diagnosis.id).update(sensitive=["health"])
    asked = open_access_request("C-1", "gdpr", identity_verified=True, actor=scene.operator)
    admin, plain, both = scene.client(), [record.id], [record.id, diagnosis.id]
    person, key = "administrator", scene.workspace.keys.get(id=scene.operator.id).name
    ways = [
        ("customer", person, plain, lambda: admin.get(scene.url("customers:detail", record.customer_id))),
        ("record", person, plain, lambda: admin.get(scene.url("records:detail", record.id))),
        ("record", person, [], lambda: admin.get(scene.url("records:detail", diagnosis.id))),
        ("list", person, plain, lambda: admin.get("/records/")),
        ("export", person, plain, lambda: admin.get("/records/?export=csv").getvalue()),
        ("export", person, [], lambda: admin.get("/customers/?export=csv").getvalue()),
        ("export", person, [], lambda: admin.post(scene.url("imports:export_records")).getvalue()),
        ("export", person, [], lambda: admin.post(scene.url("imports:export_workspace")).getvalue()),
        ("reveal", person, [diagnosis.id], lambda: admin.post("/records/reveal/", {"records": diagnosis.id})),
        ("report", person, both, lambda: admin.get(scene.url("requests:access_report", asked.id))),
        ("api", key, plain, lambda: operator.get(f"/records/{record.id}")),
        ("api", key, both, lambda: operator.get("/records")),
        ("api", key, both, lambda: operator.send("POST", "/recall", {"customer": "C-1"})),
        ("api", key, both, lambda: recall(Question(customer="C-1"), actor=scene.operator)),  # as MCP does
        ("api", key, [], lambda: operator.get("/customers")),
        ("api", key, [], lambda: operator.get("/consents?customer=C-1")),
    ]
    assert {way for way, *_ in ways} == set(Way.values)
    for number, (way, who, records, read) in enumerate(ways):
        Read.objects.all().delete()
        read()
        (entry,) = looks(operator)
        assert (entry["way"], entry["records"]) == (way, sorted(map(str, records))), number
        assert entry["actor_name"].startswith(who), number
        assert f'"{Way(way).label}"' in admin.get("/audit/reads/?customer=C-1&export=csv").getvalue().decode()


def test_agents_are_not_in_it_and_a_reload_is_one_look(scene, operator):
    record, _ = scene.write(), scene.write("C-2")
    Caller(scene.secrets[scene.agent.id]).post("/recall", {"customer": "C-1"})
    assert looks(operator) == []
    client, start = scene.client(), timezone.now().replace(second=0) + timedelta(minutes=1)
    for seconds in (0, 30, 90):
        with time_machine.travel(start + timedelta(seconds=seconds)):
            client.get(scene.url("records:detail", record.id))
    assert (len(looks(operator)), looks(operator, "C-2"), looks(operator, "nobody")) == (2, [], [])


def test_a_download_that_is_broken_off_is_logged(scene):
    scene.write()
    lines = scene.client().get("/records/?export=csv")._iterator
    next(lines), next(lines)
    lines.close()
    assert list(Read.objects.values_list("way", flat=True)) == ["export"]


def test_an_erasure_takes_the_customer_out_and_a_late_look_does_not_bring_them_back(scene, operator):
    record, other = scene.write(), scene.write("C-2")
    client = scene.client()
    client.get("/records/")
    assert "C-1" in client.get("/audit/reads/").content.decode()

    with mock.patch.object(deleted_bytes, "purge_deleted_bytes"):
        assert erase(scene, "C-1").status == "completed"
    log_read("record", {record.id: record.customer_id}, actor=scene.operator)
    assert list(Read.objects.values_list("customer_id", flat=True)) == [other.customer_id]
    assert looks(operator) == []
    assert "C-1" not in client.get("/audit/reads/").content.decode()


def test_it_has_its_own_period_and_a_hold_keeps_it(scene):
    scene.write(), scene.write("C-2")
    scene.client().get("/records/")
    place_hold("Dispute", customer="C-2", actor=scene.operator)
    for days, cleared in ((399, None), (401, 1)):
        with time_machine.travel(timezone.now() + timedelta(days=days)):
            assert clear_leftovers(scene.workspace, lambda: None).get("reads") == cleared
    assert Read.objects.get().customer_id == scene.customer("C-2").id


def test_the_customers_copy_says_when_staff_looked_and_names_none_of_them(scene):
    record = scene.write()
    scene.client().get(scene.url("records:detail", record.id))
    (entry,) = access_report_of(scene.customer())["reads"]
    assert entry | {"at": ""} == {"by": "staff", "at": "", "way": "record", "records": [str(record.id)]}


def test_looks_at_a_guest_count_for_the_account_that_they_were_merged_into(scene, operator):
    guest, _ = scene.write("guest-1"), scene.write()
    scene.client().get(scene.url("records:detail", guest.id))
    merge_customers("guest-1", "C-1", actor=scene.operator)
    assert [each["records"] for each in looks(operator)] == [[str(guest.id)]]
