"""A receipt says only what is so."""

import json

from django.conf import settings
from django.urls import reverse

from retention.erasure import signing
from retention.erasure.intake import open_erasure
from retention.erasure.receipt import get_receipt
from retention.models.erasure import ErasureRequest
from tests.cast import days
from tests.erasing import approve, erase, run, verified


def remains(request):
    return {line["code"]: line for line in request.receipt["remains"]}


def test_erasing_an_id_again_points_to_the_first_receipt(cast):
    cast.write()
    first, second, third = erase(cast), erase(cast, insist=True), erase(cast, "C-1", "C-404", insist=True)
    assert "nothing_matched" not in remains(second)
    assert (
        remains(second)["erased_before"]["receipts"] == remains(third)["erased_before"]["receipts"] == [str(first.id)]
    )
    assert "nothing_matched" in remains(third)


def test_an_unknown_id_stays_unknown_when_two_requests_name_it(cast):
    verified(cast, "C-404", insist=True)
    receipt = erase(cast, "C-404", insist=True).receipt
    assert (receipt["subject"][0]["matched"], receipt["counts"]["customers"]) == (False, 0)


def test_a_day_that_was_typed_in_gets_no_time(scene):
    scene.write()
    client, day = scene.client(), days(-9).date().isoformat()
    form = {"customer": scene.customer().id, "regime": "gdpr", "received_at": day, "identity_verified": "on"}
    client.post(reverse("requests:new"), form)
    request = run(approve(scene, ErasureRequest.objects.get()))
    assert request.receipt["received_at"] == day
    assert client.get(reverse("requests:receipt", args=[request.id])).status_code == 200


def test_a_request_that_another_answers_has_a_receipt_with_its_own_clock(scene):
    scene.write()
    overdue = open_erasure(["C-1"], "ccpa", received_at=days(-60), actor=scene.agent)
    timely = erase(scene)
    receipt = get_receipt(overdue.id, actor=scene.agent)
    assert (receipt["regime"], receipt["due_on"]) == ("ccpa", overdue.due_on.isoformat())
    assert (receipt["id"], receipt["late"], receipt["answered_by"]) == (str(overdue.id), True, str(timely.id))
    assert signing.verify(json.dumps(receipt).encode(), signing.public_key(settings.RECEIPT_KEY)) == receipt
    assert (timely.receipt["late"], [each["late"] for each in timely.receipt["also_answers"]]) == (False, [True])
    assert "after the due date" in scene.client().get(reverse("requests:receipt", args=[overdue.id])).text


def test_one_key_is_one_approval(cast):
    cast.write()
    request = verified(cast)
    for required in (True, False):
        cast.workspace.require_second_approver = required
        cast.workspace.save(update_fields=["require_second_approver"])
        approve(cast, request)
    assert len(run(request).receipt["approvals"]) == 1


def test_a_receipt_of_the_first_release_is_still_shown(scene):
    scene.write()
    request, added = erase(scene), ("late", "also_answers", "decisions")
    facts = {name: part for name, part in request.receipt.items() if name not in (*added, "signature")}
    facts["counts"].pop("mentioning_records", None)
    ErasureRequest.objects.update(receipt=signing.sign(facts, settings.RECEIPT_KEY))
    assert "1 record was erased" in scene.client().get(reverse("requests:receipt", args=[request.id])).text
