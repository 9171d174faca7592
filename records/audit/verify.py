"""The whole check. A chain that was cut short or rebuilt is still a chain, so each ledger entry notes its head."""

from dataclasses import dataclass
from functools import partial
from itertools import takewhile

from records.actor import Actor
from records.audit.chain import ChainCheck, verify_chain
from records.audit.gaps import Gap, absent_heads, gaps_in
from records.audit.moves import moves_of
from records.change import change
from records.ledger import files
from records.ledger.entry import BACKUP_RESTORED, CHAIN_MOVED_IN, RESTORE_CONFIRMED, Entry, Head, Position
from records.ledger.reading import committed_entries
from records.models import Workspace
from records.permissions import Permission


@dataclass(frozen=True)
class AuditCheck:
    chain: ChainCheck
    gaps: list[Gap]

    @property
    def verified(self) -> int:
        return self.chain.verified

    @property
    def unconfirmed(self) -> list[Gap]:
        return [gap for gap in self.gaps if not gap.confirmed_at]

    @property
    def broken_at(self) -> int | None:
        faults = [gap.first for gap in self.unconfirmed]
        return min(faults if self.chain.broken_at is None else [*faults, self.chain.broken_at], default=None)

    @property
    def ok(self) -> bool:
        return self.broken_at is None


def verify_audit(workspace: Workspace) -> AuditCheck:
    heads, gaps = _noted(workspace)  # first, so that no head is newer than the chain that is read
    check = verify_chain(workspace)
    accounted_for = {position for gap in gaps for position in gap.lost_heads}
    if absent := absent_heads(workspace, [head for position, head in heads.items() if position not in accounted_for]):
        broken_at = min(min(absent).sequence, check.verified + 1)
        check = ChainCheck(broken_at - 1, broken_at)
    return AuditCheck(check, gaps)


def confirm_restore(gap_id: str | None = None, *, actor: Actor) -> list[Gap]:
    """An administrator's word that a gap, or each one, is what a restore lost. Returns those that it was new for."""
    actor.require(Permission.ADMINISTER)
    gaps = [gap for gap in _noted(actor.workspace)[1] if gap_id in (None, str(gap.id)) and not gap.confirmed_at]
    for gap in gaps:
        with change(actor) as tx:  # an entry of its own, by whose kind `known_gaps` finds it
            tx.ledger(RESTORE_CONFIRMED, gap=gap.id, by=actor.id)
            tx.audit("backup.confirmed", first=gap.first, last=gap.last)
    return gaps


def _noted(workspace: Workspace) -> tuple[dict[str, Head], list[Gap]]:
    """What the ledger has of this chain, in each workspace that the chain has been in."""
    files.require()  # without it, any chain would pass
    homes = [
        takewhile(partial(_is_before, move.source_entry), committed_entries(Workspace(id=move.source)))
        for move in reversed(moves_of(workspace))
    ]
    heads: dict[str, Head] = {}
    notes = []
    for entries in (*homes, committed_entries(workspace)):
        own: dict[str, Head] = {}
        for entry in entries:
            kinds = {step.kind for step in entry.steps}
            if CHAIN_MOVED_IN in kinds:  # which gave new numbers to the few events that were here before
                own = {}
            if entry.audit_head:
                own[str(entry.position)] = entry.audit_head
            if kinds & {BACKUP_RESTORED, RESTORE_CONFIRMED}:
                notes.append(entry)
        heads |= own
    return heads, gaps_in(notes, heads)


def _is_before(export: Position | None, entry: Entry) -> bool:
    return export is not None and entry.position <= export
