"""The log for a reader that keeps its own copy: oldest first, from the last event that the reader has."""

from dataclasses import dataclass
from uuid import UUID

from records.actor import Actor
from records.audit.chain import chain_of
from records.audit.gaps import known_gaps
from records.audit.moves import LOADED, as_written, moves_of
from records.errors import Conflict
from records.models import AuditEvent, Workspace
from records.models.audit import NOT_A_WRITE
from records.permissions import Permission


@dataclass(frozen=True)
class Place:
    """A reader's last event. The digest shows whether the log still has it, and the id when it was written."""

    after: int = 0
    digest: str | None = None
    id: UUID | None = None

    @classmethod
    def behind(cls, event: AuditEvent | None) -> "Place":
        return cls(event.sequence, event.digest, event.id) if event else cls()

    def as_query(self) -> dict[str, object]:
        return {name: part for name, part in vars(self).items() if part is not None}


@dataclass(frozen=True)
class Stretch:
    links: list[tuple[AuditEvent, str]]  # each event, with the text that its digest is the hash of
    has_more: bool


def read_feed(place: Place, limit: int, *, actor: Actor) -> Stretch:
    """Events get their numbers under the workspace's lock, so none can turn up behind one that was read."""
    actor.require(Permission.READ_AUDIT)
    # With the reader's own event, in one query: what follows is then of the same chain.
    events = list(chain_of(actor.workspace).filter(sequence__gte=place.after).order_by("sequence")[: limit + 2])
    previous = ""
    if place.after:
        own = Place.behind(events.pop(0) if events else None)
        if own.after != place.after or place.digest not in (None, own.digest) or place.id not in (None, own.id):
            raise _rewound(actor.workspace, place)
        previous = own.digest or ""
    moves, links = moves_of(actor.workspace), []
    for event in events[:limit]:
        links.append((event, as_written(event, moves).link_after(previous)))
        previous = event.digest
    return Stretch(links, has_more=len(events) > limit)


def _rewound(workspace: Workspace, lost: Place) -> Conflict:
    resume = _last_in_common(workspace, lost)
    where = f"after event {resume.after}" if resume.after else "from the start"
    advice = (
        f"Go on {where}: later numbers now belong to other events."
        if lost.id
        else "Ask again with that event's `id` to learn exactly where to go on. "
        f"Without it, go on {where}, and skip the events whose `id` you have."
    )
    return Conflict(
        f"The log does not have that event {lost.after}, as happens when a backup is restored. {advice}",
        code="log_rewound",
        resume=resume.as_query(),
        exact=lost.id is not None,
    )


def _last_in_common(workspace: Workspace, lost: Place) -> Place:
    """Never too late, since the reader would miss events. Without the id it may be too early."""
    earlier = chain_of(workspace).filter(sequence__lt=lost.after).order_by("-sequence")
    if lost.id and chain_of(workspace).filter(NOT_A_WRITE, action=LOADED, id__gt=lost.id).exists():
        return Place()  # an export's events were put in front of the reader's
    if lost.id:  # ids follow the clock, and all that came after the restore is younger than what it lost
        return Place.behind(earlier.filter(id__lt=lost.id).first())
    # A restore that lost only writes leaves no gap, and then nothing but the start is known to be in common.
    first_lost = min((gap.first for gap in known_gaps(workspace) if gap.first <= lost.after), default=0)
    return Place.behind(earlier.filter(sequence__lt=first_lost).first())
