"""What a customer may do on their page, and what is kept from it."""

import json
import re

import pytest
from django.test import Client
from django.urls import reverse

from records.actor import Actor
from records.errors import Forbidden
from records.models import Consent, Transcript
from records.purposes import declare_purpose
from records.writing.correct import Correction, correct
from retention.access.portal_links import issue_link
from retention.access.requests import open_access_request
from retention.consent import record_answer
from retention.forget import forget
from retention.holds import place_hold
from retention.models.requester import ForgetRequest, Withholding
from tests.cast import exists, marker
from tests.erasing import describe, erase
from tests.records.tidy.proposed import pair_of


@pytest.fixture
def link(cast):
    return reverse("portal:home", args=[issue_link(describe(cast).id, actor=cast.operator)[1]])


def press_forget(link, record):
    return Client().post(f"{link}records/{record.id}/forget/", follow=True).text


def all_they_can_read(link):
    pages = [Client().get(link, {"show": each}) for each in ("current", "waiting", "past")]
    pages += [Client().post(link + "download/", {"download": each}) for each in ("json", "html")]
    return " ".join(each.text for each in pages)


@pytest.mark.parametrize("authority", ["system", "staff"])
def test_forgetting_what_was_vouched_for_waits_for_an_operator(scene, api, link, authority):
    record = scene.write(authority=authority)
    assert "a member of staff decides" in Client().get(f"{link}records/{record.id}/forget/").text
    pages = [press_forget(link, record) for _ in range(2)]
    assert "We will decide by" in pages[1]
    assert record in scene.recallable()
    with pytest.raises(Forbidden):
        forget(record.id, actor=Actor.for_customer(scene.customer()))
    assert [each["record"] for each in api.operator.get("/forget-requests")["results"]] == [str(record.id)]
    assert record.text in scene.client().get(reverse("requests:forgetting")).text
    assert "asked to have this forgotten" in scene.client().get(reverse("records:detail", args=[record.id])).text
    forget(record.id, actor=scene.operator)
    assert not ForgetRequest.objects.exists()


def test_a_customers_own_record_takes_no_staff_record_along_unasked(cast, link):
    own = cast.write()
    staffs = cast.write(authority="staff", category="summary", derived_from=(own.id,))
    press_forget(link, own)
    assert (exists(own), exists(staffs), ForgetRequest.objects.get().record) == (True, True, own)


@pytest.mark.parametrize("withheld", ["purpose", "record"])
def test_forgetting_takes_nothing_withheld_along_and_reads_as_any_request(cast, api, link, withheld):
    declare_purpose("fraud", "legitimate_interest", "Checks", withheld=withheld == "purpose", actor=cast.operator)
    own, alike = cast.write(text="Moved twice"), cast.write(text="Moved twice", authority="staff", case="k")
    made = cast.write(purpose="fraud", derived_from=(own.id,))
    if withheld == "record":
        request = open_access_request("C-1", "gdpr", actor=cast.operator)
        api.operator.post(f"/access-requests/{request.id}/records/{made.id}/withhold", {"reason": "Names another"})
    forms = [Client().get(f"{link}records/{each.id}/forget/").text for each in (own, alike)]
    assert "We have your request" in press_forget(link, own)
    assert (exists(own), exists(made), ForgetRequest.objects.get().record) == (True, True, own)
    assert len({re.search(r"portal-quote.*</form>", each, re.S)[0].partition("card-footer")[0] for each in forms}) == 1
    with pytest.raises(Forbidden):
        forget(own.id, actor=Actor.for_customer(cast.customer()))


def test_the_customer_reads_why_a_record_is_kept_and_a_held_one_counts_as_granted(cast, api, link):
    kept, held, reason = cast.write(authority="system"), cast.write(authority="staff"), marker()
    press_forget(link, kept), press_forget(link, held)
    place_hold("Dispute", record_id=held.id, actor=cast.operator), forget(held.id, actor=cast.operator)
    for status in (200, 409):
        api.operator.post(f"/forget-requests/{kept.id}/decline", {"reason": reason}, status)
    assert reason in press_forget(link, kept)
    assert reason in Client().post(link + "download/").text
    assert (exists(kept), api.operator.get("/forget-requests")["results"]) == (True, [])


def test_consent_is_given_and_withdrawn_on_the_page(cast, link):
    offers = declare_purpose("marketing", "consent", "Offers by mail", actor=cast.operator)
    address = f"{link}purposes/{offers.id}/"
    assert "Not used unless you agree" in Client().get(link).text
    assert "You agreed" in Client().post(address, {"answer": "yes"}, follow=True).text
    record, other = cast.write(purpose="marketing", authority="staff"), cast.write()
    assert "deleted for good: 1" in Client().get(address).text
    Client().post(address, {"answer": "maybe"})
    assert exists(record)
    assert "You said no" in Client().post(address, {"answer": "no"}, follow=True).text
    assert (exists(record), exists(other)) == (False, True)
    assert list(Consent.objects.order_by("id").values_list("given", "recorded_by_kind")) == [
        (True, "customer"),
        (False, "customer"),
    ]


