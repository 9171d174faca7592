"""What the words around a number or a code say that it is."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection

from records.writing.screening.text import readable
from records.writing.screening.word_lists import Phrase, is_among, phrases_in

OTHER = ("other_number", "account", "bank_number", "id_number")  # the lists that name what is no secret
REACH = 70  # characters
_MOST_PHRASES = 12
_WORD = re.compile(r"[^\W\d_]+")
_LAST_WORD = re.compile(r"([^\W\d_]+)\W{0,3}$")
_FIRST_WORD = re.compile(r"[^\w.,;!?،]{0,3}([^\W\d_]+)")
_SENTENCE_END = re.compile(r"(?<!\b\w)(?<!\b\w\w)(?<!\bnum)(?<!\bnúm)(?<!\bref)[.!?؟]\s| \.\n")
_CLAUSE_END = re.compile(r"[,;،؛\n]")
_LINKING_SIGN = re.compile(r"(?:[:=—–]| -)\W{0,3}$")
_NUMBER = re.compile(r"\d{5}")


class Context:
    def __init__(self, text: str) -> None:
        self.text = readable(text)
        self._phrases = phrases_in(self.text)
        self._ends = [phrase.end for phrase in self._phrases]
        self.lists = {phrase.list for phrase in self._phrases}

    def has(self, *lists: str) -> bool:
        return not self.lists.isdisjoint(lists)

    def name_of(self, start: int, end: int, lists: Collection[str]) -> Phrase | None:
        """The phrase of these lists that says what stands here: the nearest before it, or one as in "… is my PIN"."""
        after = [phrase for phrase in self._after(end) if phrase.list in lists]
        if around := [phrase for phrase in after if phrase.start < start]:
            return around[0]
        last = bisect_right(self._ends, start)
        before = [
            phrase
            for phrase in reversed(self._phrases[max(last - _MOST_PHRASES, 0) : last])
            if phrase.list in lists and self._reaches(phrase, start)
        ]
        if not before:
            return next((phrase for phrase in after if self._is_only_linked(end, phrase.start)), None)
        nearest = before[0]
        earlier = next((each for each in before if each.list not in OTHER and each.end <= nearest.start), None)
        if earlier and nearest.list in OTHER and self._qualifies(nearest, earlier) and self._is_linked(start, end):
            return earlier
        # "Order 4500000000000775" is over at its number.
        return None if nearest.list in OTHER and _NUMBER.search(self.text, nearest.end, start) else nearest

    def is_stated(self, name: Phrase, start: int, end: int) -> bool:
        """Whether the text says outright that this is what the phrase names."""
        return name.end > start or not _WORD.search(self.text, name.end, start) or self._is_linked(start, end)

    def may_be_stated(self, name: Phrase, start: int) -> bool:
        """With no "is" or colon, as Russian and Arabic do: in the same clause, and not "on …" or "since …"."""
        between = self.text[name.end : start]
        is_near = len(_WORD.findall(between)) <= 5 and not _CLAUSE_END.search(between.rstrip(", ،"))
        return is_near and not self.word_before(start, "preposition")

    def is_plain_statement(self, name: Phrase, start: int) -> bool:
        """Whether only words such as "is" stand between. A name in JSON or a message in quotes is no password."""
        words = _WORD.findall(self.text, name.end, start)
        return bool(words) and all(is_among(word, "link") for word in words)

    def is_next_to(self, name: Phrase, start: int) -> bool:
        return len(_WORD.findall(self.text, name.end, start)) <= 2

    def is_followed_by(self, end: int, *lists: str) -> bool:
        following = (each for each in self._after(end) if each.list in lists and each.start >= end)
        return any(
            not _WORD.search(self.text, end, each.start) and self._is_one_sentence(end, each.start)
            for each in following
        )

    def starts_a(self, start: int, name: str) -> bool:
        return any(phrase.start == start and phrase.list == name for phrase in self._after(start))

    def word_before(self, start: int, neighbours: str) -> bool:
        word = _LAST_WORD.search(self.text[max(start - 20, 0) : start])
        return bool(word and is_among(word[1], neighbours))

    def word_after(self, end: int, neighbours: str) -> bool:
        word = _FIRST_WORD.match(self.text[end : end + 20])
        return bool(word and is_among(word[1], neighbours))

    def _after(self, at: int) -> list[Phrase]:
        first = bisect_left(self._ends, at + 1)
        return [phrase for phrase in self._phrases[first : first + _MOST_PHRASES] if phrase.start - at <= REACH]

    def _reaches(self, phrase: Phrase, start: int) -> bool:
        return start - phrase.end <= REACH and self._is_one_sentence(phrase.end, start)

    def _is_one_sentence(self, start: int, end: int) -> bool:
        return not _SENTENCE_END.search(self.text, start, end)

    def _is_linked(self, start: int, end: int) -> bool:
        has_sign = _LINKING_SIGN.search(self.text[max(start - 5, 0) : start])
        return bool(has_sign) or self.word_before(start, "link") or self.word_after(end, "closing_link")

    def _is_only_linked(self, start: int, end: int) -> bool:
        between = self.text[start:end]
        words = _WORD.findall(between)
        if _CLAUSE_END.search(between) or not self._is_one_sentence(start, end):
            return False
        is_linked = any(is_among(word, "link") for word in words) or any(sign in between for sign in "—–")
        return is_linked and all(is_among(word, "link") or is_among(word, "determiner") for word in words)

    def _qualifies(self, phrase: Phrase, earlier: Phrase) -> bool:
        """As "account" does in "the password for my account is"."""
        words = _WORD.findall(self.text, earlier.end, phrase.start)
        is_joined = not words or any(is_among(word, "preposition") for word in words)
        return is_joined and not _CLAUSE_END.search(self.text, earlier.end, phrase.start)
