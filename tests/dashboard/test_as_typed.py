"""What an operator types is what is meant, and what a page says of the outcome is so."""

import html
import json
import re

import pytest
from django.urls import reverse

from records.credentials import authenticate, create_key
from records.models import Record
from records.writing.fields import declare_field
from retention.access.requests import open_access_request
from retention.erasure.intake import open_erasure, reject_erasure
from tests.cast import days
from tests.dashboard.reading import words
from tests.erasing import erase, uncompacted  # noqa: F401


def add(scene, **parts):
    form = {"about": "new", "customer": "C-9", "category": "observation", "source_system": "desk", "source_ref": "1"}
    return scene.client().post(reverse("records:new"), form | parts)


def test_a_date_without_a_time_means_that_whole_day(scene):
    then = scene.write(valid_from=days(-5).replace(hour=12))
    scene.write()
    url, day = reverse("customers:agent", args=[scene.customer().id]), then.valid_from.date()
    page = scene.client().get(url, {"as_of": day})
    assert re.search(r'<input type="date" name="as_of"', page.text)
    assert [each.id for each in page.context["given"]] == [then.id]
    assert scene.client().get(url, {"as_of": day, "at": "00:00"}).context["given"] == []


@pytest.mark.parametrize(
    ("typed", "stored"), [("12.10", "12.10"), ("1e5", "1e5"), ("NaN", "NaN"), ("12.1", 12.1), ("12", 12)]
)
def test_a_value_keeps_its_digits(scene, typed, stored):
    add(scene, key="version", value=typed)
    assert list(Record.objects.values_list("value", flat=True)) == [stored]


def test_a_field_for_numbers_gets_a_number_and_none_is_rounded(scene):
    declare_field("price", {"type": "number"}, "low", actor=scene.system)
    add(scene, key="price", value="12.10")
    assert Record.objects.get().value == 12.1
    add(scene, key="sum", value="[0.12345678901234567890123]")
    assert Record.objects.count() == 1


def test_capitals_start_no_new_purpose(scene):
    assert scene.write(purpose="General").purpose == "general"
    assert create_key("k", "agent", purposes=["GENERAL"], actor=scene.system)[0].purposes == ["general"]
    scene.write(purpose="support")
    add(scene, text="Likes tea", purpose="Support")
    assert Record.objects.get(text="Likes tea").purpose == "support"
    scene.client().post(reverse("settings:key_new"), {"name": "Bot", "role": "agent", "purposes": "SUPPORT"})
    assert scene.workspace.keys.get(name="Bot").purposes == ["support"]


def test_a_purpose_that_is_stored_with_capitals_stays_its_own(scene):
    Record.objects.filter(id=scene.write().id).update(purpose="General")
    assert scene.write(purpose="General").purpose == "General"


def test_rejecting_says_whether_the_restriction_ends(scene):
    scene.write()
    first, second = (
        open_erasure(["C-1"], law, identity_verified=True, actor=scene.operator) for law in ("gdpr", "ccpa")
    )
    page = words(scene.client().get(reverse("requests:reject", args=[first.id])))
    assert f"stays restricted, because of request {second.reference}" in page
    reject_erasure(first.id, "Twice", actor=scene.operator)
    assert "restriction is lifted" in words(scene.client().get(reverse("requests:reject", args=[second.id])))


@pytest.mark.usefixtures("uncompacted")
def test_an_access_request_says_that_an_erasure_closed_it(scene):
    scene.write()
    request = open_access_request("C-1", "gdpr", actor=scene.operator)
    erase(scene)
    page = words(scene.client().get(reverse("requests:access", args=[request.id])))
    assert "erased while this request was open" in page
    assert "Rejected" not in page
    assert "Closed by erasure" in words(scene.client().get(reverse("requests:access_index")))


def test_each_keys_sample_call_stores_a_record_and_only_then_is_there_one_to_see(scene, client):
    for name in ("First", "Second"):
        key, secret = create_key(name, "agent", actor=scene.system)
        page = html.unescape(scene.client().get(reverse("settings:key", args=[key.id])).text)
        first_call = reverse("settings:key_first_call", args=[key.id])
        authenticate(secret)
        before = scene.client().get(first_call).text
        body = json.loads(re.search(r"-d '(.*?)'", page, re.DOTALL)[1])
        client.post("/api/v1/records", body, "application/json", headers={"Authorization": f"Bearer {secret}"})
        assert Record.objects.filter(author_id=key.id).count() == 1
        assert "stored nothing yet" in before
        assert "See what it wrote" in scene.client().get(first_call).text
