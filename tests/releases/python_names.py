"""Classes, functions and their signatures, in the form of a snapshot."""

import inspect
import re
from enum import Enum
from typing import get_args, get_type_hints, is_typeddict

from pydantic import BaseModel

from tests.releases.schemas import members_of

OURS = ("memory_admin", "records", "retention")
PROTOCOLS = ("__enter__", "__aenter__", "__contains__", "__iter__", "__len__", "__getitem__", "__call__")


def describe(named):
    sections = {}
    for name, value in named.items():
        if is_typeddict(value):
            sections[f"{name} takes"] = _keys(value)
        elif inspect.isclass(value):
            sections |= _class(name, value)
        elif inspect.isfunction(value):
            sections[f"{name}() takes"] = _parameters(value)
        else:
            sections[f"{name} has"] = {each: {} for each in get_args(value)}  # a Literal
    return sections


def _class(name, cls):
    ours = [base for base in cls.__mro__ if base.__module__.startswith(OURS)]
    bases = sorted(base.__name__ for base in cls.__mro__[1:-1] if not base.__name__.startswith(("_", "Generic")))
    members, sections = {".": {"is-a": ",".join(["object", *bases])}}, {}
    if issubclass(cls, Enum):
        return {f"{name} has": {member: {} for member in cls.__members__}}
    for base in ours:
        assigned = re.findall(r"\bself\.([a-z]\w*)(?=(?:: [^=\n]+|(?:, self\.\w+)*) = )", inspect.getsource(base))
        for member in {*vars(base), *inspect.get_annotations(base), *assigned}:
            if (member.startswith("_") and member not in PROTOCOLS) or member.startswith("model_"):
                continue
            value = getattr(cls, member, None)
            members[member] = {"kind": "attribute"}
            if inspect.isroutine(value):
                members[member] = {"kind": "async" if inspect.iscoroutinefunction(value) else "method"}
                sections[f"{name}.{member}() takes"] = _parameters(value, skip=inspect.isfunction(value))
    if issubclass(cls, BaseModel):
        sections[f"{name} gives"] = members_of(cls.model_json_schema(mode="serialization"), takes=False)
        members = {member: traits for member, traits in members.items() if member not in cls.model_fields}
        sections[f"{name} gives"] = {k: v for k, v in sections[f"{name} gives"].items() if k in cls.model_fields}
    elif any("__init__" in vars(base) for base in ours):
        sections[f"{name}() takes"] = _parameters(cls.__init__, skip=True)
    return sections | {f"{name} has": members}


def _keys(typed_dict):
    required = typed_dict.__required_keys__
    return {
        key: {"by-name-only": ""} | ({"required": ""} if key in required else {}) for key in get_type_hints(typed_dict)
    }


def _parameters(function, skip=False):
    """`skip` leaves out a method's first one."""
    members = {}
    parameters = list(inspect.signature(function).parameters.values())[skip:]
    for position, each in enumerate(parameters, 1):
        if each.kind == each.VAR_KEYWORD:
            unpacked = [part for part in get_args(each.annotation) if is_typeddict(part)]
            members |= _keys(unpacked[0]) if unpacked else {"**": {}}
        elif each.kind == each.VAR_POSITIONAL:
            members["*"] = {}
        else:
            traits = {"by-name-only": ""} if each.kind == each.KEYWORD_ONLY else {"position": str(position)}
            traits |= {"by-position-only": ""} if each.kind == each.POSITIONAL_ONLY else {}
            if each.default is each.empty:
                traits["required"] = ""
            elif isinstance(each.default, str | int | float):
                traits["default"] = str(each.default)
            members[each.name] = traits
    return members
