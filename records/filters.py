"""The one filter set behind the Records page, the review queue and `GET /records`.

    filters = RecordFilter(request.GET, workspace=workspace)
    filters.is_valid() and filters.qs  # newest first, customers joined

It shows records in every status, so the caller checks `Permission.INSPECT`.
"""

from contextlib import suppress
from functools import reduce
from operator import or_
from typing import Any
from uuid import UUID

import django_filters as filters
import regex
from django import forms
from django.db.models import Q
from django.utils import timezone

from records.db.dialect import id_list, weighs_indexes_by_value
from records.models import Customer, IndexEntry, Record, RecordQuerySet, Workspace
from records.models.record import FOR_LISTS, LIST_INDEXES, is_sensitive
from records.normal_forms import normalise
from records.recall.terms import query_terms
from records.recall.trigrams import may_hold
from records.sight import may_search_sensitive
from records.spelling import fold
from records.vocabulary import CATEGORY_GROUPS, GENERAL_PURPOSE, Authority, Category, Sensitive, Status

MAX_QUERY_LENGTH = 200
NEWEST_FIRST = ("-created_at", "-id")
_COMMON_FROM = 1000
_NARROW = {"q", "customer", "customer_id", "shared", "source_ref", "quarantined", "quarantine", "import_id"}
_USUAL = ("purpose", GENERAL_PURPOSE)
_UNSPACED = regex.compile(r"[\p{Line_Break=ID}\p{Line_Break=SA}\p{Hangul}]")


