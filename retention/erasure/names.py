"""Where a text has a person's name: in any order, script or grammatical case, or shortened to initials or a title.

Words are compared by their spelling keys, so no list of names is needed.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import NamedTuple

import regex

from records.spelling import fold, romanise, spelling_key

# A capital starts a new word, as in OdileBrandvik.
_WORD = regex.compile(r"\p{Lu}[\p{Lu}\p{M}]*(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{M}]+|[\p{Lo}\p{Lm}\p{Lt}][\p{Lo}\p{Lm}\p{M}]*")
_BY_SYLLABLE = regex.compile(r"[\p{Han}\p{Hangul}]{2,4}")
_SCRIPT = regex.compile(r"(\p{Latin})|(\p{Cyrillic})|(\p{Greek})|(\p{Arabic})|(\p{Hebrew})|(.)")
# Endings of possessives and cases, as spelling keys. After a vowel-less stem: Brandviks, Зотовой, Novákovi, Virtasella.
_ENDING = regex.compile(r"[aeiou]{0,3}[smnhj]?|[aeiou]{0,2}(?:[vlmnh][aeiou]{1,2}m?|[ls]t?a|n[aei][kn]|[dt][ae]n?|go)")
_GAP = regex.compile(r"""[\s.,_+*/'’"“”()\-\u2010-\u2015]{0,4}|\s+""")
_TITLES = frozenset(
    regex.findall(
        r"\w+",
        "mr mrs ms miss mx dr prof sir madam madame mme mlle monsieur herr herrn frau fru sr sra srta señor señora "
        "senhor senhora sig signor signora dott dhr mevr mevrouw meneer pan pani pana bay bayan "
        "господин господина господину госпожа госпожи госпоже госпожу жа жи же жу н на ну гр др пан пані "
        "السيد السيدة κύριος κυρία",
    )
)
# Capitalised only because they start a sentence, so the surname after them is nobody else's.
_OPENERS = frozenset(
    regex.findall(r"\w+", "the and but for from to with by per cc ask call tell met see dear hi hello")
)
_SILENT = str.maketrans("cqz", "kks", "aeiouvfhj")


def sound(word: str) -> str:
    return spelling_key(word).replace(" ", "")


def stem(key: str) -> str:
    """What stays of a key in every grammatical case."""
    return shorter if len(shorter := regex.sub("[aeiou]+$|(?<=...)[aeio]s$", "", key)) >= 2 else key


def short_stem(key: str) -> str:
    """Without the e that Slavic names lose before an ending, as in Havel and Havla. Empty if there is none."""
    return shorter if (shorter := regex.sub("(?<=..[^aeiou])e(?=(?:[lkc]|ts)$)", "", key)) != key else ""


def skeleton(key: str) -> str:
    """The consonants that survive a change of script."""
    return regex.sub(r"(.)\1+", r"\1", key.translate(_SILENT))


@dataclass(frozen=True)
class Part:
    """One word of a name."""

    written: str

    @cached_property
    def key(self) -> str:
        return sound(self.written)

    @cached_property
    def stem(self) -> str:
        return stem(self.key)

    @cached_property
    def skeleton(self) -> str:
        return skeleton(self.key)


class Name(NamedTuple):
    parts: tuple[Part, ...]
    initials: frozenset[str] = frozenset()  # where the name on file has only these


class Found(NamedTuple):
    start: int
    end: int
    is_whole: bool  # it has two words of the name, or its only one


class Names:
    """All that one person is called."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = list(dict.fromkeys(each for name in names for each in _parsed(name) if each.parts))
        self._by_stem: dict[str, set[Part]] = {}
        self._by_short_stem: dict[str, set[Part]] = {}
        self._by_skeleton: dict[str, set[Part]] = {}
        self._names_with: dict[Part, list[Name]] = {}
        self._joined = {a.key + b.key for name in self.names for a, b in permutations(name.parts[:4], 2)}
        self._known: dict[str, dict[Part, bool]] = {}
        for name in self.names:
            for part in name.parts:
                self._by_stem.setdefault(part.stem, set()).add(part)
                self._by_short_stem.setdefault(short_stem(part.key), set()).add(part)
                self._by_skeleton.setdefault(part.skeleton, set()).add(part)
                self._names_with.setdefault(part, []).append(name)

    @property
    def parts(self) -> list[Part]:
        return list(self._names_with)

    def find(self, text: str) -> Iterator[Found]:
        if not self.names or not any(map(self.parts_in, set(_WORD.findall(text)))):
            return
        words = list(_WORD.finditer(text))
        for at, word in enumerate(words):
            parts = self.parts_in(word[0])
            if _JOINED in parts:
                yield Found(word.start(), word.end(), True)
            for part in parts:
                for name in self._names_with.get(part, ()):
                    if found := _Phrase(self, name, text, words).around(at, part):
                        yield found

    def parts_in(self, word: str) -> dict[Part, bool]:
        """The parts that this word may be, each with whether it is close enough to count by itself."""
        if word not in self._known:
            key = sound(word) if 1 < len(word) < 60 else ""
            bones = skeleton(key)
            alike = (part for each in {bones, bones.removesuffix("m")} for part in self._by_skeleton.get(each, ()))
            parts = {
                part: False for part in alike if len(part.skeleton) >= 2 and _script(part.written) != _script(word)
            }
            for length in range(max(len(key) - 6, 1), len(key) + 1):
                if key[:length] in self._by_short_stem and key[length:] and _ENDING.fullmatch(key[length:]):
                    parts = dict.fromkeys(self._by_short_stem[key[:length]], False) | parts
                if key[:length] in self._by_stem and _ENDING.fullmatch(key[length:]):
                    fits = self._by_stem[key[:length]]
                    parts |= {part: False for part in fits if len(key) == len(part.key) and word.istitle()}
                    parts |= {part: True for part in fits if length > 2 or _is_short_form(word, key, part)}
            if len(key) > 5 and {key, key.removesuffix("s")} & self._joined:
                parts[_JOINED] = True
            self._known[word] = parts
        return self._known[word]


_JOINED = Part("")  # two parts with nothing between them


class _Phrase:
    """The words around one word of a name."""

    def __init__(self, names: Names, name: Name, text: str, words: list[regex.Match]) -> None:
        self.names, self.name, self.text, self.words = names, name, text, words

    def around(self, at: int, part: Part) -> Found | None:
        others = [each for each in self.name.parts if each != part]
        (first, before), (last, after) = self._reach(at, -1, others), self._reach(at, 1, others)
        word, is_close = self.words[at][0], self.names.parts_in(self.words[at][0])[part]
        span = (self.words[first].start(), self.words[last].end())
        follows_a_name, leads_a_name = self._is_name(first, -1), self._is_name(last, 1)
        if before or after:
            is_two_people = follows_a_name and leads_a_name and "," in self.text[span[0] : span[1]]
            return None if is_two_people else Found(*span, True)
        is_last = part == self.name.parts[-1]
        if leads_a_name and not is_last:
            return None
        if first < last and (not word.islower() or "." in self.text[span[0] : span[1] + 1]):
            return Found(*span, False) if is_close or len(part.skeleton) > 2 else None
        alone = Found(self.words[at].start(), self.words[at].end(), False)
        if self._has_title(at) and (is_close or len(part.skeleton) > 2):
            return alone
        if not is_last or not (is_close or len(part.skeleton) > 3) or (word.islower() and len(word) < 8):
            return None
        if not others:
            return alone
        is_anothers = self._is_name(at, -1) or self._is_name(at, 1, after=",") or self._is_in_an_identifier(at)
        return None if is_anothers or len(word) < 3 or word.islower() else alone

    def _reach(self, at: int, step: int, others: list[Part]) -> tuple[int, int]:
        """How far the name goes on in this direction, and how many more of its words that takes in."""
        left, end, taken, skipped = list(others), at, 0, 0
        initials = {each.key[0] for each in others} | {fold(each.written[0]) for each in others} | self.name.initials
        while (gap := self._gap(at, step)) is not None and _GAP.fullmatch(gap):
            at += step
            word = self.words[at][0]
            if part := next((each for each in left if each in self.names.parts_in(word)), None):
                left.remove(part)
                end, taken, skipped = at, taken + 1, 0
            elif len(word) == 1 and {fold(word), sound(word)[:1]} & initials and self._is_initial(at, step):
                if taken:
                    break
                end, initials = at, initials - {fold(word), sound(word)[:1]}
            elif skipped < 2 and left and "," not in gap and _may_be_a_middle_name(word, skipped):
                skipped += 1
            else:
                break
            if skipped and "," in (self._gap(at, step) or ""):
                break
        return end, taken

    def _is_initial(self, at: int, step: int) -> bool:
        word = self.words[at]
        before, after = self.text[word.start() - 1 : word.start()], self.text[word.end() : word.end() + 1]
        if before in ("'", "’") or after.isdigit():
            return False
        if step > 0 and not regex.fullmatch(r",? ?|[._]", self._gap(at, -1) or ""):
            return False
        return after == "." or word[0].isupper() or (step < 0 and after == "_")

    def _gap(self, at: int, step: int) -> str | None:
        if not 0 <= at + step < len(self.words):
            return None
        return self.text[self.words[min(at, at + step)].end() : self.words[max(at, at + step)].start()]

    def _is_name(self, at: int, step: int, after: str = "") -> bool:
        """Whether the next word in this direction looks like someone's name or initial."""
        gap = self._gap(at, step)
        if gap is None or not (word := self.words[at + step][0])[0].isupper() or fold(word) in _TITLES | _OPENERS:
            return False
        is_initial = len(self.words[min(at, at + step)][0]) == 1
        return gap in (f"{after} ", "") or (is_initial and gap in (".", ". "))

    def _is_in_an_identifier(self, at: int) -> bool:
        return self._gap(at, -1) in (".", "_")

    def _has_title(self, at: int) -> bool:
        if self._gap(at, -1) not in (" ", ". ", ".", "_", "\u00a0", "+"):
            return False
        title = fold(self.words[at - 1][0])
        # Russian shortens its titles around a hyphen: г-жа, г-ну.
        return title in _TITLES and (title.isascii() or len(title) > 2 or self._gap(at - 1, -1) == "-" or title == "гр")


def _parsed(name: str) -> Iterator[Name]:
    if _BY_SYLLABLE.fullmatch(syllables := name.replace(" ", "")):
        yield Name((Part(romanise(syllables[1:]).title()), Part(romanise(syllables[0]).title())))
        return
    surname, comma, given = name.partition(",")
    words = [each for each in _WORD.findall(f"{given} {surname}" if comma else name) if sound(each)]
    has_capitals = any(each[0].isupper() for each in words)
    # Not the particles, such as `van`, nor a title.
    kept = [each for each in words if len(each) > 1 and not (has_capitals and each.islower() and len(each) < 4)]
    kept = kept[1:] if len(kept) > 2 and fold(kept[0]) in _TITLES else kept
    # What is left of `guest-81723` is not a name.
    if not any(map(str.isdigit, name)) and (len(kept) > 1 or len("".join(kept)) > 2):
        yield Name(tuple(map(Part, kept)), frozenset(fold(each) for each in words if len(each) == 1))


def _is_short_form(word: str, key: str, part: Part) -> bool:
    """Two letters start too many words: Li is not in `line`, nor Ava in `avon`."""
    return key in (part.key, f"{part.key}s") or (not word.isascii() and len(key) <= len(part.key) + 1)


def _may_be_a_middle_name(word: str, skipped: int) -> bool:
    return word in ("van", "von", "der", "den", "de", "del", "da", "di", "la", "bin", "al") or (
        word[0].isupper() and (len(word) == 1 or not skipped)
    )


def _script(word: str) -> int | None:
    return found.lastindex if (found := _SCRIPT.match(word)) else None
