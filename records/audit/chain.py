"""Recomputing the hash chain."""

from dataclasses import dataclass

from django.db.models import QuerySet, Subquery

from records.audit.moves import Move, as_written, moves_of
from records.models import AuditEvent, Workspace
from records.models.audit import IN_THE_CHAIN


@dataclass(frozen=True)
class ChainCheck:
    verified: int
    broken_at: int | None = None  # the sequence number of the first event that is changed, missing or added

    @property
    def ok(self) -> bool:
        return self.broken_at is None


def chain_of(workspace: Workspace) -> QuerySet[AuditEvent]:
    """The events, without any row that was put before the first or past the head."""
    return workspace.audit_events.filter(IN_THE_CHAIN, sequence__lte=_head(workspace))


def verify_chain(workspace: Workspace, *, last: int | None = None, loading: Move | None = None) -> ChainCheck:
    """Recomputes the whole chain, or only its `last` events. `loading` is a move that has no event yet."""
    head, head_digest = Workspace.objects.values_list("audit_sequence", "audit_digest").get(pk=workspace.pk)
    events, moves = workspace.audit_events, moves_of(workspace, loading)
    start = sequence = max(head - last, 0) if last else 0
    digest = events.filter(sequence=start, sequence__gte=1).values_list("digest", flat=True).first() or ""
    for event in events.filter(sequence__gt=start, sequence__lte=head).order_by("sequence").iterator(2000):
        if event.sequence != sequence + 1 or event.digest != as_written(event, moves).digest_after(digest):
            return ChainCheck(sequence - start, sequence + 1)
        sequence, digest = event.sequence, event.digest
    if (sequence, digest) != (head, head_digest):
        return ChainCheck(sequence - start, min(sequence + 1, head))
    numbers = events.order_by("sequence").values_list("sequence", flat=True)
    strays = [*numbers.filter(sequence__lt=1)[:1], *numbers.filter(sequence__gt=_head(workspace))[:1]]
    return ChainCheck(sequence - start, min(strays, default=None))


def _head(workspace: Workspace) -> Subquery:
    """Read in the same statement as the events, so that a write in between is no stray."""
    return Subquery(Workspace.objects.filter(pk=workspace.pk).values("audit_sequence"))
