"""A workbook's number formats, as far as they make ids: a cell that shows C-00417 may store 417."""

import operator
import re
from functools import lru_cache

# Quoted text, an escaped character, padding, a colour or a condition, or any one character.
_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|General|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+)\]")
_COMPARE = {"<=": operator.le, ">=": operator.ge, "<>": operator.ne, "<": operator.lt, ">": operator.gt}
_DIGITS = ("0", "#", "?")
_WHOLE = ("@", "general")
MAX_LENGTH = 255  # Excel's

Section = list[str]


def show_text(text: str, number_format: str) -> str:
    section = next((each for each in _sections(number_format) if "@" in each), None)
    return _filled(section, text) if section else text


def show_integer(number: int, number_format: str) -> str:
    """An amount keeps its bare number: only a format that could spell an id is applied."""
    section = next((each for each in _sections(number_format) if _applies(each, number)), [])
    return _filled(section, str(number)) if number >= 0 and _spells_ids(section) else str(number)


def changes_ids(number_format: str) -> bool:
    shown = (_filled(each, "1") for each in _sections(number_format) if _spells_ids(each))
    return any(each != "1" for each in shown)


@lru_cache(maxsize=256)
def _sections(number_format: str) -> list[Section]:
    sections: list[Section] = [[]]
    for token in _TOKEN.findall(number_format[:MAX_LENGTH]):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _applies(section: Section, number: int) -> bool:
    conditions = filter(None, map(_CONDITION.fullmatch, section))
    return all(_COMPARE.get(each[1], operator.eq)(number, int(each[2])) for each in conditions)


def _spells_ids(section: Section) -> bool:
    places = [at for at, token in enumerate(section) if token.lower() in (*_DIGITS, *_WHOLE)]
    if not places or {".", "%", "?"} & set(section) or re.search("[Ee][+-][0#]", "".join(section[places[0] :])):
        return False
    return "," not in section or any(map(str.isalpha, "".join(map(_literal, section[: places[0]]))))


def _filled(section: Section, digits: str) -> str:
    """From the right. The first place takes all the digits that are left."""
    first = next((at for at, token in enumerate(section) if token in _DIGITS), None)
    shown = []
    for at, token in reversed(list(enumerate(section))):
        if token in _DIGITS:
            taken, digits = (digits, "") if at == first else (digits[-1:], digits[:-1])
            shown.append(taken or "0" * (token == "0"))
        else:
            shown.append(digits if token.lower() in _WHOLE else _literal(token))
    return "".join(reversed(shown)).strip()


def _literal(token: str) -> str:
    return "" if token[0] in "[_*," else token[1:-1] if token[0] == '"' else token[-1]
