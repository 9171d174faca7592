"""One request's way through the outside copies, whatever their kind."""

import sqlite3
import uuid
from contextlib import closing
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from records.actor import Actor
from records.errors import Conflict, Forbidden, NotFound
from records.models import AuditEvent, Workspace
from retention.connectors import Subject
from retention.connectors.calls import try_connector
from retention.connectors.copies import Progress, confirm_copy, erase_copies, retry_copies
from retention.connectors.sql import SqlTable
from retention.connectors.status import copies_of, count_copies, failing_connectors, receipt_lines
from tests.retention.connectors.servers import SECRET

REQUEST = uuid.uuid4()
AVA = Subject(("C-1",))


@pytest.fixture
def crm(tmp_path, declare):
    """A store that is down until something is put in it."""
    path = tmp_path / "crm.sqlite3"
    declare("sql", name="crm", label="CRM notes", path=path, table="notes", column="owner")

    def put(*owners):
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS notes (owner)")
            database.executemany("INSERT INTO notes VALUES (?)", [[owner] for owner in owners])

    return put


def test_with_nothing_declared_there_is_nothing_to_wait_for(shop, declare):
    assert erase_copies(shop, REQUEST, AVA) == Progress(done=True, retry_at=None)
    assert receipt_lines(REQUEST) == []


def test_a_store_that_is_down_is_retried_ever_more_slowly_until_it_is_back(shop, crm):
    waits = []
    with time_machine.travel(timezone.now(), tick=False) as clock:
        for _ in range(12):
            progress = erase_copies(shop, REQUEST, AVA)
            assert erase_copies(shop, REQUEST, AVA) == progress  # not due yet
            waits.append((progress.retry_at - timezone.now()).total_seconds())
            clock.move_to(progress.retry_at)
        assert (waits[:3], waits[-1]) == ([5, 10, 20], 3600)
        assert [each.connector.name for each in failing_connectors(shop)] == ["crm"]
        crm("C-1", "C-1", "C-2")
        assert erase_copies(shop, REQUEST, AVA).done

    (line,) = receipt_lines(REQUEST)
    assert (line["label"], line["found"], line["remaining"], line["verified_by"]) == ("CRM notes", 2, 0, "recount")
    assert failing_connectors(shop) == []
    assert [event.action for event in AuditEvent.objects.order_by("sequence")] == ["copy.failed", "copy.erased"]


@pytest.mark.parametrize(
    "nudge", [lambda actor: retry_copies(REQUEST, actor=actor), lambda actor: try_connector("crm", actor=actor)]
)
def test_a_person_need_not_wait_for_the_next_retry(shop, crm, nudge):
    erase_copies(shop, REQUEST, AVA)
    crm("C-1")
    nudge(Actor.system(shop))
    assert erase_copies(shop, REQUEST, AVA).done


@pytest.mark.parametrize(
    "entry",
    [
        {"kind": "sql", "url": "postgresql://me:hunter2@{at}/crm", "table": "notes", "column": "owner"},
        {"kind": "redis", "url": "redis://:hunter2@{at}", "keys": ["{customer}"]},
        {"kind": "webhook", "url": "http://{at}/hunter2", "secret": SECRET},
        {"kind": "langgraph", "url": "postgresql://me:hunter2@{at}/crm", "namespace": ["{customer}"]},
        {"kind": "mem0", "url": "postgresql://me:hunter2@{at}/crm", "vector_store": "pgvector", "history": "/unused"},
        pytest.param(
            {"kind": "qdrant", "url": "http://{at}/hunter2", "collection": "notes", "field": "user"},
            marks=pytest.mark.peers,
        ),
    ],
    ids=lambda entry: entry["kind"],
)
@pytest.mark.parametrize(
    ("port", "timeout", "fault"), [("closed_port", 30, "unreachable"), ("silent_port", 0.2, "timeout")]
)
def test_a_server_that_refuses_or_hangs_fails_and_leaks_nothing(
    declare, erase, request, caplog, entry, port, timeout, fault
):
    url = entry["url"].format(at=f"127.0.0.1:{request.getfixturevalue(port)}")
    declare(**entry | {"url": url}, timeout=timeout)
    copy = erase("C-secret")
    assert (copy.fault, copy.attempts) == (fault, 1)
    assert copy.retry_at
    assert not any(word in f"{caplog.text} {vars(copy)}" for word in ("hunter2", "127.0.0.1", "C-secret"))


