import csv
import io

import pytest
import time_machine
from django.urls import reverse

from memory_admin.dashboard.audit import views
from memory_admin.dashboard.audit.filters import BY_SLUG
from records.change import change
from records.models import AuditEvent
from records.writing.correct import Correction, correct
from records.writing.write import write_records
from retention.expiry.decisions import delete_awaiting
from retention.forget import finish_forgetting, forget, withdraw_source
from tests.cast import days, draft, exists
from tests.records.importing.files import bring
from tests.retention.backups.test_every_action import actions as every_action
from tests.retention.expiry.shortcuts import add_policy, summary_of, swept


def audit(scene, **query):
    return scene.client("viewer").get(reverse("audit:index"), query)


def events(scene, **query):
    return [row.record for row in audit(scene, **query).context["table"].page.object_list]


def actions(scene, **query):
    return [event.action for event in events(scene, **query)]


def test_events_by_actor_record_and_customer(scene):
    kept, forgotten = scene.write("C-1"), scene.write("C-2")
    forget(forgotten.id, actor=scene.actor("reviewer"))
    assert actions(scene, actor=scene.actor("reviewer").id) == ["record.forgotten"]
    assert actions(scene, record=forgotten.id) == ["record.forgotten", "record.written"]
    assert [event.record_id for event in events(scene, customer="C-1")] == [kept.id]
    assert actions(scene, topic="keys") == ["key.created"]
    page = audit(scene).text
    assert reverse("records:detail", args=[kept.id]) in page
    assert reverse("records:detail", args=[forgotten.id]) not in page


def test_a_records_events_include_the_bulk_ones(scene):
    written = write_records([draft(), draft()], actor=scene.agent)
    write_records([draft(), draft()], actor=scene.agent)
    assert actions(scene, record=written[0].record.id) == ["records.written"]


def test_a_filter_that_cannot_be_read_matches_nothing(scene):
    scene.write()
    assert events(scene, record="not an id") == []
    assert "its last 8 characters" in audit(scene, record="not an id").text


def test_a_list_pages_sorts_and_exports_every_row_once(scene):
    scene.member("viewer")
    with change(scene.system) as tx:
        for _ in range(1100):
            tx.audit("sweep.cleared")
    assert [event.sequence for event in events(scene, sort="sequence", page=2)] == list(range(51, 101))
    for page in ("0", "x", "9" * 30):
        assert events(scene, page=page)[0].sequence == 1101
    exported = audit(scene, topic="retention", export="csv").getvalue().decode("utf-8-sig")
    assert [int(row["No."]) for row in csv.DictReader(io.StringIO(exported))] == list(range(1101, 1, -1))
    assert actions(scene)[0] == "list.exported"


@pytest.mark.parametrize("tamper", [lambda event: event.update(action="record.approved"), lambda event: event.delete()])
def test_tampering_shows(scene, monkeypatch, tamper):
    for _ in range(5):
        scene.write()
    client = scene.client("viewer")
    assert "The whole chain verifies: 7 events" in client.post(reverse("audit:verify"), follow=True).text
    tamper(AuditEvent.objects.filter(sequence=3))
    assert "Event 3 was changed or removed" in audit(scene).text

    monkeypatch.setattr(views, "CHECKED_AT_EACH_LOOK", 2)
    assert "Latest 2 events verified" in audit(scene).text
    page = client.post(reverse("audit:verify"), follow=True).text
    assert "event 3 was changed or removed" in page


def test_an_imported_record_can_be_followed_to_the_sweep_that_deleted_it(scene, api):
    job = bring(scene, "customer,text\nC-1,One\nC-2,Two\n")
    customer = scene.customer()
    record = customer.records.get()
    add_policy(scene, max_age_days=0)
    swept(scene)
    scene.write("C-3"), scene.write("C-4"), swept(scene)
    short = {"record": record.id.hex[-8:]}, {"customer": customer.id.hex[-8:].upper()}
    for asked in ({"customer_id": customer.id}, {"record": record.id}, {"customer": customer.id}, *short):
        assert actions(scene, **asked) == ["sweep.deleted", "records.written"]
    assert events(scene, record=record.id)[1].details["import_id"] == str(job.id)
    for asked in (f"customer_id={customer.id}", f"record_id={record.id}"):
        assert len(api.operator.get(f"/audit?{asked}")["results"]) == 2


def test_a_batch_that_names_no_customers_is_found_by_its_time(scene):
    write_records([draft("C-1"), draft("C-2")], actor=scene.agent)
    write_records([draft("C-3"), draft("C-2")], actor=scene.agent)
    for event in AuditEvent.objects.filter(action="records.written"):
        event.details.pop("customers", None)
        event.save()
    assert actions(scene, customer="C-1") == ["records.written"]


def decided(scene, record):
    add_policy(scene, authority="tool", max_age_days=0, action="review")
    swept(scene)
    delete_awaiting([record.id], "out_of_date", actor=scene.operator)


def after_the_grace_period(scene, record):
    forget(record.id, actor=scene.agent)
    with time_machine.travel(days(30)):
        finish_forgetting(scene.workspace)


@pytest.mark.parametrize(
    ("action", "delete"),
    [
        ("record.forgotten", lambda scene, record: forget(record.id, actor=scene.operator)),
        ("source.withdrawn", lambda scene, record: withdraw_source("chat", record.source_ref, actor=scene.operator)),
        ("sweep.deleted", lambda scene, _: (add_policy(scene, authority="tool", max_age_days=0), swept(scene))),
        ("disposition.deleted", decided),
        ("records.forgotten", after_the_grace_period),
    ],
)
def test_a_deletion_is_in_the_events_of_all_that_it_took_along(scene, action, delete):
    note = scene.write()
    summary, customer = summary_of(scene, note), scene.customer()
    delete(scene, note)
    assert not exists(summary)
    for asked in ({"record": note.id}, {"record": summary.id}, {"customer_id": customer.id}):
        assert actions(scene, **asked)[0] == action


def test_a_correction_has_the_event_that_made_it(scene):
    made = correct(scene.write().id, Correction(text="Really"), actor=scene.operator).record
    assert actions(scene, record=made.id) == ["record.corrected"]


def test_every_action_is_under_a_topic(scene):
    named = {action.replace("*", kind) for action in every_action() for kind in ("erasure", "access")}
    with change(scene.system) as tx:
        for action in named:
            tx.audit(action)
    client = scene.client("viewer")
    tables = [client.get(reverse("audit:index"), {"topic": topic}).context["table"] for topic in BY_SLUG]
    assert named - {row.record.action for table in tables for row in table.rows} == set()
