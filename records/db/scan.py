"""Reads a table's text in the database, with no index, and says which rows deserve a closer look."""

import re
from collections.abc import Collection, Sequence
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.models import Func, QuerySet, TextField, Value
from django.db.models.functions import Coalesce

from records.db.batches import chunks
from records.db.dialect import is_postgresql

_ESCAPE_MARKS = ("%", "&", "=", "\\u", "\\x")
_MOST_TERMS = 500  # SQLite refuses an expression that is more than 1,000 deep


def like(*parts: str) -> str:
    """A pattern for `rows_with`: these ASCII parts in this order, with anything between."""
    return "%" + "%".join(re.sub(r"([\\%_])", r"\\\1", part.lower()) for part in parts) + "%"


def rows_with(rows: QuerySet[Any], columns: Sequence[str], likes: Collection[str], expression: str = "") -> set[UUID]:
    """The rows whose columns have one of the `likes`, or match the regular expression.

    Both see the text with its ASCII letters in lower case. The expression costs ten times as much, so it is tried
    only on rows with an escape or a character outside ASCII. Write it so that Python and PostgreSQL read it alike.
    """
    words = _joined(rows, columns)
    inner, parameters = rows.order_by().annotate(words=words).values("id", "words").query.sql_with_params()
    found: set[UUID] = set()
    with connection.cursor() as cursor:
        for number, some in enumerate(list(chunks(likes, _MOST_TERMS)) or [[]]):
            sql, more = (_postgresql if is_postgresql() else _sqlite)(inner, some, "" if number else expression)
            cursor.execute(sql, [*parameters, *more])
            found.update(UUID(str(each)) for (each,) in cursor.fetchall())
    return found


def _joined(rows: QuerySet[Any], columns: Sequence[str]) -> Func:
    nullable = {field.name for field in rows.model._meta.concrete_fields if field.null}
    texts = (Coalesce(each, Value(""), output_field=TextField()) if each in nullable else each for each in columns)
    # The C collation changes only ASCII letters, as SQLite does, and is several times faster than a language's.
    collation = ' COLLATE "C"' if is_postgresql() else ""
    template = f"lower((' ' || %(expressions)s || ' '){collation})"
    return Func(*texts, template=template, arg_joiner=" || ' ' || ", output_field=TextField())


# The OFFSET keeps either planner from joining the columns again for each test.
def _postgresql(inner: str, likes: list[str], expression: str) -> tuple[str, list[Any]]:
    sql = f"SELECT id FROM ({inner} OFFSET 0) t WHERE words LIKE ANY(%s::text[])"
    if not expression:
        return sql, [likes]
    is_odd = " OR ".join(["octet_length(words) > length(words)", *["strpos(words, %s) > 0"] * len(_ESCAPE_MARKS)])
    return f"{sql} OR CASE WHEN {is_odd} THEN words ~ %s END", [likes, *_ESCAPE_MARKS, expression]


def _sqlite(inner: str, likes: list[str], expression: str) -> tuple[str, list[Any]]:
    tests = " OR ".join(["words LIKE %s ESCAPE '\\'"] * len(likes)) or "0"
    sql = f"SELECT id FROM ({inner} LIMIT -1 OFFSET 0) WHERE {tests}"
    if not expression:
        return sql, likes
    is_odd = " OR ".join(["length(CAST(words AS BLOB)) > length(words)", *["instr(words, %s)"] * len(_ESCAPE_MARKS)])
    return f"{sql} OR CASE WHEN {is_odd} THEN words REGEXP %s END", [*likes, *_ESCAPE_MARKS, expression]
