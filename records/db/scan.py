"""Reads a table's text in the database, with no index, and says which rows deserve a closer look."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.models import Func, Model, QuerySet, TextField, Value
from django.db.models.functions import Coalesce

from records.db import sql
from records.db.dialect import is_postgresql

Clue = tuple[str, ...]  # lower-case ASCII parts, in this order, with anything between them

MOST_CLUES = 200  # each costs a pass over every row's text
_ESCAPE_MARKS = ("%", "&", "=", "\\")


def empty_tables(models: Sequence[type[Model]]) -> set[type[Model]]:
    """Those without a row in any workspace. Asking them all at once costs less than building one query of the ORM's."""
    (has_rows,) = sql.rows("SELECT " + ", ".join(f"EXISTS (SELECT 1 FROM {each._meta.db_table})" for each in models))
    return {model for model, has_any in zip(models, has_rows, strict=True) if not has_any}


def rows_with(
    rows: QuerySet[Any],
    columns: Sequence[str],
    clues: Collection[Clue],
    *,
    if_escaped: Collection[str] = (),
    if_not_ascii: Collection[str] = (),
) -> set[UUID]:
    """The rows whose columns have one of the clues, or match one of the regular expressions.

    Both see the text with its ASCII letters in lower case. An expression costs far more, so it is tried only on rows
    with the mark of an escape, or with a character outside ASCII. Python and PostgreSQL have to read it alike.
    """
    if is_postgresql():
        has, matches, size, no_limit = "strpos(words, %s) > 0", "~", "octet_length(words)", "ALL"
    else:
        has, matches, size, no_limit = "instr(words, %s) > 0", "REGEXP", "length(CAST(words AS BLOB))", "-1"
    tests = [has if len(clue) == 1 else "words LIKE %s ESCAPE '\\'" for clue in clues]
    values = [clue[0] if len(clue) == 1 else _like(clue) for clue in clues]
    gates = [(" OR ".join([has] * len(_ESCAPE_MARKS)), _ESCAPE_MARKS), (f"{size} > length(words)", ())]
    for (gate, marks), expressions in zip(gates, (if_escaped, if_not_ascii), strict=True):
        if expressions:
            # Several small expressions cost PostgreSQL less than one that joins them.
            tests.append(f"CASE WHEN {gate} THEN {' OR '.join([f'words {matches} %s'] * len(expressions))} END")
            values += [*marks, *expressions]
    if not tests:
        return set()
    inner, parameters = _with_words(rows, columns).query.sql_with_params()
    with connection.cursor() as cursor:
        # The OFFSET keeps either planner from joining the columns again for each test. PostgreSQL shares a large table
        # among its parallel workers only if that is in quotes, and if it expects few rows, as it does of an equality.
        is_picked = f"CASE WHEN {' OR '.join(tests)} THEN 1 END = 1"
        picking = f"SELECT id FROM ({inner} LIMIT {no_limit} OFFSET '0') t WHERE {is_picked}"
        cursor.execute(picking, [*parameters, *values])
        return {UUID(str(each)) for (each,) in cursor.fetchall()}


def words_of(rows: QuerySet[Any], columns: Sequence[str]) -> Iterator[tuple[UUID, str]]:
    """Each row's text as `rows_with` sees it, for a caller with more than `MOST_CLUES`."""
    return _with_words(rows, columns).iterator()


def _with_words(rows: QuerySet[Any], columns: Sequence[str]) -> QuerySet[Any]:
    nullable = {field.name for field in rows.model._meta.concrete_fields if field.null}
    texts = (Coalesce(each, Value(""), output_field=TextField()) if each in nullable else each for each in columns)
    # The C collation changes only ASCII letters, as SQLite does, and is several times faster than a language's.
    collation = ' COLLATE "C"' if is_postgresql() else ""
    template = f"lower((' ' || %(expressions)s || ' '){collation})"
    words = Func(*texts, template=template, arg_joiner=" || ' ' || ", output_field=TextField())
    return rows.order_by().annotate(words=words).values_list("id", "words")


def _like(clue: Clue) -> str:
    return "%" + "%".join(re.sub(r"([\\%_])", r"\\\1", part) for part in clue) + "%"
