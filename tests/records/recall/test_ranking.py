import random

from records.recall.ranking import Entry, rank

# Around the eight bytes that are compared at a time, and each a prefix of the next.
TERMS = ["a", "abcdefg", "abcdefgh", "abcdefghi", "abcdefghijklmnop", "abcdefghijklmnopq", "доставк", "доставка", "北"]


def test_a_term_matches_whole_and_more_often_is_better():
    chance = random.Random(1)
    texts = [chance.choices(TERMS, k=4) for _ in range(200)] + [[]]
    entries = [Entry(number, "".join(f" {term} " for term in text), None, "") for number, text in enumerate(texts)]
    for term in TERMS:
        matching = [number for number, text in enumerate(texts) if term in text]
        expected = sorted(matching, key=lambda number: (texts[number].count(term), number), reverse=True)
        assert list(rank(entries, [term], None)) == expected


def test_records_without_any_term_match_nothing():
    assert rank([Entry(1, "", None, "")], ["a"], None) == {}
