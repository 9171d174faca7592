"""A source's versions are opaque, except that numbers and dates have an order."""

import re

_NUMBERED = re.compile(r"[vV]?[0-9]+([.-][0-9]+)*")


def is_numbered(version: str) -> bool:
    return bool(_NUMBERED.fullmatch(version))


def is_older(version: str, than: str) -> bool:
    if not (is_numbered(version) and is_numbered(than)):
        return False
    return _numbers(version) < _numbers(than)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall("[0-9]+", version)]
