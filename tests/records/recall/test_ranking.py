import random

from records.recall.ranking import Entry, Ranked
from records.recall.term_table import TermTable
from records.recall.terms import Keywords

# Around the eight bytes that are compared at a time, and each a prefix of the next.
TERMS = ["1", "1234567", "12345678", "123456789", "1234567890123456", "12345678901234567", "доставк", "доставка", "北"]


def order(texts, term):
    entries = [Entry(number, "".join(f" {each} " for each in text), None) for number, text in enumerate(texts)]
    ranked = Ranked(entries, Keywords([term], []), None)
    return [ranked.ids[each] for each in ranked.best_first()]


def test_a_term_matches_whole_and_more_often_is_better():
    chance = random.Random(1)
    texts = [chance.choices(TERMS, k=4) for _ in range(200)] + [[]]
    for term in TERMS:
        matching = [number for number, text in enumerate(texts) if term in text]
        assert order(texts, term) == sorted(matching, key=lambda each: (texts[each].count(term), each), reverse=True)


def test_records_without_any_term_match_nothing():
    assert order([[]], "a") == order([[]], "word") == []


def test_the_table_counts_as_a_plain_search_does():
    chance = random.Random(2)
    words = sorted({"".join(chance.choices("ab", k=chance.randint(1, 19))) for _ in range(300)})
    texts = [chance.choices(words, k=chance.randrange(9)) for _ in range(60)]
    terms = sorted({*words[::3], *("".join(text[:3]) for text in texts if text)})
    stored, grams = ["".join(f" {word} " for word in text) for text in texts], [" aab", "abba", "bab "]
    table = TermTable(stored, terms)

    def counted(wanted, count):
        cells = {(which, at): count(each, at) for which, each in enumerate(wanted) for at in range(len(texts))}
        return [(*cell, times) for cell, times in cells.items() if times]

    def in_pieces(term, at):
        text = texts[at]
        return sum("".join(text[a:b]) == term for a in range(len(text)) for b in range(a + 2, len(text) + 1))

    def as_part(gram, at):
        return sum(stored[at].startswith(gram, start) for start in range(len(stored[at])))

    assert list(zip(*table.with_terms(), strict=True)) == counted(terms, lambda term, at: texts[at].count(term))
    assert list(zip(*table.with_terms_split(len(terms)), strict=True)) == counted(terms, in_pieces)
    assert list(zip(*table.with_grams(grams), strict=True)) == counted(grams, as_part)
