"""How a list is asked for, and how a page of it looks."""

from functools import cache
from typing import Any
from urllib.parse import urlencode

from django.db.models import QuerySet
from django.http import HttpRequest
from pydantic import create_model

from memory_admin.api.inputs import Integer, Query, Text
from memory_admin.api.shapes import Reply, about, optional
from memory_admin.cursors import BadCursor, page_after
from records.errors import Invalid


class PageQuery(Query):
    limit: Integer = about(default=50, ge=1, le=200)
    cursor: Text = optional("From the previous page's `next`.")


@cache
def page_of(item: type[Reply]) -> type[Reply]:
    return create_model(
        f"{item.__name__.removesuffix('Reply')}Page",
        __base__=Reply,
        results=list[item],  # type: ignore[valid-type]
        next=(str | None, about("The next page's URL.")),
    )


def page(
    request: HttpRequest,
    query: dict[str, Any],
    rows: QuerySet[Any],
    newest: str = "created_at",
    first: tuple[str, ...] = (),
) -> dict[str, Any]:
    """Newest first by the column `newest`, a time or an integer, after any order that comes `first`."""
    try:
        found, cursor = page_after(query.get("cursor", ""), rows, (*first, f"-{newest}", "-id"), query["limit"])
    except BadCursor:
        raise Invalid.at("cursor", "is not from this list. Follow `next` as it is.") from None
    following = urlencode(sorted((request.GET.dict() | {"cursor": cursor}).items()))
    return {"results": found, "next": request.build_absolute_uri(f"?{following}") if cursor else None}
