"""Every way of finding one person in a text, together."""

from collections.abc import Iterator

from retention.erasure.matching import Identifiers, Match, Needle, find_in, needles_for, outermost
from retention.erasure.names import Names
from retention.erasure.readings import readings
from retention.erasure.substrings import find_substrings, substrings_of

NAME, PART_OF_A_NAME = Needle("name", "name"), Needle("name", "part_of_name")


class Search:
    def __init__(self, person: Identifiers, region: str) -> None:
        self.person = person
        self.needles = needles_for(person, region)
        self.names = Names(person.names)
        self.substrings = substrings_of(person)
        self._in_labels: dict[str, list[Match]] = {}

    def find(self, text: str) -> list[Match]:
        if text in self._in_labels:
            return self._in_labels[text]
        matches = outermost(text, [*self.by_patterns(text), *find_substrings(text, self.substrings)])
        if len(text) < 40:  # purposes, systems and keys recur in row after row
            self._in_labels[text] = matches
        return matches

    def by_patterns(self, text: str) -> Iterator[Match]:
        for reading in readings(text):
            yield from find_in(reading, text, self.needles)
            for start, end, is_whole in self.names.find(reading.text):
                yield Match(*reading.origin(start, end), NAME if is_whole else PART_OF_A_NAME)
