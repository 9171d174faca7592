from typing import Any

from django.db.models import QuerySet

COUNT_LIMIT = 999


def count_up_to(rows: QuerySet[Any], limit: int = COUNT_LIMIT) -> int:
    """The count, or `limit + 1` if there are more. The `capped` filter shows that as "999+"."""
    return rows.order_by().values("pk")[: limit + 1].count()
