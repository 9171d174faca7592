"""Which imports name a person. Nobody ticks a file, so only a whole name counts, and no likeness of an id."""

import regex

from records.importing.search import Findings, search_imports
from retention.erasure.search import PART_OF_A_NAME, Search
from retention.erasure.substrings import SHORTEST
from retention.erasure.target import Target


def imports_naming(target: Target, *, read_large: bool) -> Findings:
    workspace, person = target.workspace, target.person
    question = workspace.fingerprint("imports", person.dump(), workspace.phone_region)
    return search_imports(workspace, question, lambda: _Reader(target).names_them, read_large=read_large)


def read_uploads(target: Target) -> None:
    """Call it before taking the workspace's lock. Under the lock, a large file is known only by what this found."""
    imports_naming(target, read_large=True)


class _Reader:
    def __init__(self, target: Target) -> None:
        self.search = Search(target.person, target.workspace.phone_region)
        self.addresses = [each.lower() for each in target.person.emails if each.find("@") >= SHORTEST]
        # An id that is too short or too common to look for in prose still fills a cell.
        ids = "|".join(map(regex.escape, target.person.ids)) or "(?!)"
        self.cell = regex.compile(rf"""(?<=(?:^|[,;|\t":]) *)(?:{ids})(?= *(?:\r?$|[,;|\t"}}]|\.[a-z]+$))""", regex.M)

    def names_them(self, text: str) -> bool:
        lower = text.lower()
        if self.cell.search(text) or any(each in lower for each in self.addresses):
            return True
        needles = (match.needle for match in self.search.by_patterns(text))
        return any(each is not PART_OF_A_NAME and each.doubt != "unconfirmed_contact" for each in needles)
