import pytest
from django.test import Client

from retention.expiry.schedule import set_schedule
from retention.models import Policy
from tests.cast import exists
from tests.retention.expiry.shortcuts import DAY, add_policy, swept

NOTES = {"name": "Notes", "category": "observation", "max_age_days": 30}


def call(cast, method, path, body=None, actor=None, **headers):
    headers["Authorization"] = f"Bearer {cast.secrets[(actor or cast.operator).id]}"
    send = getattr(Client(headers=headers), method)
    return send(f"/api/v1{path}", **({} if body is None else {"data": body, "content_type": "application/json"}))


def test_preview_save_and_sweep(cast, clock, run_jobs):
    record = cast.write(text="Prefers the side door")
    clock.shift(30 * DAY)

    preview = call(cast, "post", "/policies/preview", NOTES).json()
    assert (preview["delete_now"], preview["samples"][0]["text"]) == (1, "Prefers the side door")
    saved = call(cast, "post", "/policies", NOTES)
    assert saved.status_code == 201
    deletion = call(cast, "get", f"/records/{record.id}/retention").json()
    assert (deletion["policy"], deletion["goes_at"]) == (saved.json()["id"], "2031-02-14T12:00:00Z")

    asked = call(cast, "post", "/sweeps", {})
    assert (asked.status_code, asked.json()["status"], exists(record)) == (202, "queued", True)
    run_jobs()
    run = call(cast, "get", f"/sweeps/{asked.json()['id']}").json()
    assert (run["status"], run["deleted"], exists(record)) == ("completed", 1, False)
    assert call(cast, "get", "/sweeps").json()["results"] == [run]


def test_edit_and_remove_each_with_its_preview(cast, clock):
    cast.write()
    clock.shift(20 * DAY)
    path = f"/policies/{add_policy(cast, max_age_days=10).id}"

    assert call(cast, "get", f"{path}/removal-preview").json()["spared"] == 1
    assert call(cast, "post", f"{path}/preview", NOTES).json()["delete_later"] == 1
    edited = call(cast, "put", path, NOTES).json()
    assert edited.items() >= NOTES.items()
    assert call(cast, "get", "/policies").json()["results"] == [edited] == [call(cast, "get", path).json()]
    assert call(cast, "delete", path).status_code == 204
    assert call(cast, "get", path).status_code == 404


def test_a_monitor_and_the_overview_learn_that_a_sweep_is_late(scene, clock):
    set_schedule("interval", every_minutes=60, actor=scene.operator)
    swept(scene)
    assert call(scene, "get", "/sweeps/health").json()["warning"] is None
    clock.shift(DAY)
    health = call(scene, "get", "/sweeps/health").json()
    assert (health["late"], health["failed"], health["last_completed_at"]) == (True, False, "2031-01-15T12:00:00Z")
    assert health["warning"] in scene.client("viewer").get("/").text


def test_a_repeated_request_adds_one_policy(cast):
    first, second = (call(cast, "post", "/policies", NOTES, **{"Idempotency-Key": "k"}).json() for _ in range(2))
    assert first == second
    assert Policy.objects.count() == 1


def test_decisions(cast, clock):
    add_policy(cast, max_age_days=0, action="review")
    doomed, kept = cast.write(), cast.write()
    swept(cast)
    assert len(call(cast, "get", "/dispositions").json()["results"]) == 2

    deleted = call(cast, "post", "/dispositions/delete", {"records": [doomed.id], "reason": "out_of_date"})
    both = {"records": [doomed.id, kept.id], "days": 30, "reason": "open_matter"}
    assert deleted.json() == {"decided": 1, "derived": 0, "skipped": 0}
    assert call(cast, "post", "/dispositions/extend", both).json() == {"decided": 1, "derived": 0, "skipped": 1}
    assert (exists(doomed), exists(kept)) == (False, True)
    assert call(cast, "get", "/dispositions").json()["results"] == []


@pytest.mark.parametrize("fault", [{"max_age_days": "30"}, {"max_age_days": -1}, {"purpose": ""}, {"catagory": "fact"}])
def test_a_fault_is_named_and_stores_nothing(cast, fault):
    reply = call(cast, "post", "/policies", NOTES | fault)
    assert reply.status_code == 400
    assert next(iter(fault)) in reply.json()["detail"]
    assert not Policy.objects.exists()


def test_only_this_workspaces_operators_reach_the_routes(cast, outsider):
    policy, run = add_policy(cast, max_age_days=1), swept(cast)
    for path in ("/policies", "/policies/preview", "/sweeps", "/dispositions/delete", "/dispositions/extend"):
        assert call(cast, "post", path, NOTES, actor=cast.agent).status_code == 403
    for path in (f"/policies/{policy.id}", f"/sweeps/{run.id}", f"/records/{cast.write().id}/retention"):
        assert call(cast, "get", path, actor=cast.agent).status_code == 403
        assert call(outsider, "get", path).status_code == 404
