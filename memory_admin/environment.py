"""Reading settings that can be wrong. A wrong one ends the process with a line that names it and hides its value."""

import json
import logging
import math
import os
import sys
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import urlsplit

T = TypeVar("T")


def _read(name: str, default: T, parse: Callable[[str], T], fits: Callable[[T], object], expected: str) -> T:
    """An empty variable counts as unset, which is how compose files pass on what was not given."""
    text = os.environ.get(name, "").strip()
    try:
        if not text or fits(parse(text)):
            return parse(text) if text else default
    except ValueError:
        pass
    sys.exit(f"{name} must be {expected}.")


def whole_number(name: str, default: int, least: int = 1) -> int:
    return _read(name, default, int, lambda number: number >= least, f"a whole number, {least} or more")


def seconds(name: str, default: float) -> float:
    return _read(name, default, float, lambda number: 0 < number < math.inf, "a number of seconds above 0")


def json_object(name: str) -> dict[str, Any]:
    return _read(name, {}, json.loads, lambda value: isinstance(value, dict), "a JSON object")


def log_level(name: str, default: str) -> str:
    return _read(name, default, str.upper, logging.getLevelNamesMapping().get, "debug, info, warning or error")


def url(name: str, *schemes: str) -> str:
    def fits(text: str) -> bool:
        return urlsplit(text).scheme in schemes and urlsplit(text).port != 0

    starts = " or ".join(f"{scheme}://" for scheme in schemes)
    return _read(name, "", str, fits, f"a URL that starts with {starts}, with any password percent-encoded")


def origin(name: str) -> str:
    def fits(text: str) -> object:
        parts = urlsplit(text)
        is_bare = text == f"{parts.scheme}://{parts.netloc}" and parts.port != 0
        return is_bare and parts.scheme in ("http", "https") and parts.hostname

    return _read(name, "", lambda text: text.rstrip("/").lower(), fits, "like https://memory.example.com, with no path")