def test_only_a_purpose_that_is_theirs_to_choose_takes_an_answer(cast, outsider, link):
    purposes = [
        declare_purpose("delivery", "contract", "Parcels", actor=cast.operator),
        declare_purpose("fraud", "legitimate_interest", "Checks", withheld=True, actor=cast.operator),
        declare_purpose("marketing", "consent", "Offers", actor=outsider.operator),
    ]
    for each in purposes:
        assert "no longer stored" in Client().post(f"{link}purposes/{each.id}/", {"answer": "no"}, follow=True).text
    assert not Consent.objects.exists()


def test_nothing_of_a_withheld_purpose_is_on_their_page_or_in_their_copy(scene, api, link):
    name, words = marker(), marker()
    declare_purpose(name, "legitimate_interest", words, actor=scene.operator)
    record_answer("C-1", name, True, words, actor=scene.operator)
    shown, record = scene.write(), scene.write(purpose=name, text=words)
    later = scene.write(purpose=name)
    pair_of(scene, record, later)
    api.agent.recall(purpose=name)
    chat = [{"role": "user", "content": words}]
    Transcript.objects.create(workspace=scene.workspace, customer=scene.customer(), purpose=name, messages=chat)
    traces, before = [name, words, str(record.id), str(later.id)], all_they_can_read(link)
    assert [each for each in traces if each in before] == traces
    assert "withheld from this copy" not in before

    declare_purpose(name, "legitimate_interest", words, withheld=True, actor=scene.operator)
    request = open_access_request("C-1", "gdpr", identity_verified=True, actor=scene.operator)
    copy = api.operator.get(f"/access-requests/{request.id}/report")
    after = all_they_can_read(link) + json.dumps(copy)
    for action in ("forget", "correct"):
        after += Client().get(f"{link}records/{record.id}/{action}/", follow=True).text
    assert [each for each in traces if each in after] == []
    assert (copy["withheld"], shown.text in after, "withheld from this copy" in after) == (True, True, True)
    press_forget(link, record)
    assert exists(record)
    assert "Its purpose is withheld" in scene.client().get(reverse("requests:withheld", args=[request.id])).text


def test_an_officer_withholds_a_record_from_one_request(scene, api, link):
    first, reason = scene.write(), marker()
    record = correct(first.id, Correction(text=marker()), actor=scene.operator).record
    summary = scene.write(category="summary", derived_from=(record.id,))
    shown, strangers = scene.write(), scene.write("C-2")
    api.agent.recall()
    one, other = (
        f"/access-requests/{open_access_request('C-1', 'gdpr', identity_verified=True, actor=scene.operator).id}"
        for _ in range(2)
    )
    api.operator.post(f"{one}/records/{record.id}/withhold", {"reason": " "}, 400)
    api.operator.post(f"{one}/records/{strangers.id}/withhold", {"reason": reason}, 404)
    api.operator.post(f"{one}/records/{record.id}/withhold", {"reason": reason})

    copy, withheld = api.operator.get(f"{one}/report"), api.operator.get(f"{one}/withheld")
    assert (copy["withheld"], [each["text"] for each in copy["records"]]) == (True, [shown.text])
    theirs = json.dumps(copy) + all_they_can_read(link)
    traces = [reason, *(str(part) for each in (first, record, summary) for part in (each.id, each.text))]
    assert [each for each in traces if each in theirs] == []
    assert (len(withheld["records"]), withheld["by_officer"][0]["reason"]) == (3, reason)
    assert len(api.operator.get(f"{other}/report")["records"]) == 4

    api.operator.post(f"{one}/records/{record.id}/include")
    assert not api.operator.get(f"{one}/report")["withheld"]
    assert record.text in all_they_can_read(link)


def test_an_erasure_takes_what_was_asked_and_withheld(cast, api, link):
    record, request = cast.write(authority="staff"), open_access_request("C-1", "gdpr", actor=cast.operator)
    press_forget(link, record)
    api.operator.post(f"/access-requests/{request.id}/records/{record.id}/withhold", {"reason": "Names another"})
    counts = erase(cast).counts
    assert (counts["forget_requests"], counts["withholdings"]) == (1, 1)
    assert (ForgetRequest.objects.count(), Withholding.objects.count()) == (0, 0)
