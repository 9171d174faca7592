"""How a word of a name may sound, whatever its script, and how alike two words sound.

A reading has one character for each sound. Capitals are S for sh, C for ch, J for j and zh, X for kh, G for gh and q,
I and U for long vowels, and A, W, Y and E for the Arabic alif, waw, ya and ayn, each of which may be several vowels.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from rapidfuzz.distance import OSA

from records.spelling import romanise

MAX_READINGS = 12
LESS_USUAL = 0.08  # the cost of any reading of a letter but its first
RARE = 0.35  # the cost of one that is marked `?`

# Letters, then the ways to read them, where `-` is silence. `^` and `$` are the ends of the word.
_SPELLINGS = """
    shch=S,SC sch=S,sX,SC tsch=C tch=C dsch=J dzh=J dj=J zh=J,zh kh=X,kh gh=G,gh sh=S,sh ch=C,S,X,k ph=f ck=k
    th=t,th,d?,f? dh=d,dh x=ks,X q=G c=k,ts?,J? ce=se,tse,Je? ci=si,tsi,Ji? cy=si j=J,i g=g,J w=v y=i ee=I,ee oo=U
    ou=U,u,ov ff$=f,v f$=f,v? t$=t,d? š=S ş=S č=C ç=C,s ž=J ğ=G ı=i ǧ=J ḫ=X
    а=a б=b в=v г=g,h? д=d е=e ё=io,e,o ж=J дж=J з=z и=i й=i к=k л=l м=m н=n о=o п=p р=r с=s т=t у=u ф=f х=X ц=ts,s
    ч=C,J? ш=S щ=S,SC ъ=- ы=i ь=- э=e ю=iu я=ia
    ғ=G ӣ=i қ=G ӯ=u ҳ=h ҷ=J і=i ї=i є=ie ґ=g ў=u,v ә=a ө=o ү=u ұ=u һ=h ң=n
    ا=A آ=A أ=E إ=E ٱ=A ^ا=E ^أ=E ^إ=E ء=- ئ=Y,- ؤ=W ب=b پ=p ت=t ث=s,t ج=J,g? چ=C ح=h خ=X د=d ذ=z,d ر=r ز=z ژ=J
    س=s ش=S ص=s ض=d,z ط=t ظ=z,d ع=E غ=G ف=f,v? ڤ=v ق=G,J? ك=k
    ک=k گ=g ل=l م=m ن=n ه=h ھ=h ہ=h ه$=h,a,e ۀ=e ة=a,at?
    و=W ي=Y ی=Y ے=Y ى=Y ى$=A,Y ی$=Y,A ي$=Y,A? خوا=XA,XWA ^ال=El,- مرو$=mrW,mr
    א=A,E ב=b,v ג=g ד=d ה=h ה$=a,h,e ו=W ז=z ח=X,h ט=t י=Y כ=k,X ך=X ל=l מ=m ם=m נ=n ן=n ס=s ע=E
    פ=p,f ף=f צ=ts ץ=ts ק=k ר=r ש=S,s ת=t
    ^al=al,-? ^el=el,-? ^h=h,-? ce$=s,tse cz=C sz=S,s iy=i
