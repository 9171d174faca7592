"""Which records a recall considers."""

import itertools
import random
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from records.errors import Invalid
from records.models import Customer, Quarantine, Record
from records.recall.explain import explain
from records.recall.fetch import visible_entries, visible_records
from records.visibility import Scope, recallable_among, visible
from records.vocabulary import State
from records.writing.write import write_records
from tests.cast import days, draft
from tests.records.recall.shortcuts import ask, found, remember

TICK = timedelta(microseconds=1)


@pytest.fixture
def now():
    with time_machine.travel(timezone.now().replace(microsecond=0), tick=False):
        yield timezone.now()


@pytest.fixture
def moments(now):
    return [now - timedelta(days=1), now - TICK, now, now + TICK, now + timedelta(days=1)]


@pytest.fixture
def mixture(cast, outsider, now, moments):
    """Records in every scope and state, whose times fall on and beside the moments that are asked about."""
    chance = random.Random(7)
    for each in (cast, outsider):
        owners = ["C-1", "C-2", "restricted", None] * 50
        refs = (f"{each.workspace.slug}{number:03}" for number in itertools.count())
        write_records([draft(owner, authority="system", source_ref=next(refs)) for owner in owners], actor=each.source)
    Customer.objects.filter(external_id="restricted").update(restricted_at=now)
    quarantine = Quarantine.objects.create(workspace=cast.workspace, opened_at=now)
    # Not by id: with the clock stopped, their order is random.
    for record_id, owner in Record.objects.order_by("source_ref").values_list("id", "customer"):
        start, end = sorted(chance.choices(moments, [3, 1, 1, 1, 3], k=2))
        Record.objects.filter(pk=record_id).update(
            purpose=chance.choice(["general", "general", "billing", "Billing"]),
            case=chance.choice(["", "", "visit-1", "visit-2"]) if owner else "",
            state=chance.choice([State.ACCEPTED] * 12 + State.values),
            valid_from=start,
            valid_until=chance.choice([None, end]),
            stale_at=chance.choice([None] * 10 + moments),
            hidden_at=chance.choice([None] * 9 + [now]),
            quarantine=chance.choice([None] * 9 + [quarantine]),
        )


def may_get(record, scope):
    """The promise in plain Python, written apart from the product's own list."""
    at, owner = scope.as_of or scope.now, record.customer
    return (
        record.workspace_id == scope.workspace_id
        and (owner is None or (owner.external_id == scope.customer and not owner.restricted_at))
        and record.purpose in (scope.purpose, "general")
        and record.case in (scope.case, "")
        and record.state == "accepted"
        and not (record.hidden_at or record.quarantine_id or record.is_stale_at(max(at, scope.now)))
        and record.is_valid_at(at)
    )


def test_the_sql_and_the_queryset_give_what_is_promised(cast, mixture, now, moments):
    records = list(Record.objects.select_related("customer"))
    customers, results = ["C-1", "restricted", "unknown"], set()
    for customer, purpose, case, as_of in itertools.product(
        customers, ["general", "billing"], ["", "visit-1"], [None, *moments]
    ):
        scope = Scope(cast.workspace.id, customer, purpose, case, now, as_of)
        expected = {record for record in records if may_get(record, scope)}
        assert set(visible_records(scope, "")) == set(visible(scope)) == expected
        assert {entry[0] for entry in visible_entries(scope, "", None)} == {record.id.hex for record in expected}
        results.add(frozenset(expected))
    assert len(results) > 12

    def own_scope(record):
        return Scope(
            record.workspace_id, record.customer and record.customer.external_id, record.purpose, record.case, now
        )

    assert recallable_among(records, now) == {record.id for record in records if may_get(record, own_scope(record))}


def test_an_operator_is_told_why_each_other_record_is_left_out(cast, mixture):
    explanation = explain(cast.operator, cast.customer(), "billing", "visit-1")
    left_out = {each.record for each in explanation.left_out}
    assert set(explanation.recalled.records) == cast.recallable(purpose="billing", case="visit-1")
    assert len(left_out | set(explanation.recalled.records)) == len(left_out) + len(explanation.recalled.records) == 100
    codes = {each.code for each in explanation.left_out}
    assert codes >= {"hidden", "quarantined", "other_purpose", "other_case", "ended", "not_yet_valid"}
    assert "not_among_the_best" not in codes


def test_the_filter_comes_before_the_limit(cast):
    remember(cast, *(f"gate gate gate {number}" for number in range(30)), customer="C-2")
    remember(cast, "The gate is on the left of a long and winding road")
    assert found(cast, "gate", limit=1) == ["The gate is on the left of a long and winding road"]


@pytest.mark.parametrize("query", ["", "noted"])
def test_narrowing_by_category_key_and_prefix(cast, query):
    keys = ["notes/a", "notes/b", "Notes/c", "notes_d", "100%/e"]
    for key in keys:
        cast.write(key=key)
    cast.write(category="fact", authority="system", key="tier")

    def got(**parts):
        return sorted(record.key for record in ask(cast, query, **parts).records)

    assert got(category="fact") == ["tier"]
    assert got(key="notes/a") == ["notes/a"]
    assert got(key_prefix="notes/") == ["notes/a", "notes/b"]
    assert got(key_prefix="notes_") == ["notes_d"]
    assert got(key_prefix="%") == []
    assert got(key_prefix="100%") == ["100%/e"]


@pytest.mark.parametrize("query", ["", "noted"])
def test_pages_hold_each_record_once(cast, query):
    records = remember(cast, *(f"Noted {number}" for number in range(6)))
    pages = [ask(cast, query, limit=2, offset=offset) for offset in (0, 2, 4, 6)]
    assert [page.has_more for page in pages] == [True, True, False, False]
    assert sorted(record.id for page in pages for record in page.records) == sorted(record.id for record in records)


def test_without_a_query_the_newest_come_first(cast):
    for text, age in [("middle", -2), ("new", -1), ("old", -3)]:
        cast.write(text=text, valid_from=days(age))
    assert found(cast, "  ") == ["new", "middle", "old"]


@pytest.mark.parametrize("part", [{"limit": 0}, {"limit": 201}, {"offset": -1}, {"category": "x"}, {"query": "a\0"}])
def test_a_bad_question_names_its_fault(cast, part):
    with pytest.raises(Invalid, match=next(iter(part))):
        ask(cast, **part)
