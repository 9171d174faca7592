"""Requests that another system opens by contact and hears the end of, and approving plain ones together."""

import re

import pytest
from django.db import connection
from django.urls import reverse

from records.models import Announcement
from retention.connectors.announcements import deliver_due
from retention.erasure.intake import open_erasure
from retention.erasure.job import run_erasures
from retention.holds import place_hold, release_hold
from retention.models.erasure import ErasureRequest
from tests.cast import exists
from tests.client.in_process import client_of
from tests.erasing import EMAIL, NAME, PHONE, describe, erase, uncompacted  # noqa: F401
from tests.retention.connectors.conftest import receiver  # noqa: F401
from tests.retention.connectors.entries import entry
from tests.retention.connectors.servers import SECRET
from tests.retention.erasure.dump import rows_holding, whole_database

pytestmark = pytest.mark.usefixtures("uncompacted")
APPROVE = r'name="approve" value="([^"]+)"'
EVENTS = ["request.completed", "request.held", "request.rejected"]


@pytest.fixture
def portal(api, cast):
    describe(cast)
    return api.key("privacy")


@pytest.fixture
def heard(receiver, settings, tmp_path):  # noqa: F811
    """Runs the jobs, and returns the messages that are new."""
    settings.CONNECTORS_FILE = tmp_path / "connectors.toml"
    settings.CONNECTORS_FILE.write_text(entry("webhook", url=receiver.url, secret=SECRET, events=EVENTS))

    def heard():
        receiver.messages.clear()
        run_erasures(), deliver_due()
        return [(each["type"], each["data"]["kind"], each["data"]["reference"]) for each in receiver.messages]

    return heard


def ask(caller, route="/erasures", status=201, **parts):
    return caller.post(route, {"regime": "gdpr", "contact": EMAIL, "reference": "T-1"} | parts, status)


def approve(caller, request, status=202, **choices):
    digest = caller.get(f"/erasures/{request['id']}/preview")["digest"]
    return caller.post(f"/erasures/{request['id']}/approve", {"digest": digest} | choices, status)


@pytest.mark.parametrize("contact", [EMAIL.upper(), f"Dilnoza <{EMAIL}>", PHONE, "tel:+442079460958"])
def test_a_contact_stands_for_its_customer(portal, contact):
    assert ask(portal, contact=contact)["customers"] == ["C-1"]
    assert ask(portal, "/access-requests", contact=contact)["customer"] == "C-1"
    assert [each["customer"] for each in portal.post("/erasures/find", {"term": contact})["results"]] == ["C-1"]


@pytest.mark.parametrize("route", ["/erasures", "/access-requests"])
def test_what_names_nobody_or_twice_is_refused_and_a_repeat_is_the_same_request(portal, cast, route):
    cast.write(text="Her sister is sister@post.example")
    assert ask(portal, route, 422, contact="sister@post.example")["code"] == "unknown_customer"
    assert not ask(portal, route, 422, contact=None, customer="C-11").get("near_matches")
    for wrong in ({"contact": NAME}, {"customer": "C-1"}, {"contact": None}, {"reference": "x" * 256}):
        ask(portal, route, 400, **wrong)
    first, again = ask(portal, route), ask(portal, route, identity_verified=True)
    assert (again["id"], again["status"], again["reference"]) == (first["id"], "verified", "T-1")
    assert ask(portal, route, reference="T-2")["id"] != first["id"]
    found = portal.get(f"{route}?{'q' if route == '/erasures' else 'reference'}=T-1")["results"]
    assert [each["id"] for each in found] == [first["id"]]


def test_a_contact_of_merged_ids_names_their_one_account(api, cast, portal):
    describe(cast, "guest", emails=[EMAIL, "guest@post.example"])
    api.operator.post("/customers/merge", {"customer": "guest", "into": "C-1"})
    assert ask(portal, "/access-requests")["customer"] == "C-1"
    request = ask(portal, contact="guest@post.example", identity_verified=True)
    assert sorted(request["customers"]) == ["C-1", "guest"]
    assert approve(portal, request)["status"] == "running"


