"""The stored terms of many records as arrays, so that one pass answers a question about them all."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from records.recall.terms import FILLER_TERMS

Numbers = NDArray[Any]

GRAM = 4  # letters in a part of a word
_ROOT = 5  # words that start with as many same letters count as one when records are compared
_MOST_ROOTS = 128  # long records are compared by their beginnings
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)
_MIXER, _SHORT_MIXER = np.uint64(0x9E3779B97F4A7C15), np.uint32(0x9E3779B1)
_BYTES = np.arange(256)
_IS_LETTER = (ord("a") <= _BYTES) & (ord("z") >= _BYTES)
# Of a term that has a root, by its first byte. Not consonants alone, which start with a mark, nor one character of an
# unspaced script.
_LEAST_WIDTH = np.select([_IS_LETTER, ord("9") >= _BYTES, _BYTES > 127], [3, 1, 4], np.iinfo(np.intp).max)
_TOP_BITS = 14
_AT_A_TIME = 1 << 15  # larger arrays do not stay in the processor's cache


class Hits(NamedTuple):
    """Each pair of something that was looked for and a record that has it, once."""

    wanted: Numbers
    record: Numbers
    times: Numbers


class TermTable:
    """Of `texts` as the index stores them, and of the query's `terms`, which lie in it as one more record."""

    def __init__(self, texts: Sequence[str], terms: Sequence[str] = ()) -> None:
        self.size = len(texts)
        self._terms = [term.encode() for term in terms]
        self._joined = "\0".join(["", *texts, f" {' '.join(terms)} ", " " * 8]).encode()
        octets = np.frombuffer(self._joined, np.uint8)
        is_letter = octets > ord(" ")
        edges = (is_letter[1:] != is_letter[:-1]).nonzero()[0]
        self._starts, self._widths = edges[::2] + 1, edges[1::2] - edges[::2]
        self._text_borders = (octets == 0).nonzero()[0]
        self._borders = self._starts.searchsorted(self._text_borders)
        lengths = self._borders[1:] - self._borders[:-1]
        self.lengths, self._stored = lengths[:-1], int(self._borders[-2])
        self._owners = np.arange(self.size + 1).repeat(lengths)
        self._first_bytes = octets.take(self._starts)
        self._heads, self._hashes = _hashed(self._joined, self._starts, self._widths)

    def with_terms(self) -> Hits:
        """The query's terms, which must differ from each other."""
        wanted, places = _Wanted(self._hashes[self._stored :]).find(self._hashes[: self._stored])
        return _counted(wanted, self._owners[places])

    def with_terms_split(self, most: int) -> Hits | None:
        """The query's first terms, where a record has them as several words in a row: `vifi` as `vi fi`."""
        starting: dict[int, list[int]] = {}
        for wanted, term in enumerate(self._terms[:most]):
            for width in range(2, min(len(term), 8) + 1):
                starting.setdefault(int.from_bytes(term[:width], "little"), []).append(wanted)
        if not starting:
            return None
        # Such a word and the first byte of the next are the start of the term.
        widths = self._widths[: self._stored]
        reach = self._first_bytes[1 : self._stored + 1] << (widths << 3).view(np.uint64)
        reach |= self._heads[: self._stored]
        places = _Wanted(np.array(list(starting), np.uint64) * _MIXER).find(reach * _MIXER)[1]
        found = [
            (wanted, self._owners[place])
            for place, start, width in zip(
                places.tolist(), reach[places].tolist(), widths[places].tolist(), strict=True
            )
            for wanted in starting.get(start, ())
            if width < len(self._terms[wanted]) and self._spells(place, self._terms[wanted])
        ]
        return _counted(*np.array(found, np.intp).T) if found else None

    def _spells(self, place: int, term: bytes) -> bool:
        """Whether a record's words do, from this one on."""
        for each in range(place, self._borders[self._owners[place] + 1]):
            word = self._joined[self._starts[each] : self._starts[each] + self._widths[each]]
            if word == term or not term.startswith(word):
                return word == term
            term = term[len(word) :]
        return False

    def with_grams(self, grams: Sequence[str]) -> Hits:
        """Each is `GRAM` characters of ASCII, and they differ from each other."""
        stored = _each_place(self._joined, "<u4")[: self._text_borders[-2]]
        wanted = np.frombuffer("".join(grams).encode(), "<u4") * _SHORT_MIXER
        which, places = _Wanted(wanted).find(stored * _SHORT_MIXER)
        borders = places.searchsorted(self._text_borders[:-1])
        return _counted(which, np.arange(self.size).repeat(borders[1:] - borders[:-1]))

    def roots_of(self, records: Numbers) -> tuple[Numbers, Numbers]:
        """The roots that these records have, and a row for each that says which."""
        roots, _, borders = self._roots
        starts = borders[records]
        counts = np.minimum(borders[records + 1] - starts, _MOST_ROOTS)
        rows = np.arange(len(records)).repeat(counts)
        each = roots[(starts + counts - counts.cumsum())[rows] + np.arange(len(rows))]
        distinct = _distinct(each)
        has = np.zeros((len(records), len(distinct)), bool)
        has[rows, distinct.searchsorted(each)] = True
        return distinct, has

    def are_asked(self, roots: Numbers) -> Numbers:
        """The places of those that the query has."""
        return self._asked_roots.find(roots)[1]

    def with_asked_roots(self) -> Hits:
        return _counted(*self._holders_of(self._asked_roots))

    def having_roots(self, wanted: Numbers) -> Numbers:
        """A row for each record, which says which of them it has."""
        which, records = self._holders_of(_Wanted(wanted))
        has = np.zeros((self.size, len(wanted)), bool)
        has[records, which] = True
        return has

    def _holders_of(self, wanted: "_Wanted") -> tuple[Numbers, Numbers]:
        roots, owners, borders = self._roots
        which, places = wanted.find(roots[: borders[-2]])
        return which, owners[places]

    @cached_property
    def _asked_roots(self) -> "_Wanted":
        roots, _, borders = self._roots
        return _Wanted(_distinct(roots[borders[-2] :]))

    @cached_property
    def _roots(self) -> tuple[Numbers, Numbers, Numbers]:
        """What records are compared by, in any language: their numbers, and the beginnings of their longer words."""
        first = self._first_bytes.astype(np.intp)
        counts = self._widths >= _LEAST_WIDTH.take(first)
        counts[_FILLER.find(self._hashes)[1]] = False
        kept = counts.nonzero()[0]
        roots = np.where(_IS_LETTER.take(first), (self._heads & _FIRST_BYTES[_ROOT]) * _MIXER, self._hashes)
        return roots[kept], self._owners[kept], kept.searchsorted(self._borders)


