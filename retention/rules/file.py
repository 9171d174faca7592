"""The rules file's form, and reading and writing it as TOML."""

import json
import tomllib
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import tomli_w
from pydantic import ConfigDict, TypeAdapter, ValidationError
from pydantic_core import to_json

from records.errors import Invalid, TooLarge
from retention.expiry.policies import PolicyDraft

MAX_BYTES = 8 * 1024 * 1024
LISTS = ("fields", "purposes", "policies")


@dataclass(frozen=True, kw_only=True)
class FieldRule:
    description: str = ""
    consequence: str
    owner: str = ""
    confirm_after_days: int | None = None
    confirm_each_case: bool = False
    sensitive: list[str] = field(default_factory=list)
    schema: str  # JSON, since TOML has no null


@dataclass(frozen=True, kw_only=True)
class PurposeRule:
    basis: str
    description: str
    withheld: bool = False


@dataclass(frozen=True, kw_only=True)
class Rules:
    """What a file leaves out stays as it is. Each of the `LISTS` that it has is whole."""

    __pydantic_config__ = ConfigDict(extra="forbid", strict=True)

    format: Literal[1]
    require_declared_purposes: bool | None = None
    policies: list[PolicyDraft] | None = None
    purposes: dict[str, PurposeRule] | None = None
    fields: dict[str, FieldRule] | None = None
    write_policy: dict[str, dict[str, str]] = field(default_factory=dict)
    sensitive: dict[str, str] = field(default_factory=dict)
    default_periods: dict[str, int] = field(default_factory=dict)


def schema_text(schema: Any) -> str:
    return json.dumps(schema, ensure_ascii=False, indent=2)


def as_table(rule: Any) -> dict[str, Any]:
    """Without what is unset."""
    return asdict(rule, dict_factory=lambda parts: {name: part for name, part in parts if part not in (None, "")})


def write_rules(rules: Rules) -> str:
    return tomli_w.dumps(as_table(rules), multiline_strings=True)


def read_rules(saved: bytes) -> Rules:
    if len(saved) > MAX_BYTES:
        raise TooLarge(f"A rules file has at most {MAX_BYTES // 2**20} MiB.")
    try:
        document = tomllib.loads(saved.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise Invalid("The file is not UTF-8, as TOML has to be. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise Invalid(f"The file is not TOML: {error}.") from None
    try:
        return TypeAdapter(Rules).validate_json(to_json(document))
    except ValidationError as error:
        raise Invalid("\n".join(_in_words(each) for each in error.errors()[:20])) from None


def _in_words(error: Any) -> str:
    place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in error["loc"])
    causes = {"unexpected_keyword_argument": "There is no such setting", "missing": "It is missing"}
    return f"{place}: {causes.get(error['type'], error['msg'])}."
