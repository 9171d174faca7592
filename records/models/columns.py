"""Column types that behave the same on SQLite and PostgreSQL."""

import json
import secrets
import time
from typing import Any
from uuid import UUID

from django.db import models

from records.validation import to_json


def new_id() -> UUID:
    """A version 7 UUID. Ids that follow the clock keep inserts at the end of each index."""
    milliseconds, nanoseconds = divmod(time.time_ns(), 1_000_000)
    fraction = nanoseconds * 4096 // 1_000_000
    return UUID(int=milliseconds << 80 | 7 << 76 | fraction << 64 | 2 << 62 | secrets.randbits(62))


class JSONText(models.Field):
    """JSON kept as the caller sent it: `jsonb` would reorder names, and SQLite's field would escape non-ASCII text."""

    _pyi_private_set_type: Any
    _pyi_private_get_type: Any
    empty_strings_allowed = False

    def get_internal_type(self) -> str:
        return "TextField"

    def get_prep_value(self, value: Any) -> str | None:
        if value in ({}, []):  # most are, and the encoder is slow to start
            return "{}" if value == {} else "[]"
        return None if value is None else to_json(value)

    def from_db_value(self, value: str | None, *_: Any) -> Any:
        if value in ("{}", "[]"):  # most are, and the parser is slow to start
            return {} if value == "{}" else []
        return None if value is None else json.loads(value)


class Identified(models.Model):
    id = models.UUIDField(primary_key=True, default=new_id, editable=False)

    class Meta:
        abstract = True
