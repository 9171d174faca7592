"""LangGraph's conditions on namespaces and on values."""

import operator
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}
_READINGS: tuple[Callable[[Any], Any], ...] = (float, datetime.fromisoformat)


def fits(namespace: tuple[str, ...], match_type: str, path: tuple[str, ...]) -> bool:
    spare = len(namespace) - len(path)
    labels = namespace[spare:] if match_type == "suffix" else namespace
    return spare >= 0 and all(asked in ("*", label) for asked, label in zip(path, labels, strict=False))


def matches(value: Any, condition: Any) -> bool:
    if isinstance(condition, Mapping):
        if any(name.startswith("$") for name in condition):
            return all(_compares(value, name, operand) for name, operand in condition.items())
        return isinstance(value, dict) and all(matches(value.get(name), part) for name, part in condition.items())
    if isinstance(condition, list):
        return isinstance(value, list) and len(value) == len(condition) and all(map(matches, value, condition))
    return bool(value == condition)


def _compares(value: Any, name: str, operand: Any) -> bool:
    """As numbers, else as times, else as text."""
    if name in ("$eq", "$ne"):
        return bool(value == operand) == (name == "$eq")
    if name not in _ORDERINGS:
        raise ValueError(f"{name} is not a filter operator. Use $eq, $ne, {', '.join(_ORDERINGS)}.")
    for read in _READINGS:
        with suppress(TypeError, ValueError, OverflowError):
            return bool(_ORDERINGS[name](read(value), read(operand)))
    return isinstance(value, str) and isinstance(operand, str) and bool(_ORDERINGS[name](value, operand))
