"""Which imports name a person. Nobody ticks a file, so only a whole name counts, and no likeness of an id."""

from collections.abc import Iterable

import regex

from records.importing.search import Findings, search_imports
from records.models import Customer
from retention.erasure.matching import OTHER_FORM
from retention.erasure.search import Search
from retention.erasure.substrings import SHORTEST
from retention.erasure.target import Target

# A workbook's text, or a JSON array, has many rows on one line.
_MANY_ROWS = regex.compile(r"^\t|\}\s*,\s*\{|\r.")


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
        self.cell = _cell_with(target.person.ids)
        namesakes = Customer.objects.filter(workspace=target.workspace, name__in=target.person.names)
        self.namesakes_cell = _cell_with(
            namesakes.exclude(external_id__in=target.person.ids).values_list("external_id", flat=True)
        )

    def names_them(self, text: str) -> bool:
        lower = text.lower()
        if self.cell.search(text) or any(each in lower for each in self.addresses):
            return True
        return any(
            needle.doubt not in ("part_of_name", "unconfirmed_contact", OTHER_FORM)
            and not (needle.kind == "name" and self._is_in_a_namesakes_row(text, start))
            for start, _, needle in self.search.by_patterns(text)
        )

    def _is_in_a_namesakes_row(self, text: str, at: int) -> bool:
        line = text[text.rfind("\n", 0, at) + 1 :].partition("\n")[0]
        return bool(self.namesakes_cell.search(line)) and not _MANY_ROWS.search(line)


def _cell_with(ids: Iterable[str]) -> regex.Pattern:
    any_id = "|".join(map(regex.escape, ids)) or "(?!)"
    return regex.compile(rf"""(?<=(?:^|[,;|\t":]) *)(?:{any_id})(?= *(?:\r?$|[,;|\t"}}]|\.[a-z]+$))""", regex.M)
