"""Erasure finds mentions through the trigram index, so it must never hide an entry."""

import random

import pytest
from django.db import connection

from records.models import IndexEntry
from records.recall.trigrams import may_hold
from records.writing.write import write_records
from tests.cast import draft

PIECES = [*"abz19-_.@+%\\' ", "İ", "ß", "ΟΔΟΣ", "Хуҷанд", "مریم", "李明", "क्षि", "🙂", "e\u0301", "\u200c", "\n"]


@pytest.fixture
def entries(cast):
    chance = random.Random(3)
    texts = [f"Note {number}: {''.join(chance.choices(PIECES, k=12))}" for number in range(40)]
    write_records([draft("C-1", text=text, authority="system") for text in texts], actor=cast.source)
    if connection.vendor == "postgresql":
        connection.cursor().execute("SET LOCAL enable_seqscan = off")
    return list(IndexEntry.objects.all())


def test_any_part_of_an_entry_finds_it(entries):
    chance = random.Random(4)
    assert len(entries) == 40
    for entry in entries * 4:
        text = chance.choice([entry.folded, entry.terms])
        start = chance.randrange(len(text))
        clue = text[start : start + chance.randint(1, 9)]
        assert entry.pk in IndexEntry.objects.filter(may_hold([clue])).values_list("pk", flat=True), clue


def test_the_migration_indexes_the_expression_that_is_searched(entries):
    plan = IndexEntry.objects.filter(may_hold(["c-1"])).explain()
    assert ("index_entry_trigrams" in plan) == (connection.vendor == "postgresql")
