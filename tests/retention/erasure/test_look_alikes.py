"""What only resembles the person's details is offered: neither passed over nor redacted unseen."""

import pytest

from records.models import Customer
from retention.expiry.still_named import still_named
from tests.cast import fresh
from tests.erasing import describe
from tests.retention.erasure.deciding import Case

PERSON = {
    "name": "Łukasz Wróbel",
    "aliases": ["山田 太郎", "王小明", "Karel Havel"],
    "emails": ["brien@mail.example", "info@acme.example", "kv77+shop@x.example", "zed@bücher.example", "o'd@x.example"],
    "phones": ["+47 912 34 567", "555-0142"],
}


def test_a_strangers_longer_address_or_number_stays_without_a_tick(api, cast):
    describe(cast, **PERSON)
    texts = [
        *(f"{start}brien@mail.example" for start in ("o'", "o’", "josé.", "é", "mc__", "r&")),
        *("more info at acme.example", "020 9123 4567", "912 34 567 89", "(212) 555-0142", "+44 20 9123 4567"),
        *("NO93 8601 9123 4567", "ratio 0.91234567", "commit 3f2a91234567bc", "91234567-aaaa", "INV-2024-5550142"),
    ]
    records = [cast.write("C-2", text=each) for each in texts]
    sure = [cast.write("C-2", text=each) for each in ("Room 12, 912 34 567", "Day 2 +47 912 34 567 24 hours")]
    case = Case(api)
    offered = case.mentions()
    case.approve(redact=[])
    assert case.run() == "completed"
    assert [fresh(each).text for each in records] == texts
    assert [each.text for each in records if str(each.id) not in offered] == []
    assert [fresh(each).text for each in sure] == ["Room 12, [redacted]", "Day 2 [redacted] 24 hours"]


def test_other_spellings_of_their_address_and_name_are_offered(api, cast):
    describe(cast, **PERSON)
    texts = [
        *("kv77@x.example", "kv77+news@x.example", "zed@xn--bcher-kva.example", "o’d@x.example"),
        *("bounce+brien=mail.example@lists.example", "od Łukasza Wróbla", "pro Karla Havla", "山田様へ", "给王先生"),
    ]
    records = [cast.write("C-2", text=each) for each in texts]
    cast.write("C-2", text="Karl has 山田町 on his map")
    doubts = {each["id"]: each["doubts"] for each in Case(api).preview()["mentions"]}
    assert [each.text for each in records if not doubts.get(str(each.id))] == []
    assert len(doubts) == len(records)


@pytest.mark.parametrize(
    ("customer", "emails", "mention"),
    [
        ("ida@x.example", [], {"text": "Ask ida@x.example"}),
        ("+4791234567", [], {"text": "Ring 912 34 567"}),
        ("C-1", ["ida+shop@x.example"], {"text": "Ask ida@x.example"}),
        ("C-1", ["ida@x.example"], {"purpose": "ida@x.example"}),
    ],
)
def test_a_sweep_keeps_a_customer_whom_an_erasure_would_find(cast, customer, emails, mention):
    describe(cast, customer, name="", emails=emails, phones=[])
    cast.write("C-2", **mention)
    assert still_named(cast.workspace, Customer.objects.all()) == {cast.customer(customer).id}
