"""A list as a CSV file that a spreadsheet opens safely."""

import csv
import html
import io
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, tzinfo
from itertools import islice
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.html import strip_tags
from django.utils.safestring import SafeString
from django_tables2 import Table

from records.actor import Actor
from records.models import Customer, Run
from records.reads import log_read
from records.sight import Sight, current_sight, looking, showing
from records.vocabulary import Way

CHUNK_ROWS = 1000
BYTE_ORDER_MARK = "\ufeff"  # without it, Excel reads UTF-8 as the local code page
FORMULA_STARTS = tuple("=+-@＝＋－＠")


def csv_response(
    name: str, rows: Iterable[Any], table_of: Callable[[list[Any]], Table], actor: Actor
) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        _chunks(rows, table_of, timezone.get_current_timezone(), current_sight(), actor),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{name}-{timezone.localdate()}.csv"'},
    )


def as_cell(value: Any) -> Any:
    if isinstance(value, datetime):
        return timezone.localtime(value).isoformat(timespec="seconds")
    if isinstance(value, SafeString):
        value = html.unescape(strip_tags(value)).strip()
    if isinstance(value, str) and (value.lstrip().startswith(FORMULA_STARTS) or value.startswith(("\t", "\r", "\n"))):
        return f"'{value}"
    return value


def _chunks(
    rows: Iterable[Any], table_of: Callable[[list[Any]], Table], zone: tzinfo, sight: Sight | None, actor: Actor
) -> Iterator[str]:
    """It runs after the view has returned, so it brings the request's time zone and sight along."""
    assert sight
    remaining = rows.iterator(CHUNK_ROWS) if isinstance(rows, QuerySet) else (each for each in rows)
    customers: set[UUID] = set()
    yield BYTE_ORDER_MARK + _as_csv(table_of([]).as_values())
    try:
        while chunk := list(islice(remaining, CHUNK_ROWS)):
            customers.update(each.id for each in chunk if isinstance(each, Customer))
            customers.update(each.customer_id for each in chunk if isinstance(each, Run))
            with timezone.override(zone), looking(sight):
                table = table_of(chunk)
                with showing():
                    text = _as_csv(islice(table.as_values(), 1, None))
            yield text
    finally:  # also if the download is broken off. SQLite cannot write while the rows are being read
        remaining.close()  # type: ignore[attr-defined]
        log_read(Way.EXPORT, sight.shown, customers, actor=actor)


def _as_csv(lines: Iterable[list[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(as_cell, line) for line in lines)
    return text.getvalue()
