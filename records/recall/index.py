"""Keeps each record's row in the search index. Call these inside the change that writes the record."""

import re
from collections.abc import Sequence

from django.conf import settings
from django.db.models import QuerySet

from records.db.sql import Statement, insert, unsaved
from records.jobs import enqueue_for_many
from records.models import IndexEntry, Record
from records.recall.terms import TERMS_VERSION, record_terms
from records.remembering import remembered
from records.spelling import fold
from records.validation import strings_in

EMBED_TASK = "records.embed"
_LONG_NUMBER = re.compile(r"\d(?:[ \t().\-/\u2010-\u2015]{0,3}\d){5,}")


def index_records(records: Sequence[Record], *, are_new: bool = False, later: list[Statement] | None = None) -> None:
    """New records are inserted along with their entries, which saves a single write a round trip."""
    insert(records if are_new else (), [entry_for(record) for record in records], later=later)
    if records and settings.EMBEDDINGS != "off":
        enqueue_for_many(EMBED_TASK)


def reindex_records(records: Sequence[Record]) -> None:
    """After a redaction. The vector goes too, since it was made from the old text."""
    IndexEntry.objects.filter(record__in=[record.id for record in records]).delete()
    index_records(records)


def refold(records: Sequence[Record]) -> None:
    """After a note was added."""
    update_entries([entry_for(record) for record in records])


def update_entries(entries: Sequence[IndexEntry]) -> None:
    """All but their vectors."""
    IndexEntry.objects.bulk_update(entries, ["terms_version", "terms", "folded", "digits"], batch_size=200)


def outdated_entries() -> QuerySet[IndexEntry]:
    """Those that an earlier release made by other rules. What they hold cannot be compared with a query."""
    return IndexEntry.objects.filter(terms_version__lt=TERMS_VERSION)


def terms_of(record: Record) -> str:
    return _terms_in(searchable_text(record))


@remembered
def _terms_in(text: str) -> str:
    terms = record_terms(text)
    return f" {'  '.join(terms)} " if terms else ""


@remembered
def _folded_and_digits(text: str) -> tuple[str, str]:
    folded = fold(text)
    return folded, " ".join(long_numbers(folded))


def searchable_text(record: Record) -> str:
    """What a query is matched against. Never the excerpt: agents do not get it, so they may not probe it either."""
    parts, start = (record.key, *strings_in(record.value)), record.text[:2000]
    return "\n".join([record.text, *(part for part in parts if part not in start)])


def long_numbers(text: str) -> list[str]:
    """Each number of six digits or more, in ASCII and without its punctuation."""
    return ["".join(str(int(each)) for each in number if each.isdecimal()) for number in _LONG_NUMBER.findall(text)]


def entry_for(record: Record) -> IndexEntry:
    parts = (
        *(record.text, record.key, *strings_in(record.value), *strings_in(record.metadata)),
        *(record.source_excerpt, record.source_ref, record.source_version, record.case, record.note),
    )
    folded, digits = _folded_and_digits("\n".join(filter(None, parts)))
    return unsaved(
        IndexEntry,
        record_id=record.id,
        terms_version=TERMS_VERSION,
        terms=terms_of(record),
        folded=folded,
        digits=digits,
    )
