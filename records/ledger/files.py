"""The ledger's files, through Django's storage API."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, storages

from records.db.health import has_room
from records.ledger.entry import VERSION, Entry, LedgerUnavailable, Position
from records.models import AppliedEntry

LABEL = "ledger.json"
ABSENT = "absence.confirmed"
FIRST = "start"  # what the first entry follows


@dataclass(frozen=True)
class Listing:
    written: set[Position] = field(default_factory=set)
    committed: set[Position] = field(default_factory=set)
    moved_to: set[UUID] = field(default_factory=set)


def location() -> str:
    return str(settings.STORAGES["ledger"].get("OPTIONS", {}).get("location", "its storage"))


def exists() -> bool:
    return storages["ledger"].exists(LABEL)


def create() -> None:
    """Starts the ledger of a new installation. Safe to repeat, and never papers over one that went missing."""
    if exists():
        return
    if AppliedEntry.objects.exists():
        require()
    write_label()


def require() -> None:
    if not exists():
        raise LedgerUnavailable(
            f"There is no ledger at {location()}. Without it, what was erased could come back from a backup. "
            "Mount it or point MEMORY_ADMIN_LEDGER at it. If it is lost for good, run `memory-admin reset_ledger`."
        )


def require_room() -> None:
    require()
    if isinstance(storage := storages["ledger"], FileSystemStorage) and not has_room(Path(storage.location)):
        raise LedgerUnavailable(f"The disk of the ledger at {location()} is full.")


def write_label() -> None:
    _save(LABEL, json.dumps({"format": "memory-admin-ledger", "version": VERSION}) + "\n")


def write(workspace_id: UUID, entry: Entry) -> None:
    _add(f"{workspace_id}/{entry.after or FIRST}.followed", "", flush=False)  # the entry's flush takes it along
    _add(f"{workspace_id}/{entry.position}.json", entry.dump())


def has(workspace_id: UUID, position: Position) -> bool:
    return storages["ledger"].exists(f"{workspace_id}/{position}.json")


def is_followed(workspace_id: UUID, position: Position | None) -> bool:
    """One look, however long the ledger is. The entry that followed may have been rolled back."""
    return storages["ledger"].exists(f"{workspace_id}/{position or FIRST}.followed")


def mark_moved(workspace_id: UUID, to: UUID) -> None:
    _add(f"{workspace_id}/{to}.moved", "")


def mark_absent(workspace_id: UUID) -> None:
    _add(f"{workspace_id}/{ABSENT}", "")


def is_marked_absent(workspace_id: UUID) -> bool:
    return storages["ledger"].exists(f"{workspace_id}/{ABSENT}")


def workspace_ids() -> set[UUID]:
    found = set()
    for name in storages["ledger"].listdir("")[0]:
        with suppress(ValueError):  # not ours
            found.add(UUID(name))
    return found


def mark_committed(workspace_id: UUID, position: Position) -> None:
    _add(f"{workspace_id}/{position}.committed", "")


def read(workspace_id: UUID, position: Position) -> Entry | None:
    """None for an entry that is absent or damaged."""
    with suppress(FileNotFoundError, ValueError), storages["ledger"].open(f"{workspace_id}/{position}.json") as file:
        entry = Entry.load(file.read())
        return entry if entry.position == position else None
    return None


def listing(workspace_id: UUID) -> Listing:
    found = Listing()
    by_suffix = {"json": found.written, "committed": found.committed}
    with suppress(FileNotFoundError):
        for name in storages["ledger"].listdir(str(workspace_id))[1]:
            stem, _, suffix = name.partition(".")
            with suppress(KeyError, ValueError):  # not ours, such as a file manager's
                if suffix == "moved":
                    found.moved_to.add(UUID(stem))
                else:
                    by_suffix[suffix].add(Position.parse(stem))
    return found


def _add(name: str, text: str, *, flush: bool = True) -> None:
    require()  # a storage makes the folders that it misses, and the file would land in a ledger that nobody keeps
    _save(name, text, flush=flush)


def _save(name: str, text: str, *, flush: bool = True) -> None:
    storage = storages["ledger"]
    if storage.exists(name):
        return
    saved = storage.save(name, ContentFile(text.encode()))
    # An object store has the bytes when `save` returns; a file system only after these.
    if flush and isinstance(storage, FileSystemStorage):
        path = Path(storage.path(saved))
        for each in (path, path.parent, Path(storage.location)):
            _flush(each)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
