"""A list as a CSV file that a spreadsheet opens safely."""

import csv
import html
import io
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, tzinfo
from itertools import islice
from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.html import strip_tags
from django.utils.safestring import SafeString
from django_tables2 import Table

CHUNK_ROWS = 1000
BYTE_ORDER_MARK = "\ufeff"  # without it, Excel reads UTF-8 as the local code page
FORMULA_STARTS = tuple("=+-@＝＋－＠")


def csv_response(name: str, rows: Iterable[Any], table_of: Callable[[list[Any]], Table]) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        _chunks(rows, table_of, timezone.get_current_timezone()),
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


def _chunks(rows: Iterable[Any], table_of: Callable[[list[Any]], Table], zone: tzinfo) -> Iterator[str]:
    remaining = rows.iterator(CHUNK_ROWS) if isinstance(rows, QuerySet) else iter(rows)
    yield BYTE_ORDER_MARK + _as_csv(table_of([]).as_values())
    while chunk := list(islice(remaining, CHUNK_ROWS)):
        with timezone.override(zone):
            text = _as_csv(islice(table_of(chunk).as_values(), 1, None))
        yield text


def _as_csv(lines: Iterable[list[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(as_cell, line) for line in lines)
    return text.getvalue()
