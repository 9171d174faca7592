"""Where other records, and what staff wrote, mention a person."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import and_, or_
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Model, Q, QuerySet, Value
from django.db.models.functions import StrIndex
from django.db.models.lookups import GreaterThan

from records.db.dialect import id_list
from records.models import ClosedCase, Field, IndexEntry, Quarantine, Record, Token, Transcript, Workspace
from records.recall.trigrams import may_hold
from records.validation import strings_in
from records.vocabulary import Authority
from retention.erasure.matching import Identifiers, Match, Needle, find, needles_for
from retention.holds import Holds
from retention.models import Hold, Policy
from retention.models.erasure import AccessRequest, ErasureRequest

CONTEXT = 60  # characters shown on each side of a match

DOUBTS = {
    "name": "Names are not unique",
    "id": "An id may mean something else here",
    "shared_contact": "Another customer has this contact too",
    "unconfirmed_contact": "This address is in their records, but not among their contacts",
    "shared_record": "It is a shared record",
    "system_record": "A system of record wrote it",
}


@dataclass(frozen=True)
class Place:
    """Columns of free text, in which anyone may be named."""

    name: str
    label: str
    model: type[Model]
    columns: tuple[str, ...]
    workspace: str = "workspace"
    has_owner: bool = False  # a row with one of the person's own `customer_id`s is erased, not redacted
    can_be_held: bool = False
    is_large: bool = False  # too many rows to read them all; its columns are names, so the database can sift them

    def rows(self, workspace: Workspace) -> QuerySet[Any]:
        return self.model._default_manager.filter(**{self.workspace: workspace})

    def texts(self, row: Model) -> Iterator[tuple[str, str]]:
        return ((column, text) for column in self.columns for text in strings_in(getattr(row, column)) if text)


_OWNED: dict[str, Any] = {"has_owner": True, "can_be_held": True}
_CONTENT = ("text", "value", "metadata", "source_excerpt", "note", "key", "case", "source_ref", "source_version")
RECORDS = Place("record", "Record", Record, _CONTENT, **_OWNED)
PLACES = (
    RECORDS,
    Place("transcript", "Transcript", Transcript, ("messages", "source_ref", "case"), **_OWNED),
    Place("closed_case", "Closed case", ClosedCase, ("name",), "customer__workspace", is_large=True, **_OWNED),
    Place("token", "Token", Token, ("case",), "key__workspace", has_owner=True, is_large=True),
    Place("hold", "Legal hold", Hold, ("reason",), has_owner=True),
    Place("quarantine", "Quarantine", Quarantine, ("note", "source_system", "source_ref")),
    Place("field", "Field", Field, ("description",)),
    Place("policy", "Retention policy", Policy, ("name",)),
    Place("erasure_request", "Erasure request", ErasureRequest, ("rejection_reason",)),
    Place("access_request", "Access request", AccessRequest, ("rejection_reason",), has_owner=True),
)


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
        """Why some of it is redacted only if an operator ticks it. A name inside a certain address is no doubt."""
        covered = [(text, match) for _, text, match in self.matches if match in self.certain]
        doubtful = (
            match.needle.doubt
            for _, text, match in self.matches
            if not any(text == other and sure.start <= match.start and match.end <= sure.end for other, sure in covered)
        )
        return sorted({self.row_doubt, *doubtful} - {""})

    @property
    def reasons(self) -> list[str]:
        return [DOUBTS[each] for each in self.doubts]

    @property
    def passages(self) -> list[Passage]:
        """A few of the matches, each with the words around it."""
        shown: dict[str, Passage] = {}
        for column, text, (start, end, needle) in sorted(self.matches, key=lambda each: not each[2].needle.doubt):
            before = "…" * (start > CONTEXT) + text[max(start - CONTEXT, 0) : start]
            after = text[end : end + CONTEXT] + "…" * (end + CONTEXT < len(text))
            shown.setdefault(needle.kind, Passage(column, before, text[start:end], after))
        return list(shown.values())

    def spans(self, *, ticked: bool) -> dict[str, list[tuple[int, int]]]:
        """What to cut from each of the row's texts."""
        spans: dict[str, list[tuple[int, int]]] = {}
        for _, text, match in self.matches:
            if ticked or match in self.certain:
                spans.setdefault(text, []).append((match.start, match.end))
        return spans


def find_mentions(
    workspace: Workspace, person: Identifiers, own: Collection[UUID], only: Collection[UUID] | None = None
) -> list[Mention]:
    """One search of the index, or none if `only` names the rows. `own` are the person's own customer rows."""
    needles = needles_for(person, workspace.phone_region)
    if not needles or only == []:
        return []
    mentions = []
    for place in PLACES:
        rows = place.rows(workspace).filter(_sieve(place, needles) if only is None else Q(pk__in=only))
        for row in (rows.exclude(customer_id__in=own) if place.has_owner else rows).order_by():
            matches = [(column, text, match) for column, text in place.texts(row) for match in find(text, needles)]
            if matches:
                mentions.append(Mention(place, row, matches))
    _mark_held(workspace, mentions)
    return sorted(mentions, key=lambda mention: mention.id)


def holding(needles: list[Needle]) -> Q:
    """The records that may match. Some do not, but every one that does is among them."""
    # The index is searched alone: its columns have no statistics, so with a join the planner reads it row by row.
    entries = IndexEntry.objects.filter(reduce(or_, map(_in_index, needles)))
    return Q(id__in=id_list(entries.values_list("record_id", flat=True)))


def _in_index(needle: Needle) -> Q:
    """A plain search, longest clue first: on PostgreSQL that takes half the time of LIKE."""
    column, clues = "digits" if needle.kind == "phone" else "folded", sorted(needle.clues, key=len, reverse=True)
    return Q(*(GreaterThan(StrIndex(column, Value(clue)), 0) for clue in clues), may_hold(clues))


def _has_clues(lookup: str, needle: Needle) -> Q:
    return reduce(and_, (Q(**{lookup: clue}) for clue in needle.clues))


def _sieve(place: Place, needles: list[Needle]) -> Q:
    if place is RECORDS:
        return holding(needles)
    if not place.is_large:
        return reduce(or_, (~Q(**{column: ""}) for column in place.columns))
    # A phone number's last two digits are written together in any format.
    clues = [each._replace(clues=(each.clues[0][-2:],)) if each.kind == "phone" else each for each in needles]
    return reduce(or_, (_has_clues(f"{column}__icontains", each) for column in place.columns for each in clues))


def _mark_held(workspace: Workspace, mentions: list[Mention]) -> None:
    holds = Holds.active(workspace)
    if not mentions or not holds.rows.exists():
        return
    customers = set(holds.customer_ids())
    records = holds.among(mention.id for mention in mentions if mention.place is RECORDS)
    for mention in mentions:
        mention.is_held = mention.id in records or (mention.place.can_be_held and mention.row.customer_id in customers)