@pytest.mark.parametrize("route", ["/erasures", "/access-requests"])
def test_a_request_stays_with_whose_contact_it_is_when_a_merge_is_undone(api, cast, portal, route):
    describe(cast, "guest", name="Ola Berg", emails=["guest@post.example"], phones=[])
    strangers, own = cast.write("C-1"), cast.write("guest")
    api.operator.post("/customers/merge", {"customer": "guest", "into": "C-1"})
    url = f"{route}/{ask(portal, route, contact='guest@post.example')['id']}"
    api.operator.post("/customers/unmerge", {"customer": "guest"})
    portal.post(f"{url}/verify")
    if route == "/erasures":
        assert (strangers in cast.recallable("C-1"), cast.recallable("guest")) == (True, set())
    else:
        assert [each["id"] for each in api.operator.get(f"{url}/report")["records"]] == [str(own.id)]


def test_a_source_only_opens_and_a_bound_caller_names_no_contact(api, portal):
    theirs, own = ask(portal), ask(api.source)
    assert "customers" not in own
    ask(api.source, status=403, identity_verified=True)
    api.source.get(f"/erasures/{own['id']}"), api.source.get(f"/erasures/{theirs['id']}", 404)
    assert ask(api.agent.token("C-2"), status=403)["code"] == "customer_not_allowed"


def test_a_privacy_key_decides_nothing(api, cast, portal):
    certain = cast.write("C-2", text=f"Gift for {EMAIL}")
    request = ask(portal, identity_verified=True)
    approve(portal, request, 403, delete=[certain.id])
    cast.write("C-2", text=f"Lives with {NAME}")
    preview = portal.get(f"/erasures/{request['id']}/preview")
    assert (preview["needs_officer"], preview["found"]) == (True, {"others": 0, "mentions": 2, "doubtful": 1})
    assert approve(portal, request, 409, redact=[], same_person=[])["code"] == "undecided"
    assert approve(api.operator, request, redact=[])["status"] == "running"


def test_a_privacy_key_does_not_second_a_choice_that_it_cannot_see(api, cast, portal, workspace):
    workspace.require_second_approver = True
    workspace.save(update_fields=["require_second_approver"])
    certain, request = cast.write("C-2", text=f"Gift for {EMAIL}"), ask(portal, identity_verified=True)
    approve(api.operator, request, delete=[certain.id])
    approve(portal, request, 409)


def test_of_several_customers_with_the_address_an_officer_picks_who_asked(api, scene, portal, heard):
    describe(scene, "C-2", name="Her husband", phones=[])
    hers, his = scene.write("C-1"), scene.write("C-2")
    assert ask(portal, "/access-requests", 409)["customers"] == ["C-1", "C-2"]
    request = ask(portal, identity_verified=True)
    assert (request["customers"], ask(portal)["id"]) == ([], request["id"])
    assert scene.recallable("C-1") | scene.recallable("C-2") == {hers, his}
    assert api.operator.get("/audit")["results"][0]["action"] == "erasure.verified"
    assert EMAIL in scene.client().get(reverse("requests:index")).text
    assert "Which of these asked?" in scene.client().get(reverse("requests:preview", args=[request["id"]])).text

    approve(portal, request, 409), approve(api.operator, request, 409, same_person=[])
    approve(api.operator, request, same_person=["C-1"])
    assert heard() == [("request.completed", "erasure", "T-1")]
    assert (exists(hers), exists(his)) == (False, True)


def test_a_request_without_an_id_ends_when_all_who_had_its_address_are_erased(cast, portal, heard):
    describe(cast, "C-2")
    request = ask(portal)
    erase(cast, "C-1")
    assert portal.get(f"/erasures/{request['id']}")["status"] == "received"
    erase(cast, "C-2")
    assert ("request.completed", "erasure", "T-1") in heard()
    assert rows_holding(whole_database(connection), EMAIL) == []


