"""The patterns in a field's schema. They mean what they do in Python's `re`, which can take years over 60 letters."""

import re
from functools import lru_cache

import regex
from pydantic_core import SchemaError, SchemaValidator, core_schema

MAX_SIZE = 100_000
# Of CPU time, and many times what a pattern takes that does not backtrack without end.
_SECONDS, _SECONDS_PER_CHARACTER = 0.001, 0.000_001
_PART = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]|\{(\d+)(?:,\d*)?\}|.", re.DOTALL)


class TooCostly(ValueError):
    pass


def check_pattern(pattern: str) -> None:
    """Raises ValueError."""
    try:
        # Parsed only: compiling walks through each character of each range, for milliseconds a range.
        re._parser.parse(pattern)  # type: ignore[attr-defined]
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(str(error)) from None
    if _size(pattern) > MAX_SIZE:
        raise TooCostly("its repeats are too long")


def matches(pattern: str, text: str) -> bool:
    """Raises ValueError for a bad pattern, or one that both backtracks without end and looks around or back."""
    allowed = _SECONDS + _SECONDS_PER_CHARACTER * len(text)
    try:
        return bool(_compiled(pattern).search(text, timeout=allowed, concurrent=False))
    except TimeoutError:
        if linear := _linear(pattern):
            return linear.isinstance_python(text)
    try:  # the clock is the whole process's, so another thread may have used the time
        return bool(_compiled(pattern).search(text, timeout=5 * allowed, concurrent=False))
    except TimeoutError:
        raise TooCostly("a pattern takes too long") from None


@lru_cache(256)
def _compiled(pattern: str) -> regex.Pattern[str]:
    check_pattern(pattern)
    try:
        return regex.compile(pattern)
    except regex.error as error:
        raise ValueError(str(error)) from None


@lru_cache(256)
def _linear(pattern: str) -> SchemaValidator | None:
    """Rust's engine never backtracks, but lacks some of Python's syntax."""
    try:
        return SchemaValidator(core_schema.str_schema(pattern=pattern, regex_engine="rust-regex"))
    except SchemaError:
        return None


def _size(pattern: str) -> int:
    """With each counted repeat written out, as compiling does."""
    groups, last = [0], 0
    for part in _PART.finditer(pattern):
        if part[0] == "(":
            groups.append(0)
            continue
        if part[1]:
            last *= max(int(part[1]) - 1, 0)
        else:
            last = groups.pop() if part[0] == ")" and len(groups) > 1 else 1
        groups[-1] += last
    return sum(groups)
