"""Where other records, and what staff wrote, mention a person."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple
from uuid import UUID

import regex
from django.db.models import Q, QuerySet

from records.db.batches import chunks
from records.db.dialect import id_list
from records.db.scan import MOST_CLUES, empty_tables, rows_with
from records.models import Customer, IndexEntry, Workspace
from records.recall.index import outdated_entries
from records.sight import is_masked
from records.spelling import fold
from records.vocabulary import Authority
from retention.erasure.matching import OTHER_FORM, Identifiers, Match, email_needle, find, word_needle
from retention.erasure.places import PLACES, RECORDS, Place
from retention.erasure.search import PART_OF_A_NAME, Search
from retention.erasure.sieve import Sieve
from retention.holds import Holds

Within = dict[str, list[Q]]  # {a place's name: the parts of it to search, if not all}

CONTEXT = 60  # characters shown on each side of a match
_GOES_ON = regex.compile(r"\w|[.+@%&=\\-][\w#]")  # what makes a match part of a longer id or address

DOUBTS = {
    "name": "Names are not unique",
    "part_of_name": "It is only a part of their name",
    "longer_address": "Their address may be part of a longer one here",
    "longer_number": "Their number may be part of a longer one, or of a code, here",
    "other_spelling": "It may be another way to write their address",
    "encoded": "It is encoded in Base64, and all of the encoded text would go",
    "substring": "It stands inside other letters or digits",
    "id": "An id may mean something else here",
    OTHER_FORM: "It may be another way to write their id",
    "shared_contact": "Another customer has this contact too",
    "unconfirmed_contact": "This address is in their records, but not among their contacts",
    "shared_record": "It is a shared record",
    "system_record": "A system of record wrote it",
}


class Passage(NamedTuple):
    column: str
    before: str
    match: str
    after: str

    @property
    def part(self) -> str:
        return self.column.replace("_", " ")


@dataclass
class Mention:
    """One row that names the person."""

    place: Place
    row: Any
    matches: list[tuple[str, str, Match]]  # the column, one of its texts, and the match in that
    is_held: bool = False

    @property
    def id(self) -> UUID:
        return self.row.pk

    @property
    def kinds(self) -> list[str]:
        return sorted({match.needle.kind for *_, match in self.matches})

    @cached_property
    def row_doubt(self) -> str:
        if self.place is not RECORDS:
            return ""
        if self.row.customer_id is None:
            return "shared_record"
        return "system_record" if self.row.authority == Authority.SYSTEM else ""

    @cached_property
    def certain(self) -> list[Match]:
        return [match for *_, match in self.matches if not (self.row_doubt or match.needle.doubt)]

    @cached_property
    def doubts(self) -> list[str]:
        """Why some of it is redacted only if an operator ticks it."""
        return sorted({self.row_doubt, *(match.needle.doubt for *_, match in self.matches)} - {""})

    @property
    def reasons(self) -> list[str]:
        return [DOUBTS[each] for each in self.doubts]

    @property
    def passages(self) -> list[Passage]:
        """A few of the matches, each with the words around it."""
        shown: dict[str, Passage] = {}
        is_hidden = self.place is RECORDS and is_masked(self.row)
        for column, text, (start, end, needle) in sorted(self.matches, key=lambda each: not each[2].needle.doubt):
            before = "…" * (start > CONTEXT) + text[max(start - CONTEXT, 0) : start]
            after = text[end : end + CONTEXT] + "…" * (end + CONTEXT < len(text))
            if is_hidden:
                before, after = "[Masked] ", " [Masked]"
            shown.setdefault(needle.kind, Passage(column, before, text[start:end], after))
        return list(shown.values())

    def spans(self, *, ticked: bool) -> dict[str, list[tuple[int, int]]]:
        """What to cut from each of the row's texts."""
        spans: dict[str, list[tuple[int, int]]] = {}
        for _, text, match in self.matches:
            if ticked or not (self.row_doubt or match.needle.doubt):
                spans.setdefault(text, []).append((match.start, match.end))
        return spans


def find_mentions(
    workspace: Workspace,
    person: Identifiers,
    own: Collection[UUID],
    only: Collection[UUID] | None = None,
    *,
    within: Within | None = None,
) -> list[Mention]:
    """One pass over each table, or none if `only` names the rows. `own` are the person's own customer rows."""
    if only is not None and not only:
        return []
    return mentions_among(workspace, person, own, list(_matching(workspace, person, own, only, within or {})))


def rows_naming(workspace: Workspace, person: Identifiers, own: Collection[UUID]) -> list[Mention]:
    """No other row is a mention until its text changes, whatever becomes of other customers and of holds."""
    return list(_matching(workspace, person, own, None, {}))


