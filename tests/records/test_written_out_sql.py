from records.db.sql import fetch
from records.models import Record


def test_a_fetched_row_has_the_values_that_the_orm_gives(cast):
    cast.write(key="gate", value="side")
    newer = cast.write(key="gate", value="back")
    (fetched,), expected = fetch(Record, "id = %(id)s", id=newer.id), Record.objects.get(pk=newer.id)
    for field in Record._meta.concrete_fields:
        assert getattr(fetched, field.attname) == getattr(expected, field.attname), field.name
