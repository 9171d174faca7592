"""The second way to find a person: plain substrings, in any letter case.

It shares no pattern with `matching` or `names`, and uses no index, so that it catches what they miss.
"""

import re
from collections.abc import Iterator

from retention.erasure.matching import Identifiers, Match, Needle

SHORTEST = 8  # a shorter id or name lies inside too many words
PHONE_ENDS = (8, 9, 10)  # the last digits, which its national and its international form share


def substrings_of(person: Identifiers) -> dict[str, Needle]:
    numbers = ["".join(filter(str.isdigit, each))[-end:] for each in person.phones for end in PHONE_ENDS]
    wanted = {
        "id": [each for each in person.ids if len(each) >= SHORTEST and each not in person.ordinary],
        "name": [each for each in person.names if len(each) >= (SHORTEST if " " not in each else 5)],
        "phone": [each for each in (*person.phones, *numbers) if sum(map(str.isdigit, each)) >= 7],
        "email": person.emails,
    }
    return {each.lower(): Needle(kind, "substring") for kind, texts in wanted.items() for each in texts}


def find_substrings(text: str, substrings: dict[str, Needle]) -> Iterator[Match]:
    lower = text.lower()
    for substring, needle in substrings.items():
        if substring in lower:
            # Lower case can be longer than the text, as for İ, and then its places are not the text's.
            within, wanted = (lower, substring) if len(lower) == len(text) else (text, substring.replace("i̇", "İ"))
            yield from (Match(*each.span(), needle) for each in re.finditer(re.escape(wanted), within, re.I))
