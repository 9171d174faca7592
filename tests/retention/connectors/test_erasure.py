"""Whole erasure requests, through to the lines of the receipt."""

import pytest
import redis
import time_machine
from django.urls import reverse

from retention.erasure import job
from retention.holds import place_hold, release_hold
from tests.api.caller import Caller
from tests.cast import days
from tests.dashboard.reading import told, words
from tests.erasing import approve, erase, run, uncompacted, verified  # noqa: F401
from tests.installation import scratch_redis, wait_for
from tests.retention.connectors.entries import entry
from tests.retention.connectors.servers import SECRET


@pytest.fixture
def shop(workspace):
    return workspace


@pytest.mark.services
@pytest.mark.usefixtures("uncompacted")
def test_a_store_that_shuts_us_out_shows_on_the_pages_and_a_passed_test_finishes_the_request(
    scene, declare, receiver, run_jobs, tmp_path
):
    scene.write()
    officer = scene.client("privacy_officer")
    with scratch_redis(tmp_path) as url, redis.Redis.from_url(url) as cache:
        cache.mset({"chat:C-1:1": "Hello", "chat:C-1:2": "Goodbye", "chat:C-2:1": "Hello"})
        declare("redis", label="Chat cache", url=url, keys=["chat:{customer}:*"])
        declare("webhook", label="Shop", url=receiver.url, secret=SECRET)
        cache.config_set("requirepass", "rotated")

        request = erase(scene)
        with time_machine.travel(days(0.001)):
            assert (run(request).status, request.receipt) == ("waiting", None)
        assert "Chat cache is failing. It refused the credentials" in words(officer.get(reverse("overview:index")))
        page = words(officer.get(reverse("connectors:index")))
        assert all(each in page for each in ("Chat cache Failing", "1 erasure waits for it", "Shop Working"))
        assert "failed its test" in told(officer.post(reverse("connectors:test", args=["redis"])))
        run_jobs()

        cache.config_set("requirepass", "")
        assert "passed its test" in told(officer.post(reverse("connectors:test", args=["redis"])))
        run_jobs()
        assert cache.keys() == [b"chat:C-2:1"]

    request.refresh_from_db()
    lines = request.receipt["outside_copies"]["copies"]
    assert [(each["label"], each["found"], each["remaining"], each["verified_by"]) for each in lines] == [
        ("Chat cache", 2, 0, "recount"),
        ("Shop", None, None, "acknowledgement"),
    ]
    assert "append-only files" in lines[0]["detail"]
    assert [message["type"] for message in receiver.messages] == ["customer.erase", "request.completed"]
    assert "is failing" not in words(officer.get(reverse("overview:index")))


@pytest.mark.usefixtures("uncompacted")
def test_what_a_copy_got_during_a_hold_goes_at_its_release(cast, declare, receiver):
    declare("webhook", name="counting", url=receiver.url, secret=SECRET, counts=True)
    declare("webhook", name="acknowledging", url=receiver.url, secret=SECRET)
    hold = place_hold("Dispute", record_id=cast.write().id, actor=cast.operator)
    request = erase(cast)
    assert request.status == "held"

    receiver.count = 1
    release_hold(hold.id, actor=cast.operator)
    assert (run(request).status, receiver.count) == ("completed", 0)
    assert [each["found"] for each in request.receipt["outside_copies"]["copies"]] == [1, None]
    assert len({each["id"] for each in receiver.messages if each["type"] == "customer.erase"}) == 4


@pytest.mark.usefixtures("uncompacted")
def test_what_a_copy_got_while_the_job_lay_still_goes_too(cast, declare, receiver, monkeypatch):
    declare("webhook", url=receiver.url, secret=SECRET, counts=True)
    cast.write()
    request = approve(cast, verified(cast))
    with monkeypatch.context() as dying:
        dying.setitem(job.IN_DATABASE, "check", lambda *_: 1 / 0)
        job.run_erasures()
    receiver.count = 1
    assert (run(request).status, receiver.count) == ("completed", 0)


@pytest.mark.process
def test_a_real_worker_announces_and_finishes_by_itself_once_a_receiver_is_back(install, receiver):
    installation = install()
    (installation.home / "connectors.toml").write_text(entry("webhook", url=receiver.url, secret=SECRET))
    operator = Caller(installation.key("operator"), installation.url)
    installation.serve()
    mistake, _ = operator.write(authority="staff"), operator.write(authority="staff")
    operator.post(f"/records/{mistake['id']}/forget")
    (message,) = wait_for(lambda: receiver.messages, "the announcement")
    assert (message["type"], message["data"]["record_ids"]) == ("record.forgotten", [mistake["id"]])

    receiver.status = 503
    opened = operator.post("/erasures", {"customer": "C-1", "regime": "gdpr", "identity_verified": True}, 201)
    route = f"/erasures/{opened['id']}"
    operator.post(f"{route}/approve", {"digest": operator.get(f"{route}/preview")["digest"]}, 202)
    wait_for(lambda: operator.get(route)["status"] == "waiting", "the first attempt")
    operator.get(f"{route}/receipt", 409)
    receiver.status = 204
    wait_for(lambda: operator.get(route)["status"] == "completed", "the retry")
    (line,) = operator.get(f"{route}/receipt")["outside_copies"]["copies"]
    assert (line["name"], line["verified_by"]) == ("webhook", "acknowledgement")
