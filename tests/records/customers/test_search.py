import re

import pytest
from django.urls import reverse

from records.customers.details import describe_customer
from records.customers.search import search_customers
from retention.erasure.intake import open_erasure
from retention.erasure.people import find_person
from retention.requests.lookup import search_requests

pytestmark = pytest.mark.each_database

NAMES = [
    *(("Ali Hassan", "علي حسن"), ("Omar", "عمر"), ("Fatima", "فاطمة"), ("Yusuf", "يوسف")),
    *(("Reza Ghasemi", "رضا قاسمی"), ("Alexander", "Александр"), ("Julia Fyodorova", "Юлия Фёдорова")),
    *(("Abdel Rahman Al-Harbi", "عبدالرحمن الحربي"), ("Jamshed Qodirov", "Ҷамшед Қодиров")),
    *(("Abdur Razzaq Hashemi", "عبد الرزاق الهاشمي"), ("Avraham Cohen", "אברהם כהן")),
]
STRANGERS = ["Ali Hussein", "علي حسين", "Amir", "أمير", "Alexandra", "Александра", "Reza Kazemi", "Юлий Фёдоров"]
STRANGERS += ["عصام الرزاق الهاشمي", "Saif Razzaq Hashemi"]
NUMBERS = [
    *("(+992) 93-123-45-67", "tel:+992931234567", "+992 93–123–45–67", "\u202a+992 93 123 45 67\u202c"),
    *("+۹۹۲۹۳۱۲۳۴۵۶۷", "93 123 45 67", "00992 931234567", "992931234567", "Tel: +992931234567."),
]
ADDRESSES = [
    *("Jamshed <jam@example.tj>", "mailto:jam@example.tj", "jam@example.tj,", "jam@example.tj.", "(jam@example.tj)"),
    *('"Karimov, J." <jam@example.tj>;', "mailto:jam%40example.tj?cc=x@example.tj", "\u200ejam@example.tj"),
]


def names_found(cast, typed):
    return [each.name for each in search_customers(cast.workspace, typed)]


def people_found(cast, typed):
    return [(each.customer.external_id, each.found_in) for each in find_person(cast.workspace, typed)]


@pytest.mark.parametrize("side", [0, 1])
def test_a_name_comes_first_in_the_other_script(cast, side):
    for number, name in enumerate([*(pair[side] for pair in NAMES), *STRANGERS]):
        describe_customer(f"C-{number}", name=name, actor=cast.agent)
    assert [names_found(cast, pair[1 - side])[:1] for pair in NAMES] == [[pair[side]] for pair in NAMES]
    assert [people_found(cast, pair[1 - side])[0][0] for pair in NAMES] == [f"C-{n}" for n in range(len(NAMES))]


def test_a_missed_word_does_not_empty_the_result(cast):
    for number, name in enumerate(["Dilnoza Karimova", "Dilnoza Saidova", "Ava Nguyen"]):
        describe_customer(f"C-{number}", name=name, actor=cast.agent)
    assert names_found(cast, "Mrs Dilnoza Rustamovna Karimova")[:1] == ["Dilnoza Karimova"]
    assert names_found(cast, "Karinova Dilnoza")[:1] == ["Dilnoza Karimova"]
    assert names_found(cast, "Дилноза Каримова") == ["Dilnoza Karimova"]
    assert names_found(cast, "Zoltan Papp") == []


@pytest.mark.parametrize(("part", "forms"), [("phones", NUMBERS), ("emails", ADDRESSES)])
def test_a_contact_is_found_however_it_was_pasted_then_or_now(cast, part, forms):
    describe_customer("other", phones=["+998 93 123 45 68"], emails=["ajam@example.tj"], actor=cast.agent)
    for stored in forms:
        describe_customer("C-1", **{part: [stored]}, actor=cast.agent)
        for typed in forms[:3] if stored != forms[0] else forms:
            assert search_customers(cast.workspace, typed)[0].external_id == "C-1", (stored, typed)
            assert people_found(cast, typed) == [("C-1", ["contact"])], (stored, typed)


def test_a_number_of_another_country_is_not_theirs(cast):
    describe_customer("C-1", phones=["+992 93 123 45 67"], actor=cast.agent)
    describe_customer("C-2", phones=["8 (916) 123-45-67"], actor=cast.agent)
    assert people_found(cast, "+998 93 123 45 67") == []
    assert [people_found(cast, each) for each in ("+7 916 123 45 67", "79161234567")] == [[("C-2", ["contact"])]] * 2


def test_contacts_are_stored_bare(cast):
    phones = ["tel:+992931234567", "\u202a+۹۹۲ 93–123\u202c"]
    customer = describe_customer("C-1", emails=ADDRESSES, phones=phones, actor=cast.agent)
    assert (customer.emails, customer.phones) == (["jam@example.tj"], ["+992931234567", "+992 93-123"])
    customer = describe_customer("C-1", emails=["A <a@example.tj>, B <b@example.tj>"], actor=cast.agent)
    assert customer.emails == ["a@example.tj", "b@example.tj"]


def test_an_erasure_takes_contacts_as_pasted_and_is_found_by_them(cast):
    cast.write()
    request = open_erasure(["C-1"], "gdpr", contacts=[ADDRESSES[0], NUMBERS[1]], actor=cast.operator)
    assert [list(request.identifiers[part]) for part in ("emails", "phones")] == [["jam@example.tj"], ["+992931234567"]]
    for typed in (*ADDRESSES, *NUMBERS[:7]):
        assert list(search_requests(cast.workspace, typed)) == [request], typed


def test_rest_pages_through_the_best_first(cast, api):
    for number, name in enumerate(["Ali Hassan", "علي حسن", "Ali Hassani", "Ali Hassani"]):
        describe_customer(f"C-{number}", name=name, actor=cast.agent)
    found, path = [], "/customers?q=Ali+Hassan&limit=1"
    while path:
        page = api.operator.get(path)
        found += [each["customer"] for each in page["results"]]
        path = page["next"] and page["next"].partition("/api/v1")[2]
    assert found == ["C-0", "C-1", "C-3", "C-2"]


def test_a_similar_name_is_offered_for_an_erasure_and_never_ticked(scene):
    describe_customer("C-1", name="علي حسن", actor=scene.agent)
    page = scene.client().get(reverse("requests:new"), {"q": "Ali Hassan"})
    (box,) = re.findall(r'<input[^>]*name="customer"[^>]*>', page.text) or [""]
    assert "Similar name" in page.text
    assert "checked" not in box