def test_the_webhook_says_held_then_completed_for_each_request_that_is_answered(api, cast, portal, heard):
    cast.write()
    hold = place_hold("Claim", customer="C-1", actor=cast.operator)
    ask(api.source, reference="CRM-9"), ask(portal, "/access-requests", reference="A-1")
    approve(portal, ask(portal, identity_verified=True))
    assert heard() == [("request.held", "erasure", "T-1"), ("request.held", "erasure", "CRM-9")]
    release_hold(hold.id, actor=cast.operator)
    assert heard() == [
        ("request.rejected", "access", "A-1"),
        ("request.completed", "erasure", "T-1"),
        ("request.completed", "erasure", "CRM-9"),
    ]


def test_the_webhook_says_how_an_officer_closed_a_request(api, portal, heard):
    api.operator.post(f"/erasures/{ask(portal)['id']}/reject", {"reason": "Not her"})
    access = client_of(portal).request_access(contact=EMAIL, reference="A-1", identity_verified=True)
    api.operator.post(f"/access-requests/{access.id}/complete")
    assert heard() == [("request.rejected", "erasure", "T-1"), ("request.completed", "access", "A-1")]
    assert not Announcement.objects.exists()


def test_a_reference_that_names_the_person_does_not_outlive_them(portal, heard):
    ask(portal, "/access-requests", reference=f"copy for {EMAIL}")
    approve(portal, ask(portal, reference=f"erase {EMAIL}", identity_verified=True))
    assert heard() == [("request.rejected", "access", None), ("request.completed", "erasure", "erase [redacted]")]
    assert rows_holding(whole_database(connection), EMAIL) == []


def together(scene, *customers):
    """Opens a request for each, and returns the page's address and what its form would send."""
    for customer in customers:
        scene.write(customer)
    ids = [open_erasure([each], "gdpr", actor=scene.operator).id for each in customers]
    url = reverse("requests:together", query={"request": ids})
    return url, {"approve": re.findall(APPROVE, scene.client().get(url).text)}


def statuses():
    return list(ErasureRequest.objects.order_by("id").values_list("status", flat=True))


def test_together_leaves_out_what_is_doubtful_and_leaves_alone_what_has_changed(scene):
    describe(scene), scene.write("C-9", text=f"Lives with {NAME}")
    url, sent = together(scene, "C-1", "C-2", "C-3", "C-3", "C-4")
    assert len(sent["approve"]) == 4
    assert "Verify the requester" in scene.client().post(url, sent, follow=True).text
    assert statuses() == ["received"] * 5
    scene.write("C-4")
    page = scene.client().post(url, sent | {"identity_verified": "on"}, follow=True).text
    assert statuses() == ["received", "running", "running", "running", "received"]
    assert ("3 requests were approved" in page, "1 request was not approved" in page) == (True, True)
    assert (page.count('name="approve"'), len(scene.recallable("C-4"))) == (1, 2)


def test_together_counts_and_erases_the_account_of_a_merged_id(api, scene):
    scene.write("guest"), scene.write("C-1")
    api.operator.post("/customers/merge", {"customer": "guest", "into": "C-1"})
    url = reverse("requests:together", query={"request": open_erasure(["guest"], "gdpr", actor=scene.operator).id})
    page = scene.client().get(url).text
    assert "2 records and all else" in page
    scene.client().post(url, {"approve": re.findall(APPROVE, page), "identity_verified": "on"})
    assert statuses() == ["running"]


def test_together_still_takes_two_people_where_the_workspace_says_so(scene):
    scene.workspace.require_second_approver = True
    scene.workspace.save(update_fields=["require_second_approver"])
    url, sent = together(scene, "C-1", "C-2")
    for _ in range(2):
        scene.client().post(url, sent | {"identity_verified": "on"})
    assert (statuses(), scene.client().get(url).text.count("You have approved it")) == (["verified"] * 2, 2)
    scene.client("privacy_officer").post(url, sent)
    assert statuses() == ["running"] * 2
