"""The examples of docs/connect.md, against a real server."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import SimpleNamespace

import httpx
import pytest

from memory_admin_client import Client, Unreachable
from tests.api.caller import Caller, record
from tests.installation import wait_for
from tests.retention.backups.test_restore import back_up, put_back
from tests.retention.connectors.servers import SECRET, Handler, serving
from tests.snippets import snippets

pytestmark = pytest.mark.process
DOC = "docs/connect.md"
KEYS = """
from records.models import Workspace
from records.review.plan import set_plan
from tests.cast import Cast
cast = Cast(Workspace.objects.get())
set_plan(sample_percent=0, actor=cast.system)  # a spot check would add an event at random
print(*(cast.secrets[cast.key(role).id] for role in ("source", "privacy", "auditor", "operator")))
"""


@pytest.fixture
def connect(monkeypatch):
    """Returns the three examples, and an operator."""

    def connect(installation):
        *keys, operator = installation.python(KEYS).split()
        variables = dict(zip(("CRM_KEY", "PORTAL_KEY", "SIEM_KEY"), keys, strict=True))
        variables |= {"MEMORY_ADMIN_URL": installation.url, "PORTAL_WEBHOOK_SECRET": SECRET, "no_proxy": "127.0.0.1"}
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        exec("\n".join(snippets(DOC, "python")), defined := {})
        return SimpleNamespace(**defined), Caller(operator, installation.url)

    return connect


class Hook(Handler):
    def do_POST(self):
        ticket, outcome, receipt = self.server.on_webhook(self.body(), dict(self.headers))
        self.server.ended[ticket] = (outcome, receipt and receipt["counts"]["records"])
        self.reply(204)


def test_a_portal_takes_forty_requests_to_their_receipts_and_the_doubtful_wait(install, connect):
    installation = install()
    examples, officer = connect(installation)
    with serving(Hook) as hook:
        hook.on_webhook, hook.ended = examples.on_webhook, {}
        (declared,) = snippets(DOC, "toml")
        declared = declared.replace("https://privacy.example.com", hook.url).replace("${PORTAL_WEBHOOK_SECRET}", SECRET)
        (installation.home / "connectors.toml").write_text(declared)
        installation.serve()
        for n in range(41):
            examples.on_saved(f"C-{n}", "Odile Fern" if n == 7 else None, f"person{n}@post.example", "gold")
        examples.on_saved("guest", None, "person3@post.example", "none")
        officer.write("C-40", text="Lives with Odile Fern", authority="staff")
        officer.write("C-40", text="Sent a gift to person5@post.example", authority="staff")

        said = {n: examples.on_confirmed(f"Person{n}@post.example", f"ticket-{n}") for n in range(40)}
        assert {n: each for n, each in said.items() if each != "approved"} == dict.fromkeys(
            (3, 7), "waits for an officer"
        )
        assert examples.on_confirmed("stranger@post.example", "ticket-x") == "not on file"
        wait_for(lambda: len(hook.ended) == 38, "the webhooks")
        assert set(hook.ended.values()) == {("completed", 1)}

        deleted = examples.on_deleted("C-40", "deletion-1")
        officer.post(f"/erasures/{deleted.id}/reject", {"reason": "Deleted by mistake"})
        (waiting,) = officer.get("/erasures?q=ticket-3")["results"]
        digest = officer.get(f"/erasures/{waiting['id']}/preview")["digest"]
        officer.post(f"/erasures/{waiting['id']}/approve", {"digest": digest, "same_person": ["C-3", "guest"]}, 202)
        wait_for(lambda: len(hook.ended) == 40, "the officer's decisions")
    assert (hook.ended["deletion-1"], hook.ended["ticket-3"]) == (("rejected", None), ("completed", 2))
    assert {each["customer"] for each in officer.get("/customers")["results"]} == {"C-7", "C-40"}
    assert installation.errors_logged() == []


@pytest.mark.services
def test_a_siem_gets_each_event_once_through_a_kill_and_is_told_of_a_restore(install, connect, tmp_path):
    """On PostgreSQL, where transactions could commit out of order."""
    installation, log = install(postgres=True), tmp_path / "audit.jsonl"
    examples, operator = connect(installation)
    examples.ship.__globals__["siem"] = Client(key=os.environ["SIEM_KEY"], retries=0)

    def write():
        with suppress(httpx.TransportError), installation.client(operator.secret) as http:
            for _ in range(500):
                http.post("/records", json=record(authority="staff")).raise_for_status()

    def poll():
        with suppress(Unreachable):
            while True:
                examples.ship(log)

    def shipped():
        examples.ship(log)
        return [json.loads(line) for line in log.read_text().splitlines()]

    def stored():
        return [each["digest"] for each in reversed(Client(key=operator.secret).list_all("/audit"))]

    server = installation.serve()
    with ThreadPoolExecutor() as threads:
        running = [threads.submit(each) for each in (write, write, write, poll)]
        try:
            wait_for(lambda: log.exists() and log.read_text().count("\n") > 40, "events")
        finally:
            installation.kill(server)
    assert [each.result() for each in running] == [None] * 4
    installation.serve()
    before = stored()
    assert [each["digest"] for each in shipped()] == before

    back_up(installation, tmp_path / "backup")
    operator.write(authority="staff")
    assert len(shipped()) == len(before) + 1
    installation.stop()
    put_back(installation, tmp_path / "backup")
    installation.serve()
    operator.write(authority="staff"), operator.write(authority="staff")
    _lost, rewound, *since = shipped()[len(before) :]
    assert (rewound["action"], rewound["place"]["after"]) == ("log_rewound", len(before))
    assert before + [each["digest"] for each in since] == stored()
