"""The keyed hashes by which records are recognised.

Marks of forgotten content are keyed by a customer's id: the record's own, unless another is given as `under`.
"""

from collections.abc import Iterable

from records.content import comparable_text, comparable_value, text_from_value
from records.models import Record, Tombstone, Workspace
from records.vocabulary import FILE_SYSTEM, OUTDATING, Category
from records.wording import same_words


def content_digest(workspace: Workspace, record: Record, category: str = "") -> str:
    """With a `category`, the digest that the record would have there."""
    words = same_words(record.text)
    return workspace.fingerprint("content", *_scope(workspace, record), category or record.category, words)


def slot_number(workspace: Workspace, record: Record) -> int | None:
    if not record.key:
        return None
    return int(workspace.fingerprint("slot", *_scope(workspace, record), record.category, record.key)[:16], 16) >> 2


def source_fingerprint(workspace: Workspace, system: str, ref: str) -> str:
    return workspace.fingerprint("source", system, ref)


def origin(record: Record) -> tuple[str, str]:
    """The record's source. All imported files count as one, so that renaming a file brings nothing back."""
    return record.source_system, "" if record.source_system == FILE_SYSTEM else record.source_ref


def owner_fingerprint(workspace: Workspace, record: Record, under: str | None = None) -> str:
    return workspace.customer_fingerprint(customer) if (customer := _owner(record, under)) else ""


def ids_to_mark(record: Record) -> list[str | None]:
    """Also the id that a merge moved it from, so that the mark holds there after an undo."""
    return [None, record.first_customer] if record.first_customer else [None]


def words_fingerprint(workspace: Workspace, record: Record, under: str | None = None) -> str | None:
    """Of free text, for its customer. A typed value and an application's state are no such words."""
    is_state = record.category == Category.TASK_STATE and record.value is not None
    if record.typed or is_state or OUTDATING in record.reasons:
        return None
    return workspace.fingerprint("words", _owner(record, under), same_words(record.text))


def tombstone_fingerprints(workspace: Workspace, record: Record, under: str | None = None) -> list[str]:
    """They ignore category, case and purpose, so that a new label does not bring the content back."""
    if record.proposes_outdating:  # its words are another record's
        return []
    customer = _owner(record, under)
    contents: list[object] = []
    if record.value is not None:
        contents.append([record.key, comparable_value(record.value)])
    if record.value is None or record.text != text_from_value(record.key, record.value):
        # Release 0.1.0 marked only the first form, and forgotten words cannot be marked again.
        contents += dict.fromkeys([comparable_text(record.text), same_words(record.text)])
    return [workspace.fingerprint("tombstone", customer, *origin(record), content) for content in contents]


def tombstones_for(workspace: Workspace, record: Record) -> list[Tombstone]:
    """Unsaved."""
    return [
        Tombstone(
            workspace=workspace, fingerprint=each, customer_fingerprint=owner_fingerprint(workspace, record, under)
        )
        for under in ids_to_mark(record)
        for each in tombstone_fingerprints(workspace, record, under)
    ]


def sweep_mark(workspace: Workspace, row: Record, under: str | None = None, *, undated: bool = False) -> Tombstone:
    """Unsaved. Keeps a row that retention deleted from being imported on a new clock. With other dates it is news."""
    customer = _owner(row, under)
    start = None if undated or row.valid_from == row.created_at else row.valid_from
    dates = [date and date.timestamp() for date in (start, row.stated_until)]
    said = [row.source_version, row.key, comparable_text(row.text), comparable_value(row.value), *dates]
    return Tombstone(
        workspace=workspace,
        fingerprint=workspace.fingerprint("swept", customer, *origin(row), said),
        customer_fingerprint=owner_fingerprint(workspace, row, under),
    )


def leave_tombstones(workspace: Workspace, records: Iterable[Record]) -> list[list[str]]:
    return save_tombstones([tombstone for record in records for tombstone in tombstones_for(workspace, record)])


def save_tombstones(tombstones: list[Tombstone]) -> list[list[str]]:
    """Returns them as the ledger keeps them."""
    Tombstone.objects.bulk_create(tombstones, ignore_conflicts=True)
    return [[tombstone.fingerprint, tombstone.customer_fingerprint] for tombstone in tombstones]


def leave_tombstones_again(workspace: Workspace, noted: list[list[str]]) -> None:
    tombstones = [
        Tombstone(workspace=workspace, fingerprint=content, customer_fingerprint=customer)
        for content, customer in noted
    ]
    Tombstone.objects.bulk_create(tombstones, ignore_conflicts=True)


def _owner(record: Record, under: str | None) -> str | None:
    return under or (record.customer.external_id if record.customer else None)


def _scope(workspace: Workspace, record: Record) -> tuple[str, str | None, str, str]:
    """With the workspace's id, since a copy that was loaded from an export has the same fingerprint key."""
    return workspace.id.hex, record.customer.external_id if record.customer else None, record.case, record.purpose
