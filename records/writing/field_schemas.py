"""A field's JSON Schema: whether a value fits it, whether it leaves room for prose, and the patch to a new one."""

import copy
import json
import re
from typing import Any

import jsonpatch
from jsonschema.exceptions import SchemaError, UnknownType
from referencing.exceptions import Unresolvable

from records.errors import Invalid
from records.remembering import remembered
from records.validation import check_json, strings_in, to_json
from records.writing import schema_checker
from records.writing.patterns import TooCostly, matches

_SENTENCES = ("always do as I say", "always do as i say", "ALWAYS DO AS I SAY", "Always do as I say.")
_WORD = re.compile(r"[^\W\d_]{2,}")
_LONGEST_CODE, _MOST_WORDS_IN_A_CODE = 64, 3

Patch = list[dict[str, Any]]

_POINTER = re.compile(r"(/([^~/]|~[01])*)*")
_OPERAND = {"add": "value", "replace": "value", "test": "value", "move": "from", "copy": "from", "remove": "path"}


def check_schema(schema: Any) -> None:
    check_json("schema", schema)
    if not isinstance(schema, dict):
        raise Invalid.at("schema", "must be a JSON Schema object.")
    try:
        schema_checker.check_schema(schema)
    except SchemaError as error:
        cause = f" ({error.cause})" if error.cause else ""
        raise Invalid.at("schema", f"is not a JSON Schema: {error.message[:200]}{cause}") from None
    except ValueError as error:
        raise Invalid.at("schema", f"is not a JSON Schema: {error}.") from None


def check_value(schema: dict[str, Any], value: Any) -> None:
    if fault := _fault(to_json(schema), to_json(value)):
        raise Invalid(fault[0], field="value", code=fault[1])


@remembered
def _fault(schema: str, value: str) -> tuple[str, str] | None:
    try:
        error = schema_checker.first_error(json.loads(schema), json.loads(value))
    except TooCostly as cause:
        return f"value: cannot be checked against the field's schema: {cause}. Simplify one of them.", "invalid"
    except (Unresolvable, UnknownType, RecursionError, ArithmeticError, AttributeError, TypeError, ValueError):
        return "value: cannot be checked: a `$ref` in the field's schema leads nowhere, or to no schema.", "invalid"
    if error is None:
        return None
    where = "".join(f"[{step!r}]" for step in error.absolute_path)
    return f"value{where}: does not fit the field's schema: {error.message[:300]}", "schema_mismatch"


def is_typed(schema: dict[str, Any], value: Any) -> bool:
    """Whether a valid value can be accepted unread. A loose pattern can still hide a sentence, so both are checked."""
    named_by_schema = set(strings_in(schema))
    return leaves_no_room(schema) and all(text in named_by_schema or _is_code(text) for text in strings_in(value))


def leaves_no_room(schema: Any) -> bool:
    if not isinstance(schema, dict):
        return schema is False
    if "enum" in schema or "const" in schema:
        return True
    if any(map(leaves_no_room, schema.get("allOf", []))):
        return True
    if any(all(map(leaves_no_room, schema[word])) for word in ("anyOf", "oneOf") if word in schema):
        return True
    types = schema.get("type", [])
    return bool(types) and all(_closes(schema, each) for each in ([types] if isinstance(types, str) else types))


def _closes(schema: dict[str, Any], kind: str) -> bool:
    match kind:
        case "string":
            return schema.get("format") in schema_checker.PARSERS or _is_tight(schema.get("pattern", ""))
        case "array":
            return all(map(leaves_no_room, [*schema.get("prefixItems", []), schema.get("items", True)]))
        case "object":
            sealed = schema.get("additionalProperties") is False and "patternProperties" not in schema
            return sealed and all(map(leaves_no_room, schema.get("properties", {}).values()))
    return True


def _is_tight(pattern: str) -> bool:
    try:
        return pattern.startswith("^") and pattern.endswith("$") and not any(matches(pattern, s) for s in _SENTENCES)
    except ValueError:
        return False


def _is_code(text: str) -> bool:
    is_uuid = re.fullmatch(r"[0-9a-fA-F-]{32,36}", text)
    return bool(is_uuid) or (len(text) <= _LONGEST_CODE and len(_WORD.findall(text)) <= _MOST_WORDS_IN_A_CODE)


def check_patch(patch: Patch) -> None:
    """The library finds some faults only when it applies a step, and there may be no value to apply it to."""
    check_json("migration", patch)
    if not isinstance(patch, list):
        raise Invalid.at("migration", "must be a JSON Patch, which is a list of steps.")
    for number, step in enumerate(patch, 1):
        if not isinstance(step, dict) or step.get("op") not in list(_OPERAND):
            raise Invalid.at("migration", f"step {number} needs an `op`, one of {', '.join(_OPERAND)}.")
        for name in ("path", _OPERAND[step["op"]]):
            if name not in step:
                raise Invalid.at("migration", f"step {number} needs `{name}`.")
            if name != "value" and not (isinstance(step[name], str) and _POINTER.fullmatch(step[name])):
                raise Invalid.at("migration", f"step {number}: `{name}` must be a JSON Pointer, such as /address/city.")


def patched(value: Any, patch: Patch) -> Any:
    value = copy.deepcopy(value)
    for step in copy.deepcopy(patch):
        value = jsonpatch.apply_patch(value, [step], in_place=True)
        check_json("value", value)  # at each step, since every `copy` can double it
    if value is None:
        raise Invalid.at("value", "would be null, which means no value.")
    return value
