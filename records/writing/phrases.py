"""Replacing one phrase with another, in text and in a JSON value."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import regex

from records.normal_forms import normalise

_SPACED = r"[\w--[\p{Line_Break=ID}\p{Line_Break=SA}\p{Line_Break=CJ}\p{Hangul}]]"
_NUMBER = regex.compile(r"-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]{1,17})?")


@dataclass(frozen=True)
class Phrase:
    """It is found as whole words, whatever space lies between them: "30 days" is not in "130 days"."""

    find: str
    replace: str
    match_case: bool = False

    def in_text(self, text: str) -> str:
        return self._pattern.sub(self._replacement, text)

    def in_value(self, value: Any) -> Any:
        """Members' names stay, since programs read them. A number changes only whole, and into a number."""
        if isinstance(value, dict):
            return {name: self.in_value(part) for name, part in value.items()}
        if isinstance(value, list):
            return [self.in_value(part) for part in value]
        if isinstance(value, str):
            return self.in_text(value)
        is_the_number = type(value) in (int, float) and str(value) == self.find
        return json.loads(self.replace) if is_the_number and _NUMBER.fullmatch(self.replace) else value

    @cached_property
    def _pattern(self) -> "regex.Pattern[str]":
        forms = dict.fromkeys([normalise("NFC", self.find), normalise("NFD", self.find)])
        words = "|".join(r"\s+".join(map(regex.escape, form.split())) for form in forms)
        before, after = _edge(self.find[0], "<", r"\d[.,:]"), _edge(self.find[-1], "", r"[.,:]\d")
        return regex.compile(f"{before}(?:{words}){after}", regex.V1 | (0 if self.match_case else regex.IGNORECASE))

    def _replacement(self, found: "regex.Match[str]") -> str:
        """A capital that the text has and the phrase lacks, as at the start of a sentence, is kept."""
        if found[0][0].isupper() and self.find[0].islower() and self.replace.partition(" ")[0].islower():
            return self.replace[0].upper() + self.replace[1:]
        return self.replace


def _edge(character: str, side: str, more_of_a_number: str) -> str:
    if not regex.match(_SPACED, character, regex.V1):
        return ""
    return f"(?{side}!{_SPACED}|{more_of_a_number})" if character.isdigit() else f"(?{side}!{_SPACED})"