def test_the_count_survives_a_crash_after_the_delete(shop, crm, monkeypatch):
    crm("C-1", "C-1")
    with monkeypatch.context() as dying:
        dying.setattr(SqlTable, "caveat", lambda _: 1 / 0)
        assert not erase_copies(shop, REQUEST, AVA).done
    retry_copies(REQUEST, actor=Actor.system(shop))
    assert erase_copies(shop, REQUEST, AVA).done
    assert receipt_lines(REQUEST)[0]["found"] == 2


def test_an_id_that_a_hold_kept_back_is_erased_later_and_the_counts_add_up(shop, crm):
    crm("C-1", "web-9", "web-9")
    erase_copies(shop, REQUEST, AVA)
    assert erase_copies(shop, REQUEST, Subject(("C-1", "web-9"))).done
    assert receipt_lines(REQUEST)[0]["found"] == 3


def test_a_manual_task_waits_for_a_privacy_officer_and_the_other_stores_are_then_counted_again(shop, crm, declare):
    declare("manual", name="paper", instructions="Shred the folder.")
    officer = Actor.for_member(shop, uuid.uuid4(), "privacy_officer")
    crm("C-1")
    assert erase_copies(shop, REQUEST, AVA) == Progress(done=False, retry_at=None)
    with pytest.raises(Forbidden):
        confirm_copy(REQUEST, "paper", actor=Actor.for_member(shop, uuid.uuid4(), "reviewer"))
    with pytest.raises(NotFound):
        confirm_copy(REQUEST, "paper", actor=Actor.system(Workspace.objects.create(slug="another")))

    crm("C-1")  # the application wrote again meanwhile
    with time_machine.travel(timezone.now() + timedelta(days=2)):
        confirm_copy(REQUEST, "paper", actor=officer)
        assert erase_copies(shop, REQUEST, AVA).done

    assert [(line["found"], line["verified_by"]) for line in receipt_lines(REQUEST)] == [
        (2, "recount"),
        (None, "person"),
    ]
    assert count_copies(shop, AVA)[0].count == 0


def test_a_store_is_counted_again_however_short_the_wait_for_another(shop, crm, declare):
    declare("manual", name="paper", instructions="Shred the folder.")
    crm("C-1")
    erase_copies(shop, REQUEST, AVA)
    crm("C-1")
    confirm_copy(REQUEST, "paper", actor=Actor.system(shop))
    assert (erase_copies(shop, REQUEST, AVA).done, count_copies(shop, AVA)[0].count) == (True, 0)


def test_a_failing_store_cannot_be_ticked_off_and_removing_it_takes_a_persons_word(shop, crm, settings):
    erase_copies(shop, REQUEST, AVA)
    with pytest.raises(Conflict):
        confirm_copy(REQUEST, "crm", actor=Actor.system(shop))
    settings.CONNECTORS_FILE.unlink()
    assert erase_copies(shop, REQUEST, AVA) == Progress(done=False, retry_at=None)
    confirm_copy(REQUEST, "crm", actor=Actor.system(shop))
    assert erase_copies(shop, REQUEST, AVA).done


def test_a_repaired_file_leaves_no_line_of_its_own(shop, crm, settings):
    crm("C-1")
    good = settings.CONNECTORS_FILE.read_text()
    settings.CONNECTORS_FILE.write_text(good + "[[")
    assert not erase_copies(shop, REQUEST, AVA).done
    settings.CONNECTORS_FILE.write_text(good)
    assert erase_copies(shop, REQUEST, AVA).done
    assert [copy.connector for copy in copies_of(REQUEST)] == ["crm"]


def test_a_preview_counts_what_it_can_and_says_what_it_cannot(shop, crm, declare, closed_port):
    crm("C-1", "C-2")
    declare("manual", instructions="Shred the folder.")
    declare("redis", url=f"redis://127.0.0.1:{closed_port}", keys=["{customer}"])
    counts = [(each.count, bool(each.error)) for each in count_copies(shop, AVA)]
    assert counts == [(1, False), (None, False), (None, True)]