"""
_READINGS = {
    letters: [
        (way.strip("-?"), RARE if "?" in way else LESS_USUAL * bool(at)) for at, way in enumerate(ways.split(","))
    ]
    for letters, ways in (each.split("=") for each in _SPELLINGS.split())
}
_LETTERS = re.compile("|".join(map(re.escape, sorted(_READINGS, key=len, reverse=True))) + "|.")
_HEBREW_OR_ARABIC = re.compile("[\u05d0-\u06ff]")

_VOWELS = frozenset("aeiouIUAWYE")
_NEAR = {
    0.0: "Aa Ii Uu Wu WU Wv Wo Yi YI",
    0.08: "Ea Ee Ei Eo Eu EA Ye Ao Xh Gk Gg Ie Uo",
    0.2: "ei ou ao ae uv Uv Ae EI EU",
    0.45: "sz SC bp gk dt fv ov",
}
_COSTS: dict[tuple[str, ...], float] = {
    **dict.fromkeys(product(_VOWELS, repeat=2), 0.6),
    **{(pair[at], pair[1 - at]): cost for cost, pairs in _NEAR.items() for pair in pairs.split() for at in (0, 1)},
}

_KEY_LETTERS = str.maketrans("pzCXGg", "bsShkk", "".join(_VOWELS) + "v")
# The l of the Arabic article is written or not, and is not spoken before these letters. Nor is a last h.
_UNSTEADY = re.compile("^l+(?=.)|l+(?=[dtrsSn])|(?<=.)h+$")
_REPEATED = re.compile(r"(.)(?=\1)")


@dataclass(frozen=True)
class Word:
    """One word of a name, or several that others write as one."""

    parts: tuple[str, ...]  # in lower case, without marks

    @cached_property
    def has_vowels(self) -> bool:
        return not _HEBREW_OR_ARABIC.search(self.parts[0])

    @cached_property
    def readings(self) -> list[tuple[str, float]]:
        """The likeliest first, each with how unusual it is."""
        found = [("", 0.0)]
        for part in self.parts:
            for letters in _LETTERS.findall(f"^{_in_known_letters(part)}$"):
                ways = _READINGS.get(letters) or [(letters.strip("^$"), 0.0)]
                found = [(start + way, cost + more) for start, cost in found for way, more in ways]
                if len(ways) > 1:
                    found = sorted(found, key=lambda reading: reading[1])[:MAX_READINGS]
        return found

    @cached_property
    def keys(self) -> dict[str, list[tuple[str, float]]]:
        """The readings, by the consonants that every spelling keeps. Words that sound alike share a key."""
        found: dict[str, list[tuple[str, float]]] = {}
        for sounds, cost in self.readings:
            key = _REPEATED.sub("", _UNSTEADY.sub("", sounds.translate(_KEY_LETTERS)))
            # SQLite's LIKE ignores case.
            found.setdefault(key.replace("S", "c").lower() or "a", []).append((sounds, cost))
        return found


def likeness(one: Word, other: Word) -> float:
    """1 for the same word, and less the more their closest readings differ. One consonant may be a slip."""
    if one == other:
        return 1.0
    alike = [(key, key) for key in one.keys if key in other.keys]
    alike = alike or [keys for keys in product(one.keys, other.keys) if OSA.distance(*keys, score_cutoff=1) <= 1][:2]
    pairs = [pair for ours, theirs in alike for pair in product(one.keys[ours][:3], other.keys[theirs][:3])]
    if not pairs:
        return 0.0
    distance = min(
        cost + more + _distance(ours, _gaps(ours, one, other), theirs, _gaps(theirs, other, one))
        for (ours, cost), (theirs, more) in pairs
    )
    return 0.99 - distance / (1 + 0.15 * (len(one.readings[0][0]) + len(other.readings[0][0])))


def _in_known_letters(word: str) -> str:
    known = (each if each.isascii() or each in _READINGS else romanise(each) for each in word)
    return "".join(filter(str.isalpha, "".join(known)))


def _gaps(sounds: str, word: Word, other: Word) -> list[float]:
    """For each sound, what it costs that the other word lacks it."""
    unwritten = word.has_vowels and not other.has_vowels
    return [_gap(*near, unwritten) for near in zip(f"^{sounds}", sounds, f"{sounds[1:]}$", strict=False)]


def _gap(before: str, sound: str, after: str, unwritten: bool) -> float:
    if sound == before:
        return 0.02 if sound not in _VOWELS or sound == "i" else 0.1
    if sound == "E":
        return 0.1
    if sound == "h":
        return 0.15 if after == "$" and before in _VOWELS else 0.7
    if sound == "l" and before in _VOWELS and after in "dtrszSn":
        return 0.4
    if sound not in _VOWELS:
        return 1.0
    if sound == "i" and (before in _VOWELS or after in _VOWELS):
        return 0.3 if unwritten else 0.12
    if before == "^" or after == "$":  # every script writes these, and Samir is not Samira
        return 0.7
    if sound in "AWY":
        return 0.25 if before in "E" else 0.55
    if unwritten:
        return 0.2 if sound in "IU" or before in _VOWELS else 0.1 if sound == "i" else 0.04
    return 0.4


def _distance(ours: str, our_gaps: Sequence[float], theirs: str, their_gaps: Sequence[float]) -> float:
    """An edit distance in which each edit has a cost of its own."""
    row = [0.0]
    for gap in their_gaps:
        row.append(row[-1] + gap)
    for sound, gap in zip(ours, our_gaps, strict=True):
        above, row = row, [row[0] + gap]
        for at, other in enumerate(theirs):
            swap = 0.0 if sound == other else _COSTS.get((sound, other), 1.0)
            row.append(min(above[at] + swap, above[at + 1] + gap, row[at] + their_gaps[at]))
    return row[-1]