def _counted(wanted: Numbers, records: Numbers) -> Hits:
    pairs = wanted << 32 | records
    pairs.sort()
    borders = _run_borders(pairs)
    pairs = pairs[borders[:-1]]
    return Hits(pairs >> 32, pairs & 0xFFFFFFFF, borders[1:] - borders[:-1])


def _each_place(octets: bytes, number: str) -> Numbers:
    """The number that starts at each byte."""
    return np.ndarray(len(octets) - np.dtype(number).itemsize + 1, number, octets, strides=(1,))


def _hashed(joined: bytes, starts: Numbers, widths: Numbers) -> tuple[Numbers, Numbers]:
    """Each term's first eight bytes, and 64 bits that stand for all of it."""
    eight_from = _each_place(joined, "<u8")
    heads = eight_from[starts] & _FIRST_BYTES.take(widths, mode="clip")
    hashes, offset = heads * _MIXER, 8
    longer = (widths > offset).nonzero()[0]
    while len(longer):
        rest, so_far = widths[longer] - offset, hashes[longer]
        more = eight_from[starts[longer] + offset] & _FIRST_BYTES.take(rest, mode="clip")
        hashes[longer] = (so_far ^ so_far >> 29 ^ more) * _MIXER
        longer, offset = longer[rest > 8], offset + 8
    return heads, hashes


class _Wanted:
    """Hashes to look for, which differ from each other."""

    def __init__(self, hashes: Numbers) -> None:
        self._order = hashes.argsort()
        self._sorted = hashes[self._order]
        self._may_be = np.zeros(1 << _TOP_BITS, bool)
        self._may_be[_top_bits(hashes)] = True

    def find(self, hashes: Numbers) -> tuple[Numbers, Numbers]:
        """For each of `hashes` that is wanted: its place among the wanted, and its own. Top bits rule out most."""
        if len(hashes) <= _AT_A_TIME:
            may_be = self._may_be.take(_top_bits(hashes))
        else:
            parts = (hashes[start : start + _AT_A_TIME] for start in range(0, len(hashes), _AT_A_TIME))
            may_be = np.concatenate([self._may_be.take(_top_bits(part)) for part in parts])
        places = may_be.nonzero()[0]
        hashes = hashes[places]
        nearest = self._sorted.searchsorted(hashes)
        same = (self._sorted.take(nearest, mode="clip") == hashes).nonzero()[0]
        return self._order[nearest[same]], places[same]


def _top_bits(hashes: Numbers) -> Numbers:
    top = hashes >> 8 * hashes.itemsize - _TOP_BITS
    return top.view(np.intp) if top.itemsize == 8 else top.astype(np.intp)


def _distinct(numbers: Numbers) -> Numbers:
    """`np.unique`, which takes several times as long to start."""
    ordered = numbers.copy()
    ordered.sort()
    return ordered[_run_borders(ordered)[:-1]]


def _run_borders(ordered: Numbers) -> Numbers:
    """Where each run of equal numbers starts, and where the last ends."""
    is_border = np.empty(len(ordered) + 1, bool)
    is_border[0] = is_border[-1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=is_border[1:-1])
    return is_border.nonzero()[0]


_FILLER = _Wanted(TermTable([], FILLER_TERMS)._hashes)
