"""After a backup is restored: doing again what the ledger has and the database lacks."""

import logging
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from uuid import UUID

from records.actions.change import Change, change
from records.actor import Actor
from records.models import Customer, Record, Tombstone, Workspace
from records.queries.closure import chunks
from retention import storage
from retention.actions import replay_erasure
from retention.actions.destroy import destroy_records
from retention.actions.forget import hide_records, unhide
from retention.ledger import Entry, LedgerError, files
from retention.ledger.reading import compare
from retention.ledger.writing import AUDIT_HEAD, BACKUP_RESTORED, NOTES, append, note_applied, replaying
from retention.models import Hold
from retention.models.ledger import Restore
from retention.queries.reach import reach_of

logger = logging.getLogger(__name__)

LOST_REASON = "Placed again from the ledger after a backup was restored. The ledger does not keep reasons."


def replay_ledger() -> None:
    """Runs at each start, before anything is served. Raises LedgerError if the ledger cannot be trusted."""
    files.require()
    has_replayed = False
    for workspace in Workspace.objects.order_by("slug"):
        with change(Actor.system(workspace)) as tx:
            comparison = compare(workspace)
            if comparison.lost:
                raise LedgerError(
                    f"The ledger at {files.location()} is incomplete: {workspace.id}/{min(comparison.lost)}.json is "
                    f"missing or damaged ({len(comparison.lost)} in all). Put back the newest copy of this "
                    "installation's ledger. If there is none, run `memory-admin reset_ledger`."
                )
            for position in comparison.unmarked:
                files.mark_committed(workspace.id, position)
            if comparison.to_replay:
                _replay(tx, comparison.to_replay)
                has_replayed = True
    # A request that its receipt completed has no step left to do this.
    if has_replayed and not storage.purge_deleted_bytes():
        logger.warning("What was replayed is deleted, but its bytes stay in SQLite's files until the next erasure.")


def _replay(tx: Change, entries: list[Entry]) -> None:
    with replaying():
        for entry in entries:
            if entry.kind not in REPLAYERS:
                raise LedgerError(f"This release cannot replay the ledger's {entry.kind!r} entries. Upgrade it.")
            REPLAYERS[entry.kind](tx, entry)
            note_applied(tx.workspace, entry)
    counts = dict(Counter(entry.kind for entry in entries if entry.kind not in NOTES))
    restore = Restore.objects.create(workspace=tx.workspace, noticed_at=tx.now, replayed=counts)
    lost_heads = [str(entry.position) for entry in entries if entry.kind == AUDIT_HEAD]
    append(tx, BACKUP_RESTORED, sequence=tx.workspace.audit_sequence, lost_heads=lost_heads)
    tx.audit("backup.restored", restore=restore.id, replayed=counts)
    logger.warning(
        "Workspace %s is older than its ledger; %d entries were replayed. Sweeps wait until an administrator confirms.",
        tx.workspace.id,
        len(entries),
    )


def _forget(tx: Change, entry: Entry) -> None:
    _bury(tx, entry)
    destroy_records(tx, _records_of(tx, entry), cause="forget")


def _hide(tx: Change, entry: Entry) -> None:
    _bury(tx, entry)
    reach = reach_of(tx.workspace, _records_of(tx, entry), with_versions=False)
    hide_records(tx, reach.everything, UUID(entry.data["root"]), datetime.fromisoformat(entry.data["delete_after"]))


def _hold(tx: Change, entry: Entry) -> None:
    Hold.objects.get_or_create(
        workspace=tx.workspace,
        id=entry.data["hold_id"],
        defaults={
            "customer_id": _customer_of(tx, entry),
            "record_id": entry.data["record_id"],
            "reason": LOST_REASON,
            "placed_at": entry.at,
        },
    )


def _release(tx: Change, entry: Entry) -> None:
    tx.workspace.holds.filter(pk=entry.data["hold_id"], released_at=None).update(released_at=entry.at)


def _revoke_key(tx: Change, entry: Entry) -> None:
    tx.workspace.keys.filter(pk=entry.data["key_id"], revoked_at=None).update(revoked_at=entry.at)


def _bury(tx: Change, entry: Entry) -> None:
    stones = [
        Tombstone(workspace=tx.workspace, fingerprint=content, customer_fingerprint=customer)
        for content, customer in entry.data["tombstones"]
    ]
    Tombstone.objects.bulk_create(stones, ignore_conflicts=True)


def _records_of(tx: Change, entry: Entry) -> list[UUID]:
    """Those that the backup has."""
    records = Record.objects.filter(workspace=tx.workspace).values_list("id", flat=True)
    return [each for chunk in chunks(map(UUID, entry.data["record_ids"])) for each in records.filter(pk__in=chunk)]


def _customer_of(tx: Change, entry: Entry) -> UUID | None:
    """An id that was swept and written anew has another row in the backup, which only its fingerprint finds."""
    noted = entry.data["customer_id"] and UUID(entry.data["customer_id"])
    customers = Customer.objects.filter(workspace=tx.workspace)
    if noted and not customers.filter(pk=noted).exists():
        for row_id, external_id in customers.values_list("id", "external_id"):
            if tx.workspace.customer_fingerprint(external_id) == entry.data["customer_fingerprint"]:
                return row_id
    return noted


REPLAYERS: dict[str, Callable[[Change, Entry], object]] = {
    **replay_erasure.REPLAYERS,
    "forget": _forget,
    "hide": _hide,
    "restore": lambda tx, entry: unhide(tx, UUID(entry.data["root"])),
    "hold": _hold,
    "release": _release,
    "revoke_key": _revoke_key,
    **dict.fromkeys(NOTES, lambda tx, entry: None),
}
