"""Checking the audit chain against the ledger. By itself, a chain that was cut short or rebuilt still verifies."""

from records.models import AuditEvent, Workspace
from records.queries.audit import ChainCheck, verify_chain
from retention.ledger.reading import committed_entries
from retention.ledger.writing import AUDIT_HEAD, BACKUP_RESTORED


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
        if entry.kind == AUDIT_HEAD and entry.data["sequence"]:
            heads[str(entry.position)] = (entry.data["sequence"], entry.data["digest"])
        elif entry.kind == BACKUP_RESTORED:
            for position in entry.data["lost_heads"]:
                heads.pop(position, None)
    return sorted(heads.values())
