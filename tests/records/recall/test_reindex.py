"""After an upgrade that changes the terms."""

import pytest
from django.db import connection

from memory_admin.tasks import pick_up
from records.change import change
from records.models import IndexEntry
from records.recall import reindex
from records.recall.index import outdated_entries, refold
from records.recall.terms import TERMS_VERSION
from retention.destroy import redact_records
from retention.forget import forget
from tests.cast import fresh
from tests.erasing import EMAIL, PHONE, describe, erase, uncompacted  # noqa: F401
from tests.records.recall.shortcuts import found, remember


def index():
    return list(IndexEntry.objects.order_by("pk").values())


def make_outdated():
    """As a release would have left it that agrees with this one on nothing."""
    IndexEntry.objects.update(terms_version=TERMS_VERSION - 1, terms=" parcel ", folded="?", digits="?")


def test_the_job_rebuilds_each_row_and_keeps_its_vector(cast, run_jobs):
    remember(cast, "Deliveries go to the side gate", f"Ring {PHONE}", "Доставка по пятницам")
    IndexEntry.objects.update(vector=b"\x01\x02", vector_model="a-model")
    as_written = index()
    make_outdated()
    pick_up()
    run_jobs()
    assert index() == as_written


def test_recall_is_the_same_before_during_and_after(cast):
    remember(cast, "Deliveries go to the side gate", "The gate is green", "Has a dog", "One parcel a week")
    queries = ("delivery gate", "parcel", "dog")
    expected = [found(cast, query) for query in queries]
    assert all(expected)
    make_outdated()
    for left in (4, 3, 2, 1, 0):
        assert outdated_entries().count() == left
        assert [found(cast, query) for query in queries] == expected
        reindex.reindex_batch(1)


def test_a_long_job_makes_way_and_goes_on_after_a_crash(cast, run_jobs, monkeypatch):
    remember(cast, *(f"Note {number}" for number in range(5)))
    make_outdated()
    batch = reindex.reindex_batch
    monkeypatch.setattr("records.jobs.TURN_SECONDS", 0)
    monkeypatch.setattr(reindex, "reindex_batch", lambda: batch(2))
    reindex.reindex()
    run_jobs()
    assert outdated_entries().count() == 3
    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):  # noqa: PT012
        broken.setattr(reindex, "update_entries", lambda _: 1 / 0)
        reindex.reindex()
    assert outdated_entries().count() == 3
    run_jobs(delayed=True)
    assert outdated_entries().count() == 1


def test_the_job_undoes_no_redaction_deletion_or_note_that_comes_between(cast, monkeypatch):
    redacted, deleted, noted = remember(cast, "Lives next to Zelda", "Works with Zelda", "Has a dog")
    make_outdated()
    entry_for, read = reindex.entry_for, []

    def overtaken(record):
        if not read:
            with change(cast.operator) as tx:
                redact_records(tx, {fresh(redacted): lambda text: text.replace("Zelda", "")})
            forget(deleted.id, actor=cast.operator)
            noted.note = "A spaniel"
            refold([noted])
        read.append(record.text)
        return entry_for(record)

    monkeypatch.setattr(reindex, "entry_for", overtaken)
    reindex.reindex_batch()
    assert {"Lives next to Zelda", "Works with Zelda"} < set(read)
    assert [row["record_id"] for row in index()] == sorted([redacted.id, noted.id])
    assert "zelda" not in str(index())
    assert "spaniel" in str(index())


@pytest.mark.usefixtures("uncompacted")
def test_an_erasure_finds_mentions_in_rows_that_still_wait(cast):
    describe(cast)
    (mention,) = remember(cast, f"Shares a porch with {EMAIL}", customer="C-2")
    make_outdated()
    erase(cast)
    assert EMAIL not in fresh(mention).text


def test_with_nothing_to_do_it_asks_an_index_once(cast, django_assert_num_queries):
    remember(cast, "Has a dog")
    with django_assert_num_queries(1):
        reindex.reindex()
    if connection.vendor == "postgresql":
        connection.cursor().execute("SET LOCAL enable_seqscan = off")  # it would read so small a table whole
    assert "index_entry_by_version" in outdated_entries().explain()
