"""Replies, each rendered and documented by one model; and the words for a field that requests share with them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, GetPydanticSchema, create_model, model_validator
from pydantic_core import core_schema

TextOrNull = Annotated[str | None, BeforeValidator(lambda text: text or None)]  # an empty column shows as null


def about(description: str | None = None, **limits: Any) -> Any:
    """A field that is always there."""
    return Field(description=description, **limits)


def optional(description: str | None = None, **limits: Any) -> Any:
    """A field that may be left out."""
    return Field(None, description=description, **limits)


def one_of(values: Iterable[str]) -> GetPydanticSchema:
    """For `Annotated[str, one_of(...)]`, where no enum lists the values."""
    return GetPydanticSchema(lambda *_: core_schema.literal_schema(list(values)))


@dataclass(frozen=True)
class Read:
    """Where a reply's field comes from, if not from the attribute of its own name: a dotted path, or a function."""

    source: str | Callable[[Any], Any]


class Reply(BaseModel):
    # Made from a dict of its fields, or from an object that it reads them from.
    model_config = ConfigDict(extra="forbid", use_enum_values=True, serialize_by_alias=True)

    @classmethod
    def of(cls, source: Any, **given: Any) -> dict[str, Any]:
        """The fields as read from an object. An optional one is left out unless it is given, or has a `Read`."""
        return {name: read(source) for name, read in _readers(cls).items() if name not in given} | given

    @classmethod
    def render(cls, source: Any) -> dict[str, Any]:
        return cls.model_validate(source).model_dump(exclude_unset=True)

    @model_validator(mode="before")
    @classmethod
    def _read(cls, source: Any) -> Any:
        return source if isinstance(source, dict) else cls.of(source)


@cache
def _readers(reply: type[Reply]) -> dict[str, Callable[[Any], Any]]:
    readers = {}
    for name, field in reply.model_fields.items():
        sources = [each.source for each in field.metadata if isinstance(each, Read)]
        if sources or field.is_required():
            source = sources[0] if sources else field.alias or name
            readers[field.alias or name] = attrgetter(source) if isinstance(source, str) else source
    return readers


def partly(reply: type[Reply], *certain: str) -> Any:
    """The base of a reply that some callers get only part of. It is made from a dict, never from an object."""
    fields: dict[str, Any] = {
        name: (field.rebuild_annotation(), about(field.description) if name in certain else optional(field.description))
        for name, field in reply.model_fields.items()
    }
    return create_model(f"Partly{reply.__name__}", __base__=_Partial, **fields)


class _Partial(Reply):
    @classmethod
    def of(cls, source: Any, **given: Any) -> dict[str, Any]:
        raise TypeError(f"{cls.__name__} needs a dict of the fields that this caller may see.")
