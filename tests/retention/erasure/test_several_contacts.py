"""An entry with several addresses or numbers. Taken as one, it would let an erasure complete and find none of them."""

import pytest
from django.urls import reverse

from records.customers.details import describe_customer
from records.customers.index import index
from records.errors import Invalid
from retention.erasure.people import with_this_contact
from retention.erasure.preview import preview_erasure
from retention.models.erasure import ErasureRequest
from tests.cast import fresh
from tests.erasing import approve, describe, erase, run, uncompacted, verified  # noqa: F401

pytestmark = pytest.mark.usefixtures("uncompacted")

SEVERAL = [
    ("+49 30/3234567", "; ", "+49 171/8654321"),
    ("030/3234567", ", ", "040/7654321"),
    ("030/3234567", " / ", "040/7654321"),
    ("+44 20 7946 0555 ext. 12", ", ", "+44 20 7946 0556 x3"),
    ("020 7946 0308", " - ", "020 7946 0408"),
    ("2125550104", "/", "3125550104"),
    ("493-0123", " / ", "493-0124"),
]
UNCLEAR = [
    ("020 7946 0304", " ", "020 7946 0404"),
    ("2125550104", " ", "3125550104"),
    ("555-0142", " ", "555-0143"),
    ("030/3234567", " ", "040/7654321"),
    ("+44 20 7946 0304", " ", "020 7946 0404"),
    ("030 3234567", ", 12, ", "040 7654321"),
]


def as_the_first_release_stored(cast, entry):
    customer = describe(cast, phones=[])
    customer.phones = [entry]
    index(customer)
    customer.save()
    return customer


def refusal(act):
    try:
        act()
    except Invalid as problem:
        return problem.detail
    return ""


@pytest.mark.parametrize(("one", "between", "other"), SEVERAL)
def test_numbers_are_stored_apart_with_all_their_digits(cast, one, between, other):
    assert describe(cast, phones=[one + between + other]).phones == [one, other]


@pytest.mark.parametrize(
    "number",
    ["030 / 2234567", "+49 33203 / 1234567", "011 44 20 7946 0958", "0049 (0)30 1234567-890", "020 7946 0958 ext 1234"],
)
def test_a_long_number_stays_one(cast, number):
    assert describe(cast, phones=[number]).all_phones == [number]


@pytest.mark.parametrize("entry", [*map("".join, UNCLEAR), "+44 20 7946 0558/59"])
def test_an_unclear_entry_is_refused_with_its_cause(cast, entry):
    cause = "digits that belong to no" if "," in entry else "too long for one number"
    assert cause in refusal(lambda: describe_customer("C-1", phones=[entry], actor=cast.operator))
    assert cause in refusal(lambda: verified(cast, contacts=[entry]))


@pytest.mark.parametrize("entry", ["a@x.example, b@", "a@x.example, b@x.example, c@", "write to a@x.example"])
def test_a_broken_address_is_refused(cast, entry):
    cast.write()
    assert "e-mail address" in refusal(lambda: verified(cast, contacts=[entry]))


@pytest.mark.parametrize(
    ("one", "between", "other"), [*SEVERAL[:2], *(("a@x.example", each, "b@x.example") for each in (", ", "/", "，"))]
)
def test_each_contact_of_a_request_is_redacted(cast, api, one, between, other):
    cast.write()
    mention = cast.write("C-2", text=f"Try {one} and then {other}. Order 3234567")
    body = {"customer": "C-1", "regime": "gdpr", "identity_verified": True, "contacts": [one + between + other]}
    api.operator.post("/erasures", body, 201)
    run(approve(cast, ErasureRequest.objects.get()))
    assert fresh(mention).text == "Try [redacted] and then [redacted]. Order 3234567"


def test_the_limit_counts_each_contact(cast):
    cast.write()
    pairs = [f"a{n}@x.example, b{n}@x.example" for n in range(11)]
    assert "more than 20" in refusal(lambda: verified(cast, contacts=pairs))


@pytest.mark.parametrize("path", ["/erasures", "/access-requests"])
def test_several_contacts_cannot_stand_for_the_customer(cast, api, path):
    describe(cast, emails=["a@x.example", "b@x.example"])
    refused = api.operator.post(path, {"contact": "a@x.example, b@x.example", "regime": "gdpr"}, 400)
    assert (refused["field"], "several" in refused["detail"]) == ("contact", True)


@pytest.mark.parametrize(("one", "between", "other"), [*SEVERAL[:3], *SEVERAL[4:], *UNCLEAR])
def test_an_entry_that_was_stored_whole_serves_an_erasure(scene, one, between, other):
    customer = as_the_first_release_stored(scene, one + between + other)
    mention = scene.write("C-2", text=f"Try {one} and then {other}. Order 3234567")
    assert scene.client().get(reverse("customers:edit", args=[customer.id])).status_code == 200
    assert [with_this_contact(scene.workspace, each) for each in (one, other)] == [[customer]] * 2
    erase(scene)
    assert fresh(mention).text == "Try [redacted] and then [redacted]. Order 3234567"


def test_an_entry_that_was_stored_whole_links_its_customer_to_another(cast):
    as_the_first_release_stored(cast, "030/3234567, 040/7654321")
    describe(cast, "C-2", name="", emails=[], phones=["030 3234567"])
    assert [each.customer for each in preview_erasure(verified(cast, "C-2").id, actor=cast.operator).others] == ["C-1"]


def test_a_request_that_was_opened_with_a_whole_entry_finds_each_contact(cast):
    cast.write()
    mention, request = cast.write("C-2", text="Try a@x.example or 040 7654321"), verified(cast)
    request.identifiers |= {"emails": ["a@x.example, b@x.example"], "phones": ["030/3234567, 040/7654321"]}
    request.save()
    run(approve(cast, request))
    assert fresh(mention).text == "Try [redacted] or [redacted]"


def test_a_label_in_a_stored_entry_takes_no_area_code_along(cast):
    as_the_first_release_stored(cast, "Tel030/3234567, Work-040/7654321")
    mention = cast.write("C-2", text="Try 030 3234567 or 040 7654321. Order 3234567")
    erase(cast)
    assert fresh(mention).text == "Try [redacted] or [redacted]. Order 3234567"
