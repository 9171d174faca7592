"""What an imported row is to the records of earlier imports: the same row again, or a later version of it."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime

from django.db.models import Q

from records.fingerprints import origin
from records.models import Record
from records.vocabulary import FILE_SYSTEM, State
from records.writing.draft import Draft

# Their ref is the id of one memory, which they rewrite. Any other source may say many things under one ref.
MEMORY_TOOLS = ("mem0", "langgraph", "graphiti")


def is_tools_memory(record: Record) -> bool:
    return bool(record.import_id) and record.source_system in MEMORY_TOOLS and record.source_ref != FILE_SYSTEM


def other_versions(record: Record) -> list[Record]:
    """The accepted records of the same memory, by their start, apart from those that its slot already knows."""
    return other_versions_of([record])[record]


def other_versions_of(records: Collection[Record]) -> dict[Record, list[Record]]:
    found: dict[Record, list[Record]] = {record: [] for record in records}
    if not (memories := list(filter(is_tools_memory, records))):
        return found
    of_customers = Q(customer__in={each.customer_id for each in memories} - {None})
    if any(each.customer_id is None for each in memories):
        of_customers |= Q(customer=None)
    accepted = Record.objects.filter(
        of_customers,
        workspace__in={each.workspace_id for each in memories},
        source_system__in={each.source_system for each in memories},
        source_ref__in={each.source_ref for each in memories},
        state=State.ACCEPTED,
    )
    versions = defaultdict(list)
    for each in accepted.order_by("valid_from", "id"):
        versions[_memory_of(each)].append(each)
    return found | {
        new: [old for old in versions[_memory_of(new)] if _is_another_version(new, old)] for new in memories
    }


def _memory_of(record: Record) -> tuple[object, ...]:
    return record.workspace_id, record.customer_id, record.case, record.purpose, record.source_system, record.source_ref


def _is_another_version(new: Record, old: Record) -> bool:
    if old == new or (new.slot is not None and old.slot == new.slot):
        return False
    # A LangGraph key is an id only within its namespace.
    return new.source_system != "langgraph" or old.metadata.get("namespace") == new.metadata.get("namespace")


def written_at(record: Record) -> datetime:
    """When its tool wrote this version, which may tell of an earlier time."""
    return max(record.valid_from, record.stored_at)


def is_same_row(new: Record, draft: Draft, old: Record) -> bool:
    """For records with the same words, whatever their ends."""
    if (origin(new), new.source_version) != (origin(old), old.source_version):
        return False
    # An edge's start is often unknown, and then moves when its end is learnt.
    before_its_end = is_tools_memory(new) and not new.stated_until and old.stated_until
    is_earlier_export = bool(before_its_end) and written_at(new) == written_at(old)
    return is_earlier_export or (draft.valid_from or draft.stored_at) in (None, old.valid_from)


def is_replayed_row(new: Record, draft: Draft, old: Record) -> bool:
    """Another end is news, unless other words have taken the row's place."""
    if not is_same_row(new, draft, old):
        return False
    is_undated = not (draft.valid_from or draft.stored_at)
    if is_undated and old.import_id == new.import_id and old.slot is not None and old.state != State.CORRECTED:
        return False  # within one file the rows' order is their history, and a key may return to an earlier value
    if draft.valid_until in (None, old.stated_until, old.valid_until):
        return True
    if old.slot is not None or old.replaced_by_id is None:
        return False
    return Record.objects.filter(pk=old.replaced_by_id).exclude(content_digest=old.content_digest).exists()


def lifts_its_end(new: Record, old: Record) -> bool:
    is_later_version = is_tools_memory(new) and origin(new) == origin(old) and written_at(new) > written_at(old)
    return is_later_version and new.stated_until is None and old.stated_until is not None
