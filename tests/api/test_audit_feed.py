"""The feed, as a SIEM reads it, with its security events."""

import hashlib
import json
from datetime import UTC, datetime

import pytest
from django.db import transaction
from django.test import Client
from django.urls import reverse

from memory_admin_client import BrokenChain, Conflict
from records.audit.refusals import report_refusals
from records.credentials import revoke_key
from records.models import AuditEvent, RefusalTally
from retention.backups import replay_ledger
from retention.holds import place_hold
from tests.accounts.shortcuts import ada, sign_in, turn_on_totp
from tests.api.caller import Caller, Callers
from tests.client.in_process import client_of
from tests.erasing import uncompacted  # noqa: F401
from tests.retention.transfer.test_export_and_load import export, load


@pytest.fixture
def auditor(api):
    return api.key("auditor")


def test_it_gives_every_event_oldest_first_with_names_and_what_verifies_the_chain(scene, api, auditor):
    api.agent.write(), api.agent.token().write(), place_hold("Claim", customer="C-1", actor=scene.actor())
    events, page = [], {"next": "/api/v1/audit?after=0&limit=2"}
    while page["next"]:
        page = auditor.get(page["next"].partition("/api/v1")[2])
        events += page["results"]
    assert [each["sequence"] for each in events] == list(range(1, AuditEvent.objects.count() + 1))
    assert {each["actor_name"] for each in events} == {None, "agent key", "administrator@northwind.example"}
    previous = ""
    for each in events:
        assert (json.loads(each["link"])[0], hashlib.sha256(each["link"].encode()).hexdigest()) == (
            previous,
            each["digest"],
        )
        previous = each["digest"]
    assert auditor.get(f"/audit?after={len(events)}&digest={previous}") == {"results": [], "next": None}
    assert client_of(auditor).list_all("/audit", after=0, limit=2) == events
    assert auditor.get("/audit")["results"][0]["id"] == events[-1]["id"]


@pytest.mark.parametrize("query", ["digest=abc", "after=0&digest=abc", "after=-1", "after=0&action=key.created"])
def test_a_place_that_makes_no_sense_is_refused(auditor, query):
    auditor.get(f"/audit?{query}", 400)


@pytest.mark.parametrize("damage", [{"action": "record.approved"}, {"details": {}}, {"sequence": 99}])
def test_the_client_notices_a_changed_or_missing_event(api, auditor, damage):
    api.agent.write()
    assert len(client_of(auditor).audit_feed()) == 3
    AuditEvent.objects.filter(sequence=2).update(**damage)
    with pytest.raises(BrokenChain):
        client_of(auditor).audit_feed()


def test_a_reader_starts_again_when_an_export_is_loaded_and_can_verify_its_events(scene):
    for _ in range(4):
        scene.write()
    copy = load(export(scene))
    reader = client_of(Callers(copy).key("auditor"))
    events = reader.audit_feed()
    assert [each.action for each in events].count("record.written") == 4
    own = next(each for each in events if each.action == "workspace.created")
    with pytest.raises(Conflict) as raised:
        reader.audit_feed(own.place | {"after": 2})  # where it stood before the load put others in front
    assert raised.value.problem["resume"] == {"after": 0}


@pytest.mark.usefixtures("uncompacted")
@pytest.mark.parametrize("written_since", [0, 5])
@pytest.mark.parametrize("leaves_a_gap", [False, True])
def test_after_a_restore_it_says_where_to_resume(cast, api, auditor, own_ledger, run_jobs, written_since, leaves_a_gap):
    reader = client_of(auditor)
    api.agent.write(), cast.operator, run_jobs()
    shared = reader.audit_feed()[-1].place
    with transaction.atomic():
        api.agent.write(), api.agent.write()
        if leaves_a_gap:
            place_hold("Claim", customer="C-1", actor=cast.operator), run_jobs()
        lost = reader.audit_feed(shared)[-1].place
        transaction.set_rollback(True)
    replay_ledger()
    for _ in range(written_since):
        api.agent.write()

    with pytest.raises(Conflict) as raised:
        reader.audit_feed(lost)
    assert (raised.value.code, raised.value.problem["resume"]) == ("log_rewound", shared)
    without_id = auditor.get(f"/audit?after={lost['after']}&digest={lost['digest']}", 409)
    assert without_id["resume"] == (shared if leaves_a_gap else {"after": 0})
    assert (raised.value.problem["exact"], without_id["exact"]) == (True, False)
    assert "`id`" in without_id["detail"]
    assert ("from the start" in without_id["detail"]) is not leaves_a_gap
    assert [each.action for each in reader.audit_feed(shared)].count("record.written") == written_since


def refusals(auditor):
    report_refusals()
    events = client_of(auditor).audit_feed()
    found = (each for each in events if each.action in ("key.refused", "member.sign_in_failed"))
    return [(each.actor_name, each.details["code"], each.details["count"]) for each in found]


def test_a_flood_of_refusals_makes_two_events_a_minute_that_count_them_all(cast, api, auditor, time_machine, outsider):
    time_machine.move_to(datetime(2030, 1, 1, 9, 0, 5, tzinfo=UTC), tick=False)
    revoke_key(cast.agent.id, actor=cast.system)
    for _ in range(20):
        api.agent.get("/fields", 401), Caller("mak_unknown").get("/fields", 401), report_refusals()
    Callers(outsider).reader.get("/records", 403)
    assert refusals(auditor) == [("agent key", "credential_revoked", 1)]
    time_machine.shift(55)
    assert refusals(auditor)[1:] == [("agent key", "credential_revoked", 19)]
    assert not RefusalTally.objects.exists()
    api.reader.get("/records", 403)
    assert refusals(auditor)[2:] == [("reader key", "forbidden", 1)]
    assert auditor.get("/audit/verify?last=50")["ok"]


def test_failed_sign_ins_are_events_of_the_members_workspace(workspace, auditor, run_jobs, time_machine):
    time_machine.move_to(datetime(2030, 1, 1, 9, 0, 5, tzinfo=UTC), tick=False)
    turn_on_totp(ada(workspace))
    sign_in(browser := Client())
    browser.post(reverse("mfa_authenticate"), {"code": "000000"})
    sign_in(email="nobody@northwind.example")
    for _ in range(7):
        sign_in(email="ADA@northwind.example", password="a wrong guess")
    assert "records.report_refusals" in run_jobs()
    assert refusals(auditor) == [
        ("Ada", "wrong_code", 1),
        ("Ada", "wrong_password", 5),
        ("Ada", "too_many_attempts", 2),
    ]
