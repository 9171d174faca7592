"""Lists, a page at a time. A cursor names the last row seen, so rows that come or go never shift the next page."""

from collections.abc import Callable
from datetime import datetime
from functools import cache
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from drf_spectacular.utils import inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param

from memory_admin.api import strict
from memory_admin.api.wire import from_microseconds, to_microseconds
from records.errors import Invalid


class PageQuery(strict.Query):
    limit = strict.Integer(min_value=1, max_value=200, default=50)
    cursor = strict.Text(required=False, help_text="From the previous page's `next`.")


@cache
def page_of(item: type[serializers.Serializer]) -> serializers.Serializer:
    """The description of a page of `item`."""
    return inline_serializer(
        f"{item.__name__.removesuffix('Serializer')}Page",
        {"results": item(many=True), "next": serializers.CharField(allow_null=True, help_text="The next page's URL.")},
    )


def page(
    request: Request,
    query: dict[str, Any],
    rows: QuerySet[Any],
    show: Callable[[Any], Any],
    newest: str = "created_at",
) -> dict[str, Any]:
    """Newest first by the column `newest`, a time or an integer."""
    if "cursor" in query:
        position, last = _read_cursor(query["cursor"], rows.model._meta.get_field(newest).get_internal_type())
        rows = rows.filter(Q(**{f"{newest}__lt": position}) | Q(pk__lt=last), **{f"{newest}__lte": position})
    found = list(rows.order_by(f"-{newest}", "-pk")[: query["limit"] + 1])
    shown, following = found[: query["limit"]], None
    if len(found) > len(shown):
        position = getattr(shown[-1], newest)
        number = to_microseconds(position) if isinstance(position, datetime) else position
        following = replace_query_param(request.build_absolute_uri(), "cursor", f"{number}.{shown[-1].pk.hex}")
    return {"results": [show(row) for row in shown], "next": following}


def _read_cursor(cursor: str, column_type: str) -> tuple[datetime | int, UUID]:
    try:
        number, last = cursor.split(".")
        return from_microseconds(int(number)) if column_type == "DateTimeField" else int(number), UUID(last)
    except (ValueError, OverflowError):
        raise Invalid.at("cursor", "is not from this list. Follow `next` as it is.") from None
