"""The JSON Patch that moves a field's values to a new schema."""

import copy
import re
from typing import Any

import jsonpatch

from records.errors import Invalid
from records.rules.inputs import check_json

Patch = list[dict[str, Any]]

_POINTER = re.compile(r"(/([^~/]|~[01])*)*")
_OPERAND = {"add": "value", "replace": "value", "test": "value", "move": "from", "copy": "from", "remove": "path"}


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
