"""Request fields that take one JSON type each and convert nothing, and bodies that know all their fields."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import ValidationError

from records import validation
from records.errors import Invalid

_MAX_INTEGER = 2**31 - 1
_UUID = re.compile(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_CAUSES = {
    "required": "is required.",
    "null": "must not be null.",
    "blank": "must not be empty.",
    "empty": "must not be empty.",
}


def path_of(field: serializers.Field) -> str:
    """The field's name from the top of the body, such as `source.ref`."""
    parent = path_of(field.parent) if field.parent is not None else ""
    return ".".join(filter(None, (parent, field.field_name)))


def _refuse(field: serializers.Field, cause: str, code: str | None = None) -> Invalid:
    return Invalid.at(path_of(field) or "body", cause, code)


class Text(serializers.CharField):
    def __init__(self, *, allow_blank: bool = True, trim_whitespace: bool = False, **options: Any) -> None:
        super().__init__(allow_blank=allow_blank, trim_whitespace=trim_whitespace, **options)
        self.validators = [each for each in self.validators if hasattr(each, "limit_value")]

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            raise _refuse(self, "must be a string.")
        validation.check_characters(path_of(self), data)
        return data


class Name(Text):
    """An id, key or label: never empty, and returned trimmed and in NFC."""

    def __init__(self, *, max_length: int = validation.MAX_NAME_LENGTH, **options: Any) -> None:
        super().__init__(max_length=max_length, **dict[str, Any](allow_blank=False, min_length=1) | options)
        self.limit = max_length

    def to_internal_value(self, data: Any) -> str:
        return validation.clean_name(path_of(self), super().to_internal_value(data), limit=self.limit)


class Integer(serializers.IntegerField):
    def __init__(self, *, min_value: int = 0, max_value: int = _MAX_INTEGER, **options: Any) -> None:
        super().__init__(min_value=min_value, max_value=max_value, **options)

    def to_internal_value(self, data: Any) -> int:
        if isinstance(self.root, Query) and re.fullmatch(r"-?[0-9]{1,18}", data):
            return int(data)
        if type(data) is int or (type(data) is float and data.is_integer()):
            return int(data)
        raise _refuse(self, "must be a whole number.")


class Number(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        if type(data) not in (int, float) or not abs(data) < 1e308:
            raise _refuse(self, "must be a finite number.")
        return float(data)


class Boolean(serializers.BooleanField):
    def to_internal_value(self, data: Any) -> bool:
        if isinstance(self.root, Query) and data in ("true", "false"):
            return data == "true"
        if not isinstance(data, bool):
            raise _refuse(self, "must be true or false.")
        return data


class Choice(serializers.ChoiceField):
    def to_internal_value(self, data: Any) -> Any:
        validation.check_choice(path_of(self), data, [str(each) for each in self.choices])
        return data


class Id(serializers.UUIDField):
    def to_internal_value(self, data: Any) -> UUID:
        if not (isinstance(data, str) and _UUID.fullmatch(data)):
            raise _refuse(self, "must be a UUID.")
        return UUID(data)


@extend_schema_field({"type": "string", "examples": ["2030-11-20T09:00:00Z"]})
class Time(serializers.Field):
    """ISO 8601. A date alone is midnight, and a time without an offset is local, in the workspace's zone."""

    def to_internal_value(self, data: Any) -> datetime:
        try:
            time = datetime.fromisoformat(data)
        except (TypeError, ValueError):
            raise _refuse(self, "must be an ISO 8601 date or time, such as 2030-11-20T09:00:00Z.") from None
        time = time if time.tzinfo else time.replace(tzinfo=self.context["zone"])
        validation.check_time(path_of(self), time)
        return time


class Json(serializers.JSONField):
    """Any JSON value within the limits on size and depth."""

    def to_internal_value(self, data: Any) -> Any:
        validation.check_json(path_of(self), data)
        return data


@extend_schema_field({"type": "object"})
class JsonObject(Json):
    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, dict):
            raise _refuse(self, "must be an object.")
        return super().to_internal_value(data)


class List(serializers.ListField):
    def __init__(self, *, max_length: int | None = 1000, **options: Any) -> None:
        super().__init__(max_length=max_length, **options)

    def to_internal_value(self, data: Any) -> list[Any]:
        if not isinstance(data, list):
            raise _refuse(self, "must be a list.")
        if self.max_length and len(data) > self.max_length:
            raise _refuse(self, f"has more than {self.max_length:,} items.")
        return super().to_internal_value(data)


class Body(serializers.Serializer):
    # No docstring: the schema would show it for each subclass that has none.
    # A null for an optional field is the same as leaving it out, unless the field says `allow_null` itself.

    def get_fields(self) -> dict[str, serializers.Field]:
        fields = super().get_fields()
        for field in fields.values():
            field.allow_null = field.allow_null or not (field.required or isinstance(self, Query))
        return fields

    @cached_property
    def null_has_meaning(self) -> set[str]:
        return {name for name, field in self._declared_fields.items() if field.allow_null or field.required}

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        if not isinstance(data, dict):
            raise _refuse(self, "must be an object.")
        for name in data:
            if name not in self.fields:
                known = f"The fields are: {', '.join(self.fields)}." if self.fields else "Send none."
                path = ".".join(filter(None, (path_of(self), name[:100] or '""')))
                raise Invalid.at(path, f"is not a field here. {known}", "unknown_field")
        return super().to_internal_value(
            {name: value for name, value in data.items() if value is not None or name in self.null_has_meaning}
        )

    def parse(self, data: Any) -> dict[str, Any]:
        """The validated fields, or a problem that names the first one at fault."""
        if data is None:
            raise _refuse(self, "must be an object.")
        try:
            return self.run_validation(data)
        except ValidationError as error:
            raise next(_problems_in(error.detail, "")) from None


class Query(Body):
    # A query string's parameters, where numbers and booleans arrive as text.
    pass


def _problems_in(errors: Any, path: str) -> Iterator[Invalid]:
    if isinstance(errors, dict):
        for name, inner in errors.items():
            is_field = isinstance(name, str) and name != "non_field_errors"
            yield from _problems_in(inner, f"{path}.{name}".lstrip(".") if is_field else path)
    elif isinstance(errors, list):
        for inner in errors:
            yield from _problems_in(inner, path)
    else:
        cause = _CAUSES.get(errors.code) or re.sub("^Ensure this (value|field) is", "must be", errors)
        yield Invalid.at(path or "body", cause.replace("Ensure this field has", "must have"))
