"""A source's versions are opaque, except that numbers and dates have an order."""

import re

_NUMBERED = re.compile(r"[vV]?[0-9]+([.-][0-9]+)*")


def is_older(version: str, than: str) -> bool:
    if not (_NUMBERED.fullmatch(version) and _NUMBERED.fullmatch(than)):
        return False
    return _numbers(version) < _numbers(than)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall("[0-9]+", version)]
