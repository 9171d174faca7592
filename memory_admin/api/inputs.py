"""What a request may hold: types that take one JSON type each, and bodies that know all their fields."""

import re
from collections.abc import Callable
from datetime import datetime, tzinfo
from functools import cache, partial
from types import NoneType
from typing import Annotated, Any, get_args
from uuid import UUID

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    StrictInt,
    StrictStr,
    ValidationError,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from records import validation
from records.errors import Invalid, Problem

MAX_INTEGER = 2**31 - 1
MAX_ITEMS = 1000
_UUID = re.compile(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
# Our words for pydantic's errors. A fault of the first table is reported before one of the second.
_WRONG_FORM = {
    "model_type": "must be an object.",
    "dict_type": "must be an object.",
    "list_type": "must be a list.",
    "string_type": "must be a string.",
    "int_type": "must be a whole number.",
    "bool_type": "must be true or false.",
    "float_type": "must be a finite number.",
    "finite_number": "must be a finite number.",
    "enum": "must be one of {expected}.",
    "literal_error": "must be one of {expected}.",
    "string_unicode": "contains a lone surrogate, which is not Unicode text. Send whole characters.",
    "too_long": "has more than {max_length:,} items.",
}
_OUT_OF_BOUNDS = {
    "missing": "is required.",
    "null": "must not be null.",
    "too_short": "must not be empty.",
    "string_too_short": "must not be empty.",
    "string_too_long": "must have no more than {max_length} characters.",
    "greater_than_equal": "must be greater than or equal to {ge:.10g}.",
    "less_than_equal": "must be less than or equal to {le:.10g}.",
}


class _Refusal(ValueError):
    """Carries a problem through pydantic, which cannot hold a message that quotes a lone surrogate."""

    def __init__(self, problem: Problem) -> None:
        super().__init__()
        self.problem = problem


def _by_rule(rule: Callable[[str, Any], Any], value: Any) -> Any:
    """Applies a rule of `records.validation`. Only pydantic knows the field's name, so `_problem` adds it."""
    try:
        return rule("", value) or value
    except Problem as problem:
        raise _Refusal(problem) from None


def _text(rule: Callable[[str, str], Any]) -> BeforeValidator:
    return BeforeValidator(lambda value: _by_rule(rule, value) if value and isinstance(value, str) else value)


def _whole(value: Any, info: ValidationInfo) -> Any:
    in_query = info.context and info.context["is_query"] and re.fullmatch(r"-?[0-9]{1,18}", value)
    return int(value) if in_query or (type(value) is float and value.is_integer()) else value


def _truth(value: Any, info: ValidationInfo) -> Any:
    return value == "true" if info.context and info.context["is_query"] and value in ("true", "false") else value


def _id(value: Any) -> str:
    if not (isinstance(value, str) and _UUID.fullmatch(value)):
        raise ValueError("must be a UUID.")
    return value


def _time(value: Any, info: ValidationInfo) -> datetime:
    """A date alone is midnight, and a time without an offset is local, in the workspace's zone."""
    try:
        time = datetime.fromisoformat(value)
    except (TypeError, ValueError):
        raise ValueError("must be an ISO 8601 date or time, such as 2030-11-20T09:00:00Z.") from None
    zone = info.context and info.context["zone"]
    return _by_rule(validation.check_time, time if time.tzinfo else time.replace(tzinfo=zone))


def _not_empty(value: Any) -> Any:
    if not value:
        raise ValueError("must not be empty.")
    return value


NOT_EMPTY = AfterValidator(_not_empty)
_WITHIN_LIMITS = AfterValidator(partial(_by_rule, validation.check_json))

Text = Annotated[StrictStr, _text(validation.check_characters)]
# Ids, keys and labels arrive trimmed and in NFC.
Name = Annotated[StrictStr, Field(min_length=1, max_length=validation.MAX_NAME_LENGTH), _text(validation.clean_name)]
CustomerId = Annotated[
    Name,
    BeforeValidator(lambda value: str(value) if type(value) is int else value),
    WithJsonSchema({"type": ["string", "integer"], "minLength": 1, "maxLength": validation.MAX_NAME_LENGTH}),
]
Detail = Annotated[
    StrictStr, Field(max_length=validation.MAX_NAME_LENGTH), _text(partial(validation.clean_name, required=False))
]
Key = Annotated[
    StrictStr,
    Field(min_length=1, max_length=validation.MAX_KEY_LENGTH),
    _text(partial(validation.clean_name, limit=validation.MAX_KEY_LENGTH)),
]
Integer = Annotated[StrictInt, BeforeValidator(_whole)]
Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Boolean = Annotated[StrictBool, BeforeValidator(_truth)]
Id = Annotated[UUID, BeforeValidator(_id)]
Time = Annotated[
    datetime, BeforeValidator(_time), WithJsonSchema({"type": "string", "examples": ["2030-11-20T09:00:00Z"]})
]
Json = Annotated[Any, _WITHIN_LIMITS]
JsonObject = Annotated[dict[Any, Any], _WITHIN_LIMITS]


def _without_blanks(names: list[str | None]) -> list[str]:
    return [name for name in names if name and name.strip()]


# For a list of `Detail`. Other systems hold a blank where a person has no alias, address or number.
WITHOUT_BLANKS = AfterValidator(_without_blanks)


class Body(BaseModel):
    # A null for an optional field is the same as leaving it out, unless the field's type has `| None`.
    model_config = ConfigDict(extra="forbid", use_enum_values=True)

    @classmethod
    def parse(cls, sent: Any, zone: tzinfo) -> dict[str, Any]:
        """The fields that were sent or have a default, or a problem that names the first one at fault."""
        try:
            return _given(cls.model_validate(sent, context={"zone": zone, "is_query": issubclass(cls, Query)}))
        except ValidationError as error:
            raise _problem(min(error.errors(include_url=False), key=_can_wait)) from None

    @model_validator(mode="before")
    @classmethod
    def _known_fields(cls, sent: Any) -> Any:
        """An unknown field is refused first and alone, however many there are: it may be a misspelt required one."""
        if not isinstance(sent, dict):
            return sent
        keeps_null = _keeps_null(cls)
        for name in sent:
            if name not in keeps_null:
                known = f"The fields are: {', '.join(keeps_null)}." if keeps_null else "Send none."
                raise _Refusal(Invalid.at(name[:100] or '""', f"is not a field here. {known}", "unknown_field"))
        return {name: value for name, value in sent.items() if value is not None or keeps_null[name]}


class Query(Body):
    # A query string's parameters, where numbers and booleans arrive as text.
    pass


@cache
def _keeps_null(body: type[Body]) -> dict[str, bool]:
    return {
        field.alias or name: field.is_required() or NoneType in get_args(field.annotation)
        for name, field in body.model_fields.items()
    }


def _given(value: Any) -> Any:
    if isinstance(value, Body):
        fields, sent = type(value).model_fields, value.model_fields_set
        return {fields[name].alias or name: _given(part) for name, part in value if part is not None or name in sent}
    if isinstance(value, list) and value and isinstance(value[0], Body):
        return [_given(each) for each in value]
    return value


def _kind(error: Any) -> str:
    if error["input"] is None and error["loc"]:
        return "null"
    return "string_too_long" if error["type"] == "too_long" and isinstance(error["input"], str) else error["type"]


def _can_wait(error: Any) -> bool:
    return _kind(error) in _OUT_OF_BOUNDS


def _problem(error: Any) -> Problem:
    path = ".".join(part for part in error["loc"] if isinstance(part, str))
    kind, context = _kind(error), error.get("ctx", {})
    if kind != "value_error":
        choices = ", ".join(re.findall(r"'(.*?)'", context.get("expected", "")))
        wording = _WRONG_FORM.get(kind) or _OUT_OF_BOUNDS.get(kind)
        return Invalid.at(
            path or "body", wording.format_map(context | {"expected": choices}) if wording else error["msg"]
        )
    if not isinstance(context["error"], _Refusal):
        return Invalid.at(path or "body", str(context["error"]))
    cause = context["error"].problem
    field = ".".join(filter(None, (path, cause.field)))
    return type(cause)(field + cause.detail.removeprefix(cause.field or ""), code=cause.code, field=field)