class YesNoFilter(filters.TypedChoiceFilter):
    """Unlike `BooleanFilter`, it refuses a value that it does not know instead of matching everything."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        choices = [("", "Any"), ("true", "Yes"), ("false", "No")]
        super().__init__(*args, choices=choices, coerce=lambda value: value == "true", **kwargs)


class NameFilter(filters.CharFilter):
    """Compares ids and labels as they are stored: trimmed, and in NFC."""

    def filter(self, qs: RecordQuerySet, value: str) -> RecordQuerySet:
        return super().filter(qs, normalise("NFC", value or ""))


class TimeFilter(filters.DateTimeFilter):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, widget=forms.DateInput({"type": "date"}), **kwargs)


def containing(words: str) -> Q:
    """Records that hold each of the words: as typed, also inside a longer word, or in another spelling.

    Rare words are found from the index alone, and common ones by reading records in the order asked for. The index's
    columns have no statistics, so the planner cannot tell which, and the wrong way takes many times longer.
    """
    narrowing = (_may_hold_word(word) for word in words.split())
    entries = IndexEntry.objects.filter(_holding_words(words, ""), *narrowing)
    ids = list(entries.values_list("record_id", flat=True)[:_COMMON_FROM])
    found = Q(id__in=id_list(ids)) if len(ids) < _COMMON_FROM else _holding_words(words, "index_entry__")
    return found if may_search_sensitive() else found & ~is_sensitive()


def _holding_words(words: str, path: str) -> Q:
    found = Q()
    for word in words.split():
        spelled = (Q((f"{path}terms__contains", f" {term} ")) for term in _spellings(word))
        found &= reduce(or_, spelled, Q((f"{path}folded__contains", fold(word))))
    return found


def _may_hold_word(word: str) -> Q:
    forms = [may_hold([form]) for form in sorted({fold(word), *_spellings(word)})]
    return reduce(or_, forms) if all(forms) else Q()


def _spellings(word: str) -> list[str]:
    """The terms of one plain word are its spellings. Those of `PUDO-17`, or of a Chinese phrase, are only its parts."""
    return list(query_terms(word)) if word.isalpha() and not _UNSPACED.search(word) else []


class RecordFilter(filters.FilterSet):
    q = filters.CharFilter(method="search", label="Search", max_length=MAX_QUERY_LENGTH)
    status = filters.ChoiceFilter(method="with_status", choices=Status.choices, label="Status", empty_label="Any")
    category = filters.ChoiceFilter(choices=Category.choices, label="Category", empty_label="Any")
    group = filters.ChoiceFilter(
        method="in_group", choices=[(name, name.title()) for name in CATEGORY_GROUPS], label="Kind", empty_label="Any"
    )
    authority = filters.ChoiceFilter(choices=Authority.choices, label="Authority", empty_label="Any")
    customer = filters.CharFilter(method="of_customer", label="Customer id")
    customer_id = filters.UUIDFilter(widget=forms.HiddenInput, label="Customer")
    shared = YesNoFilter("customer", "isnull", label="Shared")
    purpose = NameFilter(label="Purpose")
    case = NameFilter(label="Case")
    key = filters.CharFilter(method="with_key", label="Key")
    source_system = NameFilter(label="Source system")
    source_ref = filters.CharFilter(method="from_ref", label="Source ref")
    verified = YesNoFilter(label="Verified")
    sensitive = filters.ChoiceFilter(
        method="labelled_as",
        choices=[("any", "Of any kind"), ("none", "Not sensitive"), *Sensitive.choices],
        label="Sensitive",
        empty_label="Any",
    )
    quarantined = YesNoFilter("quarantine", "isnull", exclude=True, label="Quarantined")
    quarantine = filters.UUIDFilter(widget=forms.HiddenInput, label="Quarantine")
    author_id = filters.UUIDFilter(widget=forms.HiddenInput, label="Written by")
    import_id = filters.UUIDFilter(widget=forms.HiddenInput, label="Import")
    created_from = TimeFilter("created_at", "gte", label="Written from")
    created_until = TimeFilter("created_at", "lt", label="Written before")

    is_of_few = False  # its records come from an index of their own, as a queue's do

    def __init__(self, data: Any = None, queryset: Any = None, *, workspace: Workspace, **kwargs: Any) -> None:
        self.workspace = workspace
        if queryset is None:
            queryset = Record.objects.select_related("customer").order_by(*NEWEST_FIRST)
        super().__init__({} if data is None else data, queryset.filter(workspace=workspace), **kwargs)

    def filter_queryset(self, queryset: RecordQuerySet) -> RecordQuerySet:
        # Dropping a filter that is wrong would widen the list, and with it a bulk decision.
        return queryset.none() if self.errors else super().filter_queryset(queryset).filter(self._by_index())

    def _by_index(self) -> Q:
        """Changes no result. It opens the indexes of the filters that are set, unless a narrower filter has its own."""
        given = {name: value for name, value in self.form.cleaned_data.items() if value}
        if self.is_of_few or given.keys() & _NARROW or given.get("status", Status.ACTIVE) != Status.ACTIVE:
            return Q()
        usable = [rows for name, rows in LIST_INDEXES.items() if name in given and (name, given[name]) != _USUAL]
        usable += [Q(verified=True)] * ("verified" in given)
        usable += [is_sensitive()] * (given.get("sensitive", "none") != "none")
        return Q(FOR_LISTS, *usable) if usable or ("group" in given and weighs_indexes_by_value()) else Q()

    def search(self, records: RecordQuerySet, _: str, words: str) -> RecordQuerySet:
        found = containing(words)
        with suppress(ValueError):
            found |= Q(id=UUID(words))
        return records.filter(found)

    def with_key(self, records: RecordQuerySet, _: str, key: str) -> RecordQuerySet:
        found = records.filter(key=normalise("NFC", key))
        return found if may_search_sensitive() else found.exclude(is_sensitive())

    def with_status(self, records: RecordQuerySet, _: str, status: str) -> RecordQuerySet:
        return records.with_status(status, timezone.now())

    def labelled_as(self, records: RecordQuerySet, _: str, kind: str) -> RecordQuerySet:
        return records.filter({"any": is_sensitive(), "none": ~is_sensitive()}.get(kind) or is_sensitive(kind))

    def in_group(self, records: RecordQuerySet, _: str, group: str) -> RecordQuerySet:
        return records.filter(category__in=CATEGORY_GROUPS[group])

    def from_ref(self, records: RecordQuerySet, _: str, ref: str) -> RecordQuerySet:
        """Looks first whether it is rare, as `containing` does, and for the same reason."""
        found = Q(source_ref=normalise("NFC", ref))
        ids = list(Record.objects.filter(found).values_list("id", flat=True)[:_COMMON_FROM])
        return records.filter(Q(id__in=id_list(ids)) if len(ids) < _COMMON_FROM else found)

    def of_customer(self, records: RecordQuerySet, _: str, external_id: str) -> RecordQuerySet:
        named = Customer.objects.filter(workspace=self.workspace, external_id=normalise("NFC", external_id))
        return records.filter(customer=named.values("id")[:1])
