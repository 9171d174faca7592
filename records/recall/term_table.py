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
_MIXER = np.uint64(0x9E3779B97F4A7C15)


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
        self._joined = "\0".join([*texts, f" {' '.join(terms)} ", " " * 8]).encode()
        octets = np.frombuffer(self._joined, np.uint8)
        is_letter = octets > ord(" ")
        self._starts, ends = ((is_letter[1:] != is_letter[:-1]).nonzero()[0] + 1).reshape(-1, 2).T.copy()
        self._widths = ends - self._starts
        self._text_ends = (octets == 0).nonzero()[0]
        self._borders = np.concatenate([[0], self._starts.searchsorted(self._text_ends)])
        lengths = self._borders[1:] - self._borders[:-1]
        self.lengths, self._stored = lengths[:-1], int(self._borders[-2])
        self._owners = np.arange(self.size + 1).repeat(lengths)
        self._heads, self._hashes = _hashed(self._joined, self._starts, self._widths)

    def with_terms(self) -> Hits:
        """The query's terms, which must differ from each other."""
        wanted, places = _look_up(self._hashes[self._stored :], self._hashes[: self._stored])
        return self._counted(wanted, self._owners[places])

    def with_terms_split(self, most: int) -> Hits:
        """The query's first terms, where a record has them as several words in a row: `vifi` as `vi fi`."""
        unspaced, widths = self._joined.translate(None, b" "), self._widths[: self._stored]
        ends = widths.cumsum() + self._owners[: self._stored]
        heads = _each_place(unspaced + bytes(8), "<u8")[ends - widths]
        found = []
        for wanted, term in enumerate(self._terms[:most]):
            mask, head = _FIRST_BYTES[min(len(term), 8)], np.uint64(int.from_bytes(term[:8], "little"))
            places = (heads & mask == head).nonzero()[0]
            for place in places[widths[places] < len(term)].tolist() if len(places) else ():
                start = ends[place] - widths[place]
                if unspaced.startswith(term, start) and start + len(term) in ends[place : place + len(term)]:
                    found.append((wanted, self._owners[place]))
        return self._counted(*np.array(found, np.intp).reshape(-1, 2).T)

    def with_grams(self, grams: Sequence[str]) -> Hits:
        """Each is `GRAM` characters of ASCII, and they differ from each other."""
        stored = _each_place(self._joined, "<u4")[: self._text_ends[-2]]
        mixer = np.uint32(0x9E3779B1)
        wanted, places = _look_up(np.frombuffer("".join(grams).encode(), "<u4") * mixer, stored * mixer)
        return self._counted(wanted, self._text_ends.searchsorted(places))

    def roots_of(self, records: Numbers) -> tuple[Numbers, Numbers]:
        """The roots that these records have, and a row for each that says which."""
        roots, borders = self._roots
        spans = [roots[start:end] for start, end in zip(*borders[[records, records + 1]].tolist(), strict=True)]
        spans = [span[:_MOST_ROOTS] for span in spans]
        distinct = np.sort(each := np.concatenate(spans))
        distinct = distinct[_firsts(distinct)]
        has = np.zeros((len(records), len(distinct)), bool)
        has[np.arange(len(records)).repeat([len(span) for span in spans]), distinct.searchsorted(each)] = True
        return distinct, has

    def asked_roots(self) -> Numbers:
        roots, borders = self._roots
        asked = np.sort(roots[borders[-2] :])
        return asked[_firsts(asked)]

    def are_asked(self, roots: Numbers) -> Numbers:
        """The places of those that the query has."""
        return _look_up(self.asked_roots(), roots)[1]

    def with_roots(self, wanted: Numbers) -> Hits:
        roots, borders = self._roots
        which, places = _look_up(wanted, roots[: borders[-2]])
        return self._counted(which, np.arange(self.size).repeat(borders[1:-1] - borders[:-2])[places])

    @cached_property
    def _roots(self) -> tuple[Numbers, Numbers]:
        """What records are compared by, in any language: their numbers, and the beginnings of their longer words."""
        first = self._heads.astype(np.uint8)
        is_word = (first >= ord("a")) & (first <= ord("z"))
        # Not consonants alone, which start with a mark, nor one character of an unspaced script.
        counts = is_word & (self._widths > 2) | (first <= ord("9")) | (first > 127) & (self._widths > 3)
        counts[_look_up(_FILLER, self._hashes)[1]] = False
        kept = counts.nonzero()[0]
        roots = np.where(is_word, (self._heads & _FIRST_BYTES[_ROOT]) * _MIXER, self._hashes)
        return roots[kept], kept.searchsorted(self._borders)

    def _counted(self, wanted: Numbers, records: Numbers) -> Hits:
        pairs = np.sort(wanted * self.size + records)
        firsts = _firsts(pairs)
        which, record = np.divmod(pairs[firsts], self.size)
        return Hits(which, record, np.concatenate([firsts[1:], [len(pairs)]]) - firsts)


def _each_place(octets: bytes, number: str) -> Numbers:
    """The number that starts at each byte."""
    return np.ndarray(len(octets) - np.dtype(number).itemsize + 1, number, octets, strides=(1,))


def _hashed(joined: bytes, starts: Numbers, widths: Numbers) -> tuple[Numbers, Numbers]:
    """Each term's first eight bytes, and 64 bits that stand for all of it."""
    eight_from = _each_place(joined, "<u8")
    heads = eight_from[starts] & _FIRST_BYTES[np.minimum(widths, 8)]
    hashes, offset = heads * _MIXER, 8
    longer = (widths > offset).nonzero()[0]
    while len(longer):
        rest, so_far = widths[longer] - offset, hashes[longer]
        more = eight_from[starts[longer] + offset] & _FIRST_BYTES[np.minimum(rest, 8)]
        hashes[longer] = (so_far ^ so_far >> 29 ^ more) * _MIXER
        longer, offset = longer[rest > 8], offset + 8
    return heads, hashes


def _look_up(wanted: Numbers, hashes: Numbers) -> tuple[Numbers, Numbers]:
    """For each of `hashes` that is wanted: its place in `wanted`, and its own. Their top bits rule out nearly all."""
    shift = 8 * hashes.itemsize - 14
    may_be = np.zeros(1 << 14, bool)
    may_be[(wanted >> shift).astype(np.intp)] = True
    places = may_be.take((hashes >> shift).astype(np.intp)).nonzero()[0]
    order, hashes = wanted.argsort(), hashes[places]
    which = order.take(wanted[order].searchsorted(hashes), mode="clip")
    same = wanted[which] == hashes
    return which[same], places[same]


def _firsts(ordered: Numbers) -> Numbers:
    """Where each run of equal numbers starts."""
    is_first = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:])
    return is_first.nonzero()[0]


_FILLER = TermTable([], FILLER_TERMS)._hashes
