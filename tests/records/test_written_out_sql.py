import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from records.db.dialect import has_id_among, id_list
from records.db.scan import empty_tables
from records.db.sql import fetch, insert, one_of, unsaved
from records.models import Derivation, Record

pytestmark = pytest.mark.each_database


def test_a_fetched_row_has_the_values_that_the_orm_gives(cast):
    cast.write(key="gate", value="side")
    newer = cast.write(key="gate", value="back")
    (fetched,), expected = fetch(Record, "id = %(id)s", id=newer.id), Record.objects.get(pk=newer.id)
    for field in Record._meta.concrete_fields:
        assert getattr(fetched, field.attname) == getattr(expected, field.attname), field.name


def values(record):
    return {field.attname: getattr(record, field.attname) for field in Record._meta.concrete_fields}


@pytest.mark.parametrize("count", [1, 30])
def test_inserted_rows_are_those_that_the_orm_would_store(cast, count):
    now = timezone.now()
    given = {"workspace": cast.workspace, "customer": cast.write().customer, "text": "Tab\t, \\N and чай"}
    given |= {"category": "fact", "authority": "staff", "state": "accepted", "confidence": 1, "value": {"a": []}}
    given |= dict.fromkeys(("valid_from", "created_at", "stored_at"), now)
    expected = Record.objects.create(**given)
    expected.refresh_from_db()
    new = [unsaved(Record, **given) for _ in range(count)]
    new[-1].confirmed_at = now
    insert(new)
    test, parameters = one_of("uuid", [each.id for each in new], "id")
    stored = {each.id: values(each) for each in fetch(Record, f"id {test}", **parameters)}
    assert stored == {each.id: values(expected) | {"id": each.id, "confirmed_at": each.confirmed_at} for each in new}


@pytest.mark.parametrize("count", [0, 1, 2])
def test_an_array_of_ids_finds_those_rows_also_when_it_is_pasted_into_the_statement(cast, count):
    ids = [cast.write(text=text).id for text in ("Likes tea", "Has a dog", "Lives in Oslo")][:count]
    for records in (Record.objects.filter(id__in=id_list(ids)), Record.objects.filter(has_id_among(ids))):
        with CaptureQueriesContext(connection) as queries:
            assert set(records.values_list("id", flat=True)) == set(ids)
        with connection.cursor() as cursor:
            cursor.execute(queries[0]["sql"])
            assert len(cursor.fetchall()) == count


def test_a_table_is_empty_until_it_has_a_row(cast):
    assert empty_tables([Record, Derivation]) == {Record, Derivation}
    cast.write()
    assert empty_tables([Record, Derivation]) == {Derivation}
