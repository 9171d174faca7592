"""Lists, a page at a time. A cursor names the last row seen, so rows that come or go never shift the next page."""

from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)


class BadCursor(Exception):
    pass


def to_microseconds(time: datetime) -> int:
    return (time - _EPOCH) // _MICROSECOND


def from_microseconds(number: int) -> datetime:
    return _EPOCH + number * _MICROSECOND


def page_after(cursor: str, rows: QuerySet[Any], order: tuple[str, ...], size: int) -> tuple[list[Any], str]:
    """A page, and the next one's cursor if there is more. `order` names times, integers and, last, the id."""
    if cursor:
        rows = rows.filter(_after(cursor, rows, order))
    found = list(rows.order_by(*order)[: size + 1])
    if len(found) <= size:
        return found, ""
    return found[:size], ".".join(_written(getattr(found[size - 1], column.lstrip("-"))) for column in order)


def _written(value: datetime | UUID | int) -> str:
    if isinstance(value, UUID):
        return value.hex
    return str(to_microseconds(value) if isinstance(value, datetime) else value)


def _read(text: str, column_type: str) -> datetime | UUID | int:
    if column_type == "UUIDField":
        return UUID(text)
    return from_microseconds(int(text)) if column_type == "DateTimeField" else int(text)


def _after(cursor: str, rows: QuerySet[Any], order: tuple[str, ...]) -> Q:
    later = Q()
    try:
        for column, text in reversed(list(zip(order, cursor.split("."), strict=True))):
            name = column.lstrip("-")
            computed = rows.query.annotations.get(name)
            value = _read(
                text, (computed.output_field if computed else rows.model._meta.get_field(name)).get_internal_type()
            )
            beyond = f"{name}__{'gt' if name == column else 'lt'}"
            # "Not before, and either beyond or later by the next column" gives an index a place to start.
            later = Q((f"{beyond}e", value)) & (Q((beyond, value)) | later) if later else Q((beyond, value))
    except (ValueError, OverflowError):
        raise BadCursor from None
    return later
