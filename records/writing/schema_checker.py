"""The jsonschema library, with those of its keywords replaced that can take too long or overflow."""

import re
from collections.abc import Callable, Hashable, Iterator
from contextvars import ContextVar
from datetime import date, datetime, time
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice
from typing import Any
from uuid import UUID

from jsonschema import Draft202012Validator, FormatChecker, ValidationError, validators
from jsonschema.exceptions import best_match
from referencing import Registry

from records.writing.patterns import TooCostly, check_pattern, matches

PARSERS: dict[str, Any] = {
    "date": date.fromisoformat,
    "date-time": datetime.fromisoformat,
    "time": time.fromisoformat,
    "uuid": UUID,
}
MAX_STEPS = 200_000
_ERRORS_COMPARED = 100
_DATA = ("const", "enum", "default", "examples")
_BY_NAME = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")

Errors = Iterator[ValidationError]
_LIBRARY: dict[str, Any] = dict(Draft202012Validator.VALIDATORS)
_steps_left: ContextVar[int] = ContextVar("steps_left")


def _passes(parse: Callable[[str], object], value: Any) -> bool:
    if isinstance(value, str):
        parse(value)
    return True


def _formats(**parsers: Callable[[str], object]) -> FormatChecker:
    checker = FormatChecker()
    for name, parse in parsers.items():
        checker.checks(name, ValueError)(partial(_passes, parse))
    return checker


_OF_VALUES, _OF_SCHEMAS = _formats(regex=check_pattern, **PARSERS), _formats(regex=check_pattern)


def check_schema(schema: dict[str, Any]) -> None:
    """Raises SchemaError, or ValueError."""
    for each in _subschemas(schema):
        if isinstance(each.get("type"), list) and len(each["type"]) > 7:  # the library would compare each pair
            raise ValueError("`type` lists more types than there are")
    Draft202012Validator.check_schema(schema, format_checker=_OF_SCHEMAS)


def first_error(schema: dict[str, Any], value: Any) -> ValidationError | None:
    """Changes the schema. Raises TooCostly, or any error for a `$ref` to something that is no schema."""
    parts = list(_parts(value))
    # Without a `$ref` that multiplies the work, no part of the schema meets a part of the value twice.
    _steps_left.set(min(MAX_STEPS, 100 + 4 * len(parts) * len(list(_parts(schema)))))
    names = {name for part in parts if isinstance(part, dict) for name in part}
    for each in list(_subschemas(schema)):
        each.pop("$schema", None)  # the library would change to its own keywords there
        if isinstance(each.get("enum"), list):
            each["enum"] = _Choices(each["enum"])
        if isinstance(patterns := each.get("patternProperties"), dict):
            _spend(len(patterns) * len(names))
            each["patternProperties"] = {_Decided(pattern, names): part for pattern, part in patterns.items()}
    # An empty registry: a `$ref` never makes the server fetch an address.
    validator = _Validator(schema, format_checker=_OF_VALUES, registry=Registry())
    return best_match(islice(validator.iter_errors(value), _ERRORS_COMPARED))


class _Decided(str):
    """Three keywords run `re` on property names. They get a harmless pattern, which matches the same of these names."""

    written: str

    def __new__(cls, pattern: str, names: set[str]) -> "_Decided":
        matching = {name for name in names if matches(pattern, name)}
        look, listed = ("=", matching) if 2 * len(matching) < len(names) else ("!", names - matching)
        any_listed = "|".join(map(re.escape, listed)) if listed else "(?!)"
        decided = super().__new__(cls, rf"\A(?{look}(?:{any_listed})\Z)(?#{pattern.encode().hex()})")
        decided.written = pattern
        return decided

    def __repr__(self) -> str:
        return repr(self.written)


class _Choices(list[Any]):
    @cached_property
    def identities(self) -> frozenset[Hashable]:
        return frozenset(map(_identity, self))

    @cached_property
    def shown(self) -> str:
        return repr(self)[:300]


def _parts(value: Any) -> Iterator[Any]:
    pending = [value]
    while pending:
        yield (part := pending.pop())
        pending += part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()


def _subschemas(schema: Any) -> Iterator[dict[str, Any]]:
    if isinstance(schema, list):
        for each in schema:
            yield from _subschemas(each)
    elif isinstance(schema, dict):
        yield schema
        for word, part in schema.items():
            if word not in _DATA:
                yield from _subschemas(list(part.values()) if word in _BY_NAME and isinstance(part, dict) else part)


def _pattern(_validator: Any, pattern: str, value: Any, _schema: Any) -> Errors:
    if isinstance(value, str) and not matches(pattern, value):
        yield ValidationError(f"{value!r} does not match {pattern!r}")


def _enum(_validator: Any, choices: list[Any], value: Any, _schema: Any) -> Errors:
    choices = choices if isinstance(choices, _Choices) else _Choices(choices)
    _spend_on_reading(value)
    if _identity(value) not in choices.identities:
        yield ValidationError(f"{value!r} is not one of {choices.shown}")


def _unique_items(_validator: Any, wanted: bool, value: Any, _schema: Any) -> Errors:
    if wanted and isinstance(value, list):
        _spend_on_reading(value)
        if len(set(map(_identity, value))) < len(value):
            yield ValidationError(f"{value!r} has non-unique elements")


def _spend_on_reading(value: Any) -> None:
    _spend(sum(1 for _ in _parts(value)) // 2)


def _identity(value: Any) -> Hashable:
    """1 is 1.0 and is not `true`. Numbers become text, since it is easy to choose many with one hash."""
    if isinstance(value, dict):
        return frozenset((name, _identity(part)) for name, part in value.items())
    if isinstance(value, list):
        return tuple(map(_identity, value))
    return repr(int(value) if isinstance(value, float) and value.is_integer() else value)


def _multiple_of(validator: Any, divisor: float, value: Any, schema: Any) -> Errors:
    try:
        yield from _LIBRARY["multipleOf"](validator, divisor, value, schema)
    except OverflowError:
        if Fraction(value) % Fraction(str(divisor)):
            yield ValidationError(f"{value!r} is not a multiple of {divisor}")


def _spend(steps: int) -> None:
    _steps_left.set(_steps_left.get() - steps)
    if _steps_left.get() < 0:
        raise TooCostly("it takes too many steps")


def _counted(keyword: Callable[..., Errors], validator: Any, setting: Any, value: Any, schema: Any) -> Errors:
    _spend(1 + (len(setting) // 20 if isinstance(setting, list | dict) else 0))
    return keyword(validator, setting, value, schema)


_OWN: dict[str, Any] = {"enum": _enum, "pattern": _pattern, "uniqueItems": _unique_items, "multipleOf": _multiple_of}
_Validator = validators.extend(
    Draft202012Validator, {name: partial(_counted, each) for name, each in (_LIBRARY | _OWN).items()}
)