def mentions_among(
    workspace: Workspace, person: Identifiers, own: Collection[UUID], naming: list[Mention]
) -> list[Mention]:
    mentions = _without_strangers(workspace, person, own, naming)
    _mark_held(workspace, mentions)
    return sorted(mentions, key=lambda mention: mention.id)


def _matching(
    workspace: Workspace, person: Identifiers, own: Collection[UUID], only: Collection[UUID] | None, within: Within
) -> Iterator[Mention]:
    search = Search(person, workspace.phone_region)
    sieve = Sieve.of(search) if only is None else None
    empty = empty_tables([place.model for place in PLACES])
    for place in (each for each in PLACES if each.model not in empty):
        rows = place.rows(workspace).exclude(customer_id__in=own) if place.has_owner else place.rows(workspace)
        ids = set(only or ())
        if sieve:
            ids.update(*(_sifted(sieve, place, rows, part) for part in within.get(place.name, [Q()])))
        for row in (each for some in chunks(ids, 2000) for each in rows.filter(pk__in=id_list(some)).order_by()):
            if matches := _matches(search, list(place.texts(row))):
                yield Mention(place, row, matches)


def _sifted(sieve: Sieve, place: Place, rows: QuerySet[Any], part: Q) -> set[UUID]:
    ids = sieve.sift(rows.filter(part), place.columns)
    if place is RECORDS:  # an index entry has its record's id
        ids |= sieve.spelt_otherwise(IndexEntry.objects.filter(part))
        ids.update(outdated_entries().filter(part).values_list("pk", flat=True))
    return ids


def _matches(search: Search, texts: list[tuple[str, str]]) -> list[tuple[str, str, Match]]:
    matches = [(column, text, match) for column, text in texts for match in search.find(text)]
    if any(match.needle.kind == "name" for *_, match in matches):
        # A value may have the first name beside the surname, in a string of its own.
        alone = [each for each in texts if each[0] in ("value", "metadata") and each[1].istitle() and each[1].isalpha()]
        named = {text for _, text, _ in matches}
        matches += [
            (column, text, Match(0, len(text), PART_OF_A_NAME))
            for column, text in alone
            if text not in named and any(search.names.parts_in(text).values())
        ]
    return matches


def _without_strangers(
    workspace: Workspace, person: Identifiers, own: Collection[UUID], mentions: list[Mention]
) -> list[Mention]:
    """`ava_nguyen_66` and `java@x.org` do not mention Ava if they are another customer's id and address."""
    theirs = {fold(each) for each in (*person.ids, *person.emails, *person.names, *person.noticed)}
    unsure = {
        text[match.start : match.end]
        for mention in mentions
        for _, text, match in mention.matches
        if _is_inside_a_word(text, match)
        or match.needle.doubt == OTHER_FORM
        or (match.needle.kind == "email" and "+" in text[match.start : match.end])
    }
    others = Customer.objects.filter(workspace=workspace).exclude(id__in=own)
    clues = sorted({(each.lower(),) for each in unsure if each.isascii()})
    alike = {row for some in chunks(clues, MOST_CLUES) for row in rows_with(others, ("external_id", "emails"), some)}
    if not alike:
        return mentions
    details = others.filter(pk__in=id_list(alike)).values_list("external_id", "emails")
    words = {each for external_id, emails in details for each in (external_id, *emails) if fold(each) not in theirs}
    needles = [email_needle(each, whole=False) if "@" in each else word_needle(each, "id") for each in words]
    strangers = list(filter(None, needles))

    def kept(mention: Mention) -> Iterator[tuple[str, str, Match]]:
        for column, text, match in mention.matches:
            found = find(text, strangers) if text[match.start : match.end] in unsure else []
            around = [each for each in found if each.start <= match.start and match.end <= each.end]
            if around and not match.needle.doubt:  # their mailbox with a tag, or their number in an id
                yield column, text, match._replace(needle=replace(match.needle, doubt="shared_contact"))
            elif all(each[:2] == match[:2] and match.needle.doubt != OTHER_FORM for each in around):
                yield column, text, match

    sifted = (Mention(each.place, each.row, list(kept(each))) for each in mentions)
    return [each for each in sifted if each.matches]


def _is_inside_a_word(text: str, match: Match) -> bool:
    return bool(_GOES_ON.match(text, match.end) or _GOES_ON.match(text[max(match.start - 2, 0) : match.start][::-1]))


def _mark_held(workspace: Workspace, mentions: list[Mention]) -> None:
    holds = Holds.active(workspace)
    if not mentions or not holds.rows.exists():
        return
    customers = set(holds.customer_ids())
    records = holds.among(mention.id for mention in mentions if mention.place is RECORDS)
    for mention in mentions:
        mention.is_held = mention.id in records or (mention.place.can_be_held and mention.row.customer_id in customers)
