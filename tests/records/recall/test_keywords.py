"""Ranking without a model."""

import random
import unicodedata

from records.filters import containing
from records.models import Record
from records.recall.terms import query_terms, record_terms
from tests.records.recall.shortcuts import ask, found, remember

QUERIES = {
    "请用快递送到家门口": ["快递", "家门口", "门", "用快递吗？"],
    "发票请寄到公司": ["发票"],
    "我的iPhone15坏了": ["iphone15", "坏了"],
    "コーヒーが好きです": ["コーヒー", "ｺｰﾋｰ", "好き"],
    "택배는 경비실에 맡겨 주세요": ["택배", "경비실", unicodedata.normalize("NFD", "택배")],
    "กรุณาส่งพัสดุที่บ้าน": ["พัสดุ"],
    "Prefers deliveries on weekdays": ["DELIVERY", "weekday", "When do they prefer it?", "ｄｅｌｉｖｅｒｙ"],
    "Meets at the Café Zoë": ["cafe", "CAFÉ", "zoe", unicodedata.normalize("NFD", "café")],
    "Wohnt in der Müllerstraße": ["MÜLLERSTRASSE", "muellerstrasse", "mullerstrasse"],
    "İstanbul'da yaşıyor": ["istanbul", "ISTANBUL", "yasiyor"],
    "Sống ở Đà Nẵng": ["da nang"],
    "Доставка курьером в Хуҷанд": ["курьер", "ДОСТАВКУ", "Худжанд", "Khujand"],
    "Her name is Dilnoza": ["Дилноза", "Dilnoza's"],
    "Παράδοση στην Αθήνα": ["αθηνα", "ΑΘΉΝΑΣ", "Athina"],
    "يفضل مُحَمَّد التوصيل مساء": ["محمد", "توصيل", "Muhammad", "Mohammed"],
    "מעדיף משלוח בערב": ["משלוח"],
    "किताबें घर भेजें": ["किताब"],
    "Collects from PUDO-17": ["pudo-17", "PUDO 17", "١٧"],
    "Tickets for The Who": ["the who"],
    "Call l'électricien first": ["electricien", "l’électricien"],
    "Loves 🍕": ["🍕"],
}


def test_a_query_finds_its_record_in_any_script_and_spelling(cast):
    remember(cast, *QUERIES)
    missed = [query for text, queries in QUERIES.items() for query in queries if found(cast, query)[:1] != [text]]
    assert missed == []


def test_what_shares_no_word_is_not_returned(cast):
    remember(cast, *QUERIES)
    for query in ["giraffe", "天气", "жираф", "?!", "%", "' OR 1=1 --", "is the giraffe in"]:
        assert found(cast, query) == [], query


def test_rare_words_and_short_records_count_for_more(cast):
    long = "A parcel was left with the neighbour across the road last winter"
    remember(cast, "Parcel arrived", "Box was damaged", long, "Parcel returned unopened")
    assert found(cast, "damaged parcel") == ["Box was damaged", "Parcel arrived", "Parcel returned unopened", long]


def test_other_customers_records_do_not_sway_the_order(cast):
    remember(cast, "red door", "blue door", "blue gate")
    before = found(cast, "red blue")
    remember(cast, *(f"red {number}" for number in range(40)), customer="C-2")
    assert found(cast, "red blue") == before == ["red door", "blue gate", "blue door"]


def test_the_key_and_value_are_searched_and_the_excerpt_is_not(cast):
    cast.write(text="Noted", key="contact_channel", value={"via": "telegram"}, source_excerpt="walrus")
    assert [len(found(cast, query)) for query in ("channel", "telegram", "walrus")] == [1, 1, 0]
    assert (ask(cast, "channel").ranking, ask(cast, "channel").notice) == ("keyword", "")


def test_any_text_is_found_by_itself():
    chance = random.Random(3)
    for _ in range(1000):
        block = chance.choice([0, chance.randrange(0x3400), chance.randrange(0xF900, 0x1FA00)])
        text = "".join(chance.choice([" ", "'", *[chr(block + chance.randrange(128))] * 8]) for _ in range(8))
        terms, asked = record_terms(text), query_terms(text)
        assert not any(" " in term for term in [*terms, *asked]), text
        assert bool(set(terms) & set(asked)) == bool(terms), text


def test_words_are_found_under_their_endings_in_other_letters_and_joined_or_split(cast):
    notes = {
        "Фармоишҳоям дер омаданд": ["фармоиш"],
        "سفارش‌هایم دیر رسید": ["سفارش", "سفارش هایم"],
        "Siparişlerim gecikti": ["sipariş"],
        "Die Lieferadresse ist neu": ["Adresse"],
        "Дар Хуҷанд зиндагӣ мекунад": ["Хучанд", "Khujand"],
        "Аз Панчакент аст": ["Панҷакент"],
        "The Wi-Fi is slow": ["wifi", "wi fi"],
        "Postcode LS11 5PS": ["LS115PS", "ls115ps"],
        "Van AB12CD": ["AB 12 CD", "ab-12-cd"],
        "Rings 0800 123 456": ["0800123456"],
        "Cannot Log In": ["login"],
        "Uses pickup": ["pick up", "pick-up"],
    }
    remember(cast, *notes)
    assert [query for text, queries in notes.items() for query in queries if found(cast, query) != [text]] == []


def test_parts_of_words_only_rank(cast):
    remember(cast, "Фармоиш дер омад", "Order 104420")
    assert found(cast, "фармоишҳоям") == ["Фармоиш дер омад"]
    assert found(cast, "фармоишҳоям", min_similarity=0) == found(cast, "10442") == []
    assert not Record.objects.filter(containing("фармоишҳоям")).exists()
