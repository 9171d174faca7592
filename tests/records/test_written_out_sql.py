import pytest
from django.utils import timezone

from records.db.sql import fetch, insert, one_of, unsaved
from records.models import Record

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
