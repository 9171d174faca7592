"""Checking a workspace's hash chain. One that was cut short or rebuilt is still a chain, so the ledger keeps heads."""

from dataclasses import dataclass

from records.change import Change
from records.ledger.reading import committed_entries
from records.ledger.writing import AUDIT_HEAD, BACKUP_RESTORED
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


def verify_audit(workspace: Workspace) -> ChainCheck:
    """Recomputes the whole chain, and looks in it for each head that a sweep noted in the ledger."""
    heads = _noted_heads(workspace)  # first, so that none is newer than the chain that is read
    check = verify_chain(workspace)
    events = AuditEvent.objects.filter(workspace=workspace)
    for sequence, digest in heads:
        if sequence > check.verified:
            return ChainCheck(check.verified, check.broken_at or check.verified + 1)
        if not events.filter(sequence=sequence, digest=digest).exists():
            return ChainCheck(sequence - 1, sequence)
    return check


def _noted_heads(workspace: Workspace) -> list[tuple[int, str]]:
    """Oldest first, and without those that a restored backup is known to have lost."""
    heads = {}
    for entry in committed_entries(workspace):
        for step in entry.steps:
            if step.kind == AUDIT_HEAD and step.data["sequence"]:
                heads[str(entry.position)] = (step.data["sequence"], step.data["digest"])
            elif step.kind == BACKUP_RESTORED:
                for position in step.data["lost_heads"]:
                    heads.pop(position, None)
    return sorted(heads.values())


def note_audit_head(tx: Change) -> None:
    """Keeps the chain's head outside the database, so that a cut-off tail shows."""
    tx.ledger(AUDIT_HEAD, sequence=tx.workspace.audit_sequence, digest=tx.workspace.audit_digest)
