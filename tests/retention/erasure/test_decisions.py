import re

from django.urls import reverse

from records.models import Announcement
from retention.erasure.job import run_erasures
from retention.holds import place_hold, release_hold
from retention.models.erasure import ErasureRequest
from tests.cast import exists, fresh
from tests.erasing import EMAIL, NAME, describe, run, verified
from tests.retention.erasure.deciding import Case


def test_silence_is_no_decision_and_an_empty_list_is_one(cast, api):
    describe(cast)
    shared, case = cast.write(None, authority="system", text=f"Escalate to {EMAIL}"), Case(api)
    refusal = case.approve(409)
    assert (refusal["code"], refusal["field"], case.run()) == ("undecided", "redact", "verified")
    case.approve(redact=[])
    assert (case.run(), fresh(shared).text, case.remains()["mentions_kept"]["count"]) == ("completed", shared.text, 1)


def test_what_only_the_check_finds_waits_for_the_same_preview_and_approval(cast, api):
    describe(cast)
    left, case = cast.write("C-2", text=f"A namesake, {NAME}"), Case(api)
    case.approve(redact=[])
    late = cast.write("C-3", text=f"{NAME} called")
    assert (case.run(), case.run()) == ("waiting", "waiting")
    assert api.operator.get(case.route)["step"] == "decision"
    api.operator.get(f"{case.route}/receipt", 409)
    assert case.mentions() == {str(late.id)}
    assert case.approve(409)["code"] == "undecided"
    case.approve(redact=[late])
    assert (case.run(), fresh(late).text, fresh(left).text) == ("completed", "[redacted] called", left.text)
    receipt = case.receipt()
    assert [(each["redact"], each["keep"]) for each in receipt["decisions"]] == [(0, 1), (1, 0)]
    assert (len(receipt["approvals"]), ErasureRequest.objects.get().seen) == (1, [])


def test_a_late_decision_needs_two_people_too(cast, api):
    describe(cast)
    case = Case(api)
    case.approve()
    late = cast.write("C-3", text=NAME)
    cast.workspace.require_second_approver = True
    cast.workspace.save(update_fields=["require_second_approver"])
    assert case.run() == "waiting"
    case.approve(redact=[late])
    assert case.approve(409)["code"] == "second_approver_needed"
    assert (case.run(), fresh(late).text) == ("waiting", NAME)
    case.approve(by=api.reviewer)
    assert (case.run(), fresh(late).text) == ("completed", "[redacted]")


def test_a_tick_does_not_reach_words_that_nobody_was_shown(cast, api):
    describe(cast), describe(cast, "C-2", name="Wendy Oyelaran", phones=[])
    both, case = cast.write("C-3", text=f"{NAME} met Wendy Oyelaran"), Case(api)
    case.approve(redact=[both], same_person=["C-2"])
    assert (case.run(), "Wendy Oyelaran" in fresh(both).text) == ("waiting", True)
    case.approve(redact=[both])
    assert (case.run(), fresh(both).text) == ("completed", "[redacted] met [redacted]")


def test_a_mentions_record_goes_whole_with_what_was_derived_from_it(cast, api):
    describe(cast)
    told, unrelated = cast.write("ACME", text=f"{NAME} is pregnant"), cast.write("ACME")
    summary = cast.write("ACME", category="summary", text="A buyer is pregnant", derived_from=(told.id,))
    hold = place_hold(f"{NAME} sued", record_id=unrelated.id, actor=cast.operator)
    case = Case(api)
    for stray in (unrelated, hold):
        assert case.approve(400, redact=[], delete=[stray])["field"] == "delete"
    case.approve(redact=[hold], delete=[told])
    assert case.run() == "completed"
    assert [exists(each) for each in (told, summary, unrelated)] == [False, False, True]
    assert (case.receipt()["counts"]["mentioning_records"], "mentions_kept" in case.remains()) == (2, False)
    assert set(Announcement.objects.get(kind=Announcement.Kind.FORGOTTEN).details["record_ids"]) == {
        str(told.id),
        str(summary.id),
    }


def test_a_hold_on_what_goes_with_a_deleted_mention_keeps_the_request_open(cast, api):
    describe(cast)
    told = cast.write("ACME", text=f"{NAME} is pregnant")
    summary = cast.write("ACME", category="summary", text="A buyer is pregnant", derived_from=(told.id,))
    hold, case = place_hold("Dispute", record_id=summary.id, actor=cast.operator), Case(api)
    case.approve(redact=[], delete=[told])
    assert (case.run(), exists(told), exists(summary), cast.recallable("ACME")) == ("held", False, True, set())
    assert case.receipt()["held"] == {"mentioning_records": 1}
    release_hold(hold.id, actor=cast.operator)
    assert (case.run(), exists(summary), case.receipt()["counts"]["mentioning_records"]) == ("completed", False, 2)


def test_a_request_that_the_first_release_left_half_done_keeps_its_ticks_and_finishes(cast, api):
    describe(cast)
    ticked, case = cast.write("C-2", text=NAME), Case(api)
    case.approve(redact=[ticked])
    ErasureRequest.objects.update(seen=[], decisions=[])  # as the migration leaves it
    assert (case.run(), fresh(ticked).text, case.receipt()["decisions"]) == ("completed", "[redacted]", [])


def test_the_page_takes_no_silence_for_a_decision(scene):
    describe(scene), describe(scene, "C-2", name="", phones=[])
    told, twin = scene.write("ACME", text=f"{NAME} is pregnant"), scene.write("C-2")
    request, client = verified(scene), scene.client()
    url = reverse("requests:preview", args=[request.id])
    form = {"digest": re.search(r'name="digest" value="(\w+)"', client.get(url).text)[1]}
    assert client.post(url, form).status_code == 200
    assert client.post(url, form | {"delete": told.id}).status_code == 200
    assert client.post(url, form | {"delete": told.id, "same_person": "C-2"}).status_code == 302
    assert "decided already" in client.post(url, form | {"none": ["redact", "same_person"]}, follow=True).text
    assert (run(request).status, exists(told), exists(twin)) == ("completed", False, False)


def test_the_page_leads_to_a_late_decision(scene):
    describe(scene)
    request, client = verified(scene), scene.client()
    url = reverse("requests:preview", args=[request.id])
    client.post(url, {"digest": re.search(r'name="digest" value="(\w+)"', client.get(url).text)[1]})
    scene.write("C-2", text=NAME)
    run_erasures()
    assert url in client.get(reverse("requests:detail", args=[request.id])).text
    assert "A decision" in client.get(reverse("requests:index")).text
    digest = re.search(r'name="digest" value="(\w+)"', client.get(url).text)[1]
    client.post(url, {"digest": digest, "none": "redact"})
    assert run(request).status == "completed"


def test_an_address_that_was_only_searched_for_is_not_taken_for_theirs(scene):
    scene.write("C-2", text="Write to stranger@post.example")
    page = scene.client().post(reverse("requests:new"), {"find": "1", "q": "stranger@post.example"})
    assert [each.customer.external_id for each in page.context["candidates"]] == ["C-2"]
    assert not page.context["form"]["contacts"].value()
