import pytest
from django.urls import reverse

from retention.holds import place_hold, release_hold
from tests.cast import exists, fresh
from tests.erasing import EMAIL, NAME, PHONE, describe
from tests.retention.erasure.deciding import Case

NOTHING = {"name": "", "emails": [], "phones": []}


def other(cast, customer, **details):
    describe(cast, customer, **NOTHING | details)
    return cast.write(customer)


@pytest.mark.parametrize(
    ("customer", "details", "because"),
    [
        ("C-2", {"emails": [EMAIL.upper()]}, "contact"),
        ("C-2", {"emails": [EMAIL.replace("@", "+shop@")]}, "contact"),
        ("C-2", {"phones": ["0044 (20) 7946-0958"]}, "contact"),
        ("C-2", {"phones": ["020 7946 0958"]}, "contact"),
        (EMAIL, {}, "contact"),
        ("C-2", {"aliases": [EMAIL]}, "contact"),
        ("guest-7", {}, "alias"),
        ("C-2", {"aliases": ["C-1"]}, "alias"),
        ("C-2", {"name": NAME, "aliases": ["Dili"], "phones": ["+49 20 7946 0958"], "emails": [f"x{EMAIL}"]}, None),
    ],
)
def test_who_may_be_the_same_person(cast, outsider, api, customer, details, because):
    describe(cast, aliases=["guest-7", "Dili"]), describe(outsider, "C-9")
    other(cast, customer, **details)
    assert Case(api).others() == ({customer: because} if because else {})


def test_others_need_a_decision_and_those_chosen_are_erased_with_the_others_of_others(cast, api):
    describe(cast)
    twin = other(cast, "C-2", emails=[EMAIL, "dk@work.example"], aliases=["guest-7"])
    guest, husband = cast.write("guest-7", text="Has diabetes"), other(cast, "C-3", phones=[PHONE])
    mention = cast.write("C-4", text="Copy dk@work.example in")
    case = Case(api)
    assert case.others() == {"C-2": "contact", "C-3": "contact", "guest-7": "alias"}
    assert case.approve(409)["code"] == "undecided"
    assert case.approve(400, same_person=["C-4"])["field"] == "same_person"

    case.approve(same_person=["C-2", "guest-7"])
    assert cast.recallable("guest-7") == set()
    assert case.run() == "completed"
    assert ([exists(each) for each in (twin, guest, husband)], fresh(mention).text) == (
        [False, False, True],
        "Copy [redacted] in",
    )
    api.agent.write("guest-7", status=410)
    (decision,) = case.receipt()["decisions"]
    assert (decision["same_person"], decision["other_people"], case.remains()["other_people"]["count"]) == (2, 1, 1)
    assert [each["id"] for each in api.operator.get("/erasures?q=guest-7")["results"]] == [case.id]


def test_a_contact_that_only_the_same_person_shared_is_redacted_and_not_counted_as_left(cast, api):
    describe(cast), other(cast, "C-2", emails=[EMAIL])
    mention, case = cast.write("C-3", text=f"Ask {EMAIL}"), Case(api)
    case.approve(same_person=["C-2"], redact=[])
    assert (case.run(), fresh(mention).text, case.receipt()["decisions"][0]["keep"]) == (
        "completed",
        "Ask [redacted]",
        0,
    )


def test_a_search_for_an_address_says_who_still_has_it(scene, api):
    describe(api.cast), other(api.cast, "C-2", emails=[EMAIL])
    case = Case(api)
    case.approve(same_person=[])
    assert case.run() == "completed"
    (found,) = api.operator.get(f"/erasures?q={EMAIL}")["results"]
    assert found["still_on_file"] == ["C-2"]
    assert api.operator.get("/erasures?q=C-1")["results"][0]["still_on_file"] == []
    for name in ("requests:index", "requests:receipts", "requests:new"):
        assert "still on file" in scene.client().get(reverse(name), {"q": EMAIL}).text


def test_an_other_who_is_held_or_has_asked_too(cast, api):
    describe(cast)
    held, asked = other(cast, "C-2", emails=[EMAIL]), other(cast, "C-3", emails=[EMAIL])
    hold = place_hold("Dispute", customer="C-2", actor=cast.operator)
    mention = cast.write("C-4", text="Ask dk@work.example")
    own_request, case = Case(api, "C-3", contacts=["dk@work.example"]), Case(api)
    assert [(each["held"], each["request"]) for each in case.preview()["others"]] == [
        (True, None),
        (False, own_request.id),
    ]
    case.approve(same_person=["C-2", "C-3"])
    assert (case.run(), exists(held), exists(asked), fresh(mention).text) == ("held", True, False, "Ask [redacted]")
    release_hold(hold.id, actor=cast.operator)
    assert (case.run(), own_request.run(), exists(held)) == ("completed", "completed", False)


def test_an_other_whose_own_erasure_waits_for_a_hold(cast, api):
    describe(cast)
    held = other(cast, "C-2", emails=[EMAIL])
    hold = place_hold("Dispute", customer="C-2", actor=cast.operator)
    first, second = Case(api, "C-2"), Case(api)
    assert first.others() == {"C-1": "contact"}
    first.approve(same_person=[])
    assert first.run() == "held"
    second.approve(same_person=["C-2"])
    assert second.run() == "held"
    release_hold(hold.id, actor=cast.operator)
    assert (first.run(), second.run(), exists(held)) == ("completed", "completed", False)


def test_a_second_approver_decides_the_same_and_until_then_nobody_is_restricted(cast, api):
    cast.workspace.require_second_approver = True
    cast.workspace.save(update_fields=["require_second_approver"])
    describe(cast)
    record, case = other(cast, "C-2", emails=[EMAIL]), Case(api)
    assert case.others() == {"C-2": "contact"}
    case.approve(same_person=[])
    assert case.approve(by=api.reviewer, same_person=["C-2"])["status"] == "verified"
    assert cast.recallable("C-2") == {record}
    case.approve()
    assert (case.run(), exists(record)) == ("completed", False)


def test_an_other_who_turns_up_after_the_approval_keeps_the_request_waiting(cast, api):
    describe(cast)
    case = Case(api)
    case.approve()
    record = other(cast, "C-2", emails=[EMAIL])
    assert case.run() == "waiting"
    assert case.approve(409)["code"] == "undecided"
    case.approve(same_person=["C-2"])
    assert (case.run(), exists(record), case.receipt()["counts"]["customers"]) == ("completed", False, 2)
