import json
import re

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from retention.erasure.intake import open_erasure
from retention.erasure.preview import preview_erasure
from retention.models import Hold
from retention.models.erasure import ErasureRequest
from tests.cast import days, exists
from tests.erasing import EMAIL, NAME, approve, describe, erase, run, verified


def clock(**parts):
    return {"regime": "gdpr", "received_at": timezone.localdate()} | parts


def listed(client, name="index", **query):
    return [row.record for row in client.get(reverse(f"requests:{name}"), query).context["table"].page.object_list]


def test_open_requests_come_first_by_due_date_and_an_erased_person_is_still_found(scene):
    for customer in ("C-2", "C-3"):
        scene.write(customer)
    describe(scene), describe(scene, "C-2", name="Хуршед", emails=[], phones=[])
    done = erase(scene, received_at=days(-90))
    later = open_erasure(["C-2"], "ccpa", actor=scene.agent)
    late = open_erasure(["C-3"], "gdpr", received_at=days(-40), actor=scene.agent)
    client = scene.client("viewer")
    assert listed(client) == [late, later, done]
    assert listed(client, status="overdue") == [late]
    assert listed(client, q="Khurshed") == [later]
    assert listed(client, "receipts", q=EMAIL) == listed(client, "receipts", q="C-1") == [done]
    assert NAME not in client.get(reverse("requests:receipt", args=[done.id])).text


def test_the_form_opens_nothing_without_a_person_of_this_workspace_or_a_sound_date(scene, outsider):
    own, foreign, client = describe(scene), describe(outsider), scene.client()
    for form, cause in (
        (clock(), "Find the person"),
        (clock(customer=[foreign.id, "x"]), "Find the person"),
        (clock(customer=own.id, received_at="2999-01-01"), "Lies in the future"),
        (clock(customer=own.id, received_at="0001-01-01"), "between the years"),
        (clock(customer=own.id, regime="custom"), "how many days"),
        (clock(customer=own.id, contacts="Dilnoza"), "neither an e-mail address"),
    ):
        assert cause in client.post(reverse("requests:new"), form).text
    assert not ErasureRequest.objects.exists()


def test_a_pasted_list_keeps_the_refused_ids_in_the_form(scene):
    scene.write("C-1001"), scene.write("Smith, Ava")
    form = clock(customers="C-1001\r\n\r\n Smith, Ava \r\nC-1001\r\nC-1010", identity_verified="on")
    page = scene.client().post(reverse("requests:new_many"), form, follow=True)
    assert [each.status for each in ErasureRequest.objects.all()] == ["verified", "verified"]
    assert page.context["form"]["customers"].value() == "C-1010"
    assert "2 requests were opened" in page.text


def test_a_changed_preview_is_shown_again_with_the_ticks_kept(scene):
    describe(scene)
    mention, request = scene.write("C-2", text=NAME), verified(scene)
    form = {"digest": preview_erasure(request.id, actor=scene.operator).digest, "redact": mention.id}
    scene.write("C-3", text=f"Newly: {EMAIL}")
    url, client = reverse("requests:preview", args=[request.id]), scene.client()
    page = client.post(url, form).text
    assert all(each in page for each in ("has changed", "Newly", f'value="{mention.id}" checked'))
    client.post(url, form | {"digest": re.search(r'name="digest" value="(\w+)"', page)[1]})
    assert run(request).counts["mentions"] == 2


def test_progress_is_redrawn_only_when_it_has_moved(scene):
    scene.write()
    request, client = approve(scene, verified(scene)), scene.client("viewer")
    poll = re.search(r'hx-get="([^"]+seen=\w+)"', client.get(reverse("requests:detail", args=[request.id])).text)[1]
    assert client.get(poll, headers={"HX-Request": "true"}).status_code == 204
    run(request)
    page = client.get(poll, headers={"HX-Request": "true"}).text
    assert ("read or print it" in page, "seen=" in page) == (True, False)


def test_a_downloaded_receipt_checks_and_an_edited_one_does_not(scene):
    scene.write()
    client = scene.client("viewer")
    raw = client.get(reverse("requests:receipt_json", args=[erase(scene).id])).content
    edited = json.dumps(json.loads(raw) | {"regime": "ccpa"}).encode()
    for content, verdict in ((raw, "The signature is good"), (edited, "was changed"), (b"\xff", "not a receipt")):
        upload = SimpleUploadedFile("receipt.json", content)
        assert verdict in client.post(reverse("requests:check_receipt"), {"file": upload}).text


def test_a_hold_is_placed_and_its_release_says_what_will_follow(scene, run_jobs):
    record, client = scene.write("C-2291"), scene.client("privacy_officer")
    assert "Did you mean C-2291?" in client.post(reverse("holds:new"), {"customer": "C-2219", "reason": "Claim"}).text
    client.post(reverse("holds:new", query={"record": record.id}), {"reason": "Claim"})
    request, release = erase(scene, "C-2291"), reverse("holds:release", args=[Hold.objects.get().id])
    page = client.get(release).text
    assert ("1 forgotten or erased record is deleted" in page, request.reference in page) == (True, True)
    client.post(release)
    run_jobs()
    assert not exists(record)
    assert "A record, since deleted" in client.get(reverse("holds:index"), {"status": "released"}).text
