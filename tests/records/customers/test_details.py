"""Who may overwrite whom, and what stays of a replaced contact."""

import pytest

from records.customers.details import describe_customer
from records.customers.overwriting import MAX_FORMER
from records.models import Customer
from retention.access.report import access_report_of
from retention.erasure.others import find_others
from retention.erasure.people import find_person
from retention.erasure.preview import preview_erasure
from tests.cast import fresh
from tests.erasing import EMAIL, NAME, PHONE, describe, erase, uncompacted, verified  # noqa: F401
from tests.rows import stored_rows


def test_an_agent_adds_and_learns_nothing(cast, api):
    describe_customer("C-1", name=NAME, emails=[EMAIL], phones=[PHONE], actor=cast.source)
    sent = {"customer": "C-1", "name": "Dilya", "emails": ["typo@post.example"], "phones": []}
    assert api.agent.put("/customers", sent) == sent | {"id": str(cast.customer().id)}
    api.agent.put("/customers", {"customer": "C-1", "emails": [EMAIL.upper(), "d@post.example"]})
    customer = cast.customer()
    assert (customer.name, customer.aliases, customer.phones) == (NAME, ["Dilya"], [PHONE])
    assert customer.emails == [EMAIL, "d@post.example"]


def test_an_agent_replaces_its_own_word_until_someone_vouches_for_it(cast):
    for name in ("Dila", "Dilya"):
        customer = describe_customer("C-1", name=name, emails=[f"{name}@post.example"], actor=cast.agent)
    assert (customer.name, customer.aliases, customer.emails) == ("Dilya", [], ["Dilya@post.example"])
    describe_customer("C-1", name="Dilya", emails=customer.emails, actor=cast.operator)
    customer = describe_customer("C-1", name="", emails=[], actor=cast.agent)
    assert (customer.name, customer.emails) == ("Dilya", ["Dilya@post.example"])


@pytest.mark.usefixtures("uncompacted")
def test_a_replaced_contact_is_not_shown_and_still_serves_an_erasure(scene, api):
    describe(scene)
    customer = describe(scene, emails=["new@post.example"], phones=[])
    mention = scene.write("C-2", text=f"Ask {EMAIL} or ring 020 7946 0958")
    for shown in (str(api.operator.get("/customers")), scene.client().get(f"/customers/{customer.id}/").text):
        assert "new@" in shown.replace("<wbr>", "")
        assert "dilnoza.k" not in shown
    for typed in (EMAIL.upper(), "+442079460958"):
        first = find_person(scene.workspace, typed)[0]
        assert (first.customer, first.found_in) == (customer, ["contact"])
    assert access_report_of(customer)["customer"]["former_emails"] == [EMAIL]
    erase(scene)
    assert "0958" not in fresh(mention).text
    assert not [row for row in stored_rows() if EMAIL in row]


def test_an_address_that_another_once_had_makes_them_a_possible_other(cast):
    describe(cast, "C-2", name="", phones=[])
    describe(cast, "C-2", name="", phones=[], emails=[])
    describe(cast)
    person = preview_erasure(verified(cast).id, actor=cast.operator).target.person
    assert ([each.customer for each in find_others(cast.workspace, person)], person.shared) == (["C-2"], (EMAIL,))


def test_a_contact_that_returns_is_no_former_one_and_churn_keeps_the_oldest(cast):
    describe(cast)
    describe(cast, emails=[])
    assert describe(cast, phones=["+442079460958"]).all_phones == ["+442079460958"]
    assert cast.customer().former_emails == []
    for turn in range(6):
        describe(cast, emails=[f"a{turn}.{n}@post.example" for n in range(50)])
    former = Customer.objects.get().former_emails
    assert (len(former), former[0], former[-1]) == (MAX_FORMER, EMAIL, "a4.49@post.example")


def test_a_batch_gives_each_its_outcome(cast, api):
    describe(cast)
    cast.write("C-4")
    verified(cast, "C-4")
    rows = [{"customer": "C-1", "name": NAME}, {"customer": 2, "name": "Bo"}, {"customer": "C-3", "emails": ["x"]}]
    rows += [{"customer": "C-4", "name": "Cy"}, {"customer": 2, "name": "Bob"}, {"name": "Nobody"}]
    for dry_run in (True, False):
        assert not Customer.objects.filter(external_id="2").exists()
        results = api.source.put("/customers/batch", {"customers": rows, "dry_run": dry_run})["results"]
        outcomes = [each.get("outcome") or each["code"] for each in results]
        assert outcomes == ["unchanged", "created", "invalid", "customer_restricted", "updated", "invalid"]
    assert (cast.customer("2").name, Customer.objects.count()) == ("Bob", 3)


@pytest.mark.parametrize("between", [", ", "; ", " or ", " / "])
def test_several_contacts_in_one_entry_are_stored_one_by_one(cast, between):
    phones, emails = ["+44 20 7946 0958", "+992 93 123 4567"], ["ann@post.example", "lee@post.example"]
    customer = describe_customer("C-1", phones=[between.join(phones)], actor=cast.operator)
    assert customer.phones == phones
    assert describe_customer("C-1", emails=[between.join(emails)], actor=cast.operator).emails == emails
