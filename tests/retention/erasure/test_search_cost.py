"""The work of a search, in queries, patterns and rows."""

import time

import pytest
import regex
from django.db import connection
from django.db.models.signals import post_init
from django.test.utils import CaptureQueriesContext

from records.models import Record
from retention.erasure.matching import Identifiers
from retention.erasure.preview import preview_erasure
from retention.erasure.search import Search
from tests.erasing import describe, verified
from tests.retention.erasure.odile import ADDRESS, meet, offered


def test_twenty_ids_with_fifty_contacts_each_cost_no_query_or_pattern_for_each(cast, monkeypatch):
    ids = [f"account-{number}" for number in range(20)]
    for number, each in enumerate(ids):
        emails = [f"box{number}x{other}@post{other}.example" for other in range(25)]
        describe(cast, each, emails=emails, phones=[f"+44 20 79{number:02} 09{other:02}" for other in range(25)])
    records = [cast.write("C-2", text=text) for text in ("Ask box19x24@post24.example", "Ring 020 7919 0924", "Tea")]
    request, compiled, compile_ = verified(cast, *ids), [], regex.compile
    monkeypatch.setattr(regex, "compile", lambda *args: compiled.append(args) or compile_(*args))
    with CaptureQueriesContext(connection) as queries:
        mentions = preview_erasure(request.id, actor=cast.operator).mentions
    assert {each.id for each in mentions} == {each.id for each in records[:2]}
    assert max(len(queries), len(compiled)) < 150


@pytest.mark.parametrize("piece", ["\\", "%25", "&amp;", "O ", " ", "1 ", "a at ", "b", "Odile Brandvik ", "\u0301"])
def test_no_long_repeat_makes_the_search_crawl(piece):
    search = Search(Identifiers(("BIG",), (ADDRESS,), ("+47 912 34 567",), ("Odile Brandvik",)), "")
    started = time.process_time()
    assert search.find(f"{piece * (30_000 // len(piece))} Brandvik, {ADDRESS}, 91234567, BIG")
    assert time.process_time() - started < 3


def test_the_database_sifts_the_records(cast):
    meet(cast)
    for number in range(20):
        cast.write("C-2", text=f"Likes tea — любит чай, 100% of {number}", source_ref="/a%20b?c=1&d=2")
    record, loaded = cast.write("C-2", text=ADDRESS), []

    def count(instance, **_):
        loaded.append(instance.id)

    post_init.connect(count, Record)
    try:
        offered(cast)
    finally:
        post_init.disconnect(count, Record)
    assert loaded == [record.id]
