import pytest
from django.urls import reverse
from django.utils import timezone

from records.customers.details import describe_customer
from tests.erasing import EMAIL, describe, erase, uncompacted, verified  # noqa: F401

SPELLINGS = ["Хуҷанд", "Худжанд", "Khujand"]


def search(scene, words):
    return scene.client("viewer").get(reverse("search:index"), {"q": words})


@pytest.mark.parametrize("typed", SPELLINGS)
def test_each_spelling_finds_the_others(scene, outsider, typed):
    for cast in (scene, outsider):
        for number, spelling in enumerate([*SPELLINGS, "Dushanbe"]):
            describe_customer(f"C-{number}", name=f"{spelling} depot", actor=cast.agent)
            cast.write(f"C-{number}", text=f"Moved to {spelling}")
    found = search(scene, typed).context
    assert sorted(customer.external_id for customer in found["customers"]) == ["C-0", "C-1", "C-2"]
    assert sorted(record.text for record in found["records"]) == sorted(f"Moved to {each}" for each in SPELLINGS)


def test_namesakes_stay_two_and_an_exact_id_comes_first(scene):
    for external_id in ("C-1", "C-10"):
        describe_customer(external_id, name="Ava Nguyen", actor=scene.agent)
    assert len(search(scene, "ava nguyen").context["customers"]) == 2
    assert [each.external_id for each in search(scene, "C-1").context["customers"]] == ["C-1", "C-10"]


@pytest.mark.usefixtures("uncompacted")
def test_a_request_is_found_by_name_while_open_and_by_id_address_or_reference_afterwards(scene):
    describe(scene)
    describe_customer("C-2", name="Ava Nguyen", actor=scene.agent)
    still_open, done = verified(scene, "C-2"), erase(scene)
    assert search(scene, "nguyen").context["requests"] == [still_open]
    for words in ("C-1", EMAIL, done.reference):
        found = search(scene, words).context
        assert (found["requests"], found["customers"]) == ([done], [])


@pytest.mark.parametrize(("words", "status"), [("%", 200), ("_", 200), ("(a\\", 200), ("\x00", 400), ("a" * 201, 400)])
def test_odd_words_match_nothing(scene, words, status):
    scene.write(text="Noted")
    page = search(scene, words)
    assert page.status_code == status
    assert "Noted" not in page.text


@pytest.mark.parametrize("common_from", [2, 1000])
def test_rare_and_common_words_give_the_same_records(scene, outsider, monkeypatch, common_from):
    monkeypatch.setattr("records.filters._COMMON_FROM", common_from)
    outsider.write(text="Ordered a kettle")
    written = [scene.write(text=f"Ordered kettle {number}") for number in range(3)]
    assert search(scene, "kettle").context["records"] == written[::-1]
    assert search(scene, str(written[0].id)).context["records"] == written[:1]


@pytest.mark.parametrize(
    "pasted",
    [
        "Maya Fischer maya@example.com",
        "maya@example.com, +44 20 7946 0000",
        "other@example.com; maya@example.com",
        "M. F.\tmaya@example.com\tLondon",
        "Mob: +44 7700 900291",
        "+44 7700 900291 (work)",
        "+44 20 7946 0000 / +44 7700 900291",
        "https://wa.me/447700900291",
        "Телефон клиента ۰۷۷۰۰ ۹۰۰۲۹۱",
    ],
)
def test_an_address_or_number_is_found_among_what_was_pasted_with_it(scene, pasted):
    details = {"emails": ["maya@example.com"], "phones": ["+44 7700 900291"]}
    describe_customer("C-1", name="Maya Lindqvist", **details, actor=scene.agent)
    describe_customer("C-2", name="Maya Fischer", emails=["amaya@example.com"], actor=scene.agent)
    assert [each.external_id for each in search(scene, pasted).context["customers"]][:1] == ["C-1"]
    candidates = scene.client().get(reverse("requests:new"), {"q": pasted}).context["candidates"]
    assert [(each.customer.external_id, each.found_in[0]) for each in candidates][:1] == [("C-1", "contact")]


@pytest.mark.parametrize("between", [", ", "; ", " / ", " or ", " "])
def test_numbers_and_addresses_pasted_on_one_line_are_kept_apart(scene, between):
    phones, emails = ["+992 93 123 45 67", "+992 44 600 0000"], ["jam@example.tj", "work@example.tj"]
    scene.write()
    browser, customer = scene.client(), scene.workspace.customers.get()
    pasted = {"phones": between.join(phones), "emails": between.join([f"Jam <{emails[0]}>", emails[1]])}
    browser.post(reverse("customers:edit", args=[customer.id]), pasted)
    customer.refresh_from_db()
    assert (customer.phones, customer.emails) == (phones, emails)

    others = ["+44 7700 900555", "+44 7700 900556"]
    request = {"customer": customer.id, "regime": "gdpr", "received_at": timezone.localdate()}
    browser.post(reverse("requests:new"), request | {"contacts": between.join(others)})
    assert all(search(scene, each).context["requests"] for each in others)
