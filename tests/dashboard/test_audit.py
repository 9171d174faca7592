import csv
import io

import pytest
from django.urls import reverse

from memory_admin.dashboard.audit import views
from records.change import change
from records.models import AuditEvent
from records.writing.write import write_records
from retention.forget import forget
from tests.cast import draft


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
    assert "Enter a valid UUID" in audit(scene, record="not an id").text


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
