"""Checking a workspace's hash chain."""

from dataclasses import dataclass

from records.models import AuditEvent, Workspace


@dataclass(frozen=True)
class ChainCheck:
    verified: int
    broken_at: int | None = None  # the sequence number of the first event that is changed or missing

    @property
    def ok(self) -> bool:
        return self.broken_at is None


def verify_chain(workspace: Workspace, *, last: int | None = None) -> ChainCheck:
    """Recomputes the whole chain, or only its `last` events."""
    head, head_digest = Workspace.objects.values_list("audit_sequence", "audit_digest").get(pk=workspace.pk)
    events = AuditEvent.objects.filter(workspace=workspace)
    start = sequence = max(head - last, 0) if last else 0
    digest = events.filter(sequence=start).values_list("digest", flat=True).first() or ""
    for event in events.filter(sequence__gt=start, sequence__lte=head).order_by("sequence").iterator(2000):
        if event.sequence != sequence + 1 or event.digest != event.digest_after(digest):
            return ChainCheck(sequence - start, sequence + 1)
        sequence, digest = event.sequence, event.digest
    whole = (sequence, digest) == (head, head_digest)
    return ChainCheck(sequence - start, None if whole else min(sequence + 1, head))
