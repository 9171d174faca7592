"""The stored records that a new one repeats or would replace."""

from dataclasses import dataclass, field
from datetime import datetime

from records.content import comparable_value
from records.db.sql import fetch, rows
from records.fingerprints import origin
from records.lineage import without_inputs
from records.models import Record
from records.vocabulary import AUTHORITY_RANK, FILE_SYSTEM, Authority, Category, State, Status
from records.writing.draft import Draft
from records.writing.reimport import is_replayed_row, is_same_row, lifts_its_end, other_versions, written_at
from records.writing.replace import slot_from
from records.writing.source_versions import is_older


@dataclass
class Neighbours:
    holder: Record | None = None
    successor: Record | None = None
    same_content: list[Record] = field(default_factory=list)
    earlier_imports: list[Record] = field(default_factory=list)

    @classmethod
    def of(cls, record: Record, draft: Draft) -> "Neighbours":
        holder, successor = slot_from(record)
        same = [old for old in _same_text(record, draft) if says_the_same(record, old)]
        # What is accepted of a typed write is its value, so the words around an equal value make no difference.
        if holder and record.typed and holder not in same and _same_value(record, holder):
            same.append(holder)
        return cls(holder, successor, same)

    def duplicate(self, record: Record, draft: Draft, now: datetime) -> Record | None:
        repeated = [old for old in self.same_content if _repeats(record, draft, old, now)]
        # That another source says the new words too does not end a memory's earlier ones.
        by_others = repeated and not any(_same_source(record, old) for old in repeated)
        if by_others and any(not old.has_ended(record.valid_from) for old in other_versions(record)):
            return None
        return next(iter(repeated), None)

    def look_for_earlier_imports(self, record: Record, draft: Draft) -> None:
        """For a row that is no duplicate: what it updates, and the version that followed it."""
        same_row = [old for old in self.same_content if old.slot is None and is_same_row(record, draft, old)]
        versions = [
            old
            for old in dict.fromkeys([*other_versions(record), *same_row])
            if old.state == State.ACCEPTED and not old.has_ended(record.valid_from)
        ]
        self.earlier_imports = [old for old in versions if old.valid_from <= written_at(record)]
        later = [old for old in (self.successor, *versions) if old and old not in self.earlier_imports]
        self.successor = min(later, key=lambda old: old.valid_from, default=None)

    def restated(self, record: Record, draft: Draft, now: datetime) -> list[Record]:
        """The current records without a key that this one says again: with more authority, or for longer.

        For an imported row, also the earlier imports that it updates.
        """
        current = [
            old
            for old in self.same_content
            if old.slot is None
            and old.state == State.ACCEPTED
            and not (old.hidden_at or old.quarantine_id or old.replaced_by_id or old.has_ended(now))
            and old.is_valid_at(max(record.valid_from, now))
            and not (record.has_ended(now) or _is_another_event(draft, old))
        ]
        if draft.derived_from:  # it goes with its inputs, and must not take along one that stands by itself
            independent = without_inputs(current)
            current = [old for old in current if old not in independent]
        return self.earlier_imports + current

    def was_corrected_away(self, record: Record) -> bool:
        """A system of record may change its mind; anyone else's repeat of a corrected claim is the same mistake."""
        return (record.authority != Authority.SYSTEM or record.import_id is not None) and any(
            old.state == State.CORRECTED and _same_source(record, old) for old in self.same_content
        )


def _same_text(new: Record, draft: Draft) -> list[Record]:
    """Newest first. A key that keeps returning to a value has a long history of it, so only what can matter is read.

    Written out, since each change of a key's value pays for it.
    """
    newest_first = "ORDER BY created_at DESC, id DESC"
    if new.slot is None:
        return fetch(Record, f"content_digest = %(digest)s {newest_first}", digest=new.content_digest)
    same = "content_digest = %(digest)s AND slot = %(slot)s"
    same_source = "source_system = %(system)s" + " AND source_ref = %(ref)s" * (new.source_system != FILE_SYSTEM)
    is_dated = draft.valid_from or draft.stored_at
    replay_date = "valid_from = %(start)s" if is_dated else "TRUE" if draft.import_id else "FALSE"
    where = f"""{same} AND (
        state = 'accepted' AND valid_from <= %(start)s AND (valid_until IS NULL OR valid_until > %(start)s)
        OR {same_source} AND (state = 'corrected' OR source_version = %(version)s AND {replay_date})
        OR state = 'candidate'
            AND id = (SELECT id FROM records_record WHERE {same} AND state = 'candidate' {newest_first} LIMIT 1)
        OR quarantine_id IS NOT NULL AND CAST(id AS text) IN (
            SELECT max(CAST(id AS text)) FROM records_record
            WHERE {same} AND quarantine_id IS NOT NULL GROUP BY text, value
        )
    ) {newest_first}"""
    source = {"system": new.source_system, "ref": new.source_ref, "version": new.source_version}
    return fetch(Record, where, digest=new.content_digest, slot=new.slot, start=new.valid_from, **source)


def _same_value(new: Record, old: Record) -> bool:
    return comparable_value(new.value) == comparable_value(old.value)


def _same_source(new: Record, old: Record) -> bool:
    return origin(new) == origin(old)


def says_the_same(new: Record, old: Record) -> bool:
    if old.content_digest != new.content_digest or old.proposes_outdating:
        return False
    if new.key and (new.key, new.text) != (old.key, old.text):  # a keyed text may be a file, where spacing matters
        return False
    return new.value is None or _same_value(new, old)


def _is_another_event(draft: Draft, old: Record) -> bool:
    return draft.category == Category.OBSERVATION and draft.valid_from not in (None, old.valid_from)


def _repeats(new: Record, draft: Draft, old: Record, now: datetime) -> bool:
    if old.hidden_at or old.state == State.REJECTED:
        return False
    if _vouches_for(new, old) and old.status_at(now) == Status.ACTIVE and not old.quarantine_id:
        return False
    if _is_replay(new, draft, old):
        return True
    if old.quarantine_id or old.is_stale_at(now) or _is_another_event(draft, old):
        return False
    if old.state == State.CANDIDATE:
        same_proposal = old.authority == new.authority and draft.replaces in (None, old.replaces_id)
        return same_proposal and not (old.has_ended(now) or _adds_something(new, draft, old) or _was_followed(old))
    if old.state != State.ACCEPTED or AUTHORITY_RANK[old.authority] < AUTHORITY_RANK[new.authority]:
        return False
    if old.authority == new.authority and _adds_something(new, draft, old):
        return False
    # Without a slot there is no history to fill, so an earlier date for what holds now adds nothing.
    return old.is_valid_at(new.valid_from) or (new.slot is None and new.valid_from < now and old.is_valid_at(now))


def _vouches_for(new: Record, old: Record) -> bool:
    """Someone now states the authority that an import only assumed."""
    return new.is_vouched_for and not old.is_vouched_for and old.authority == Authority.STAFF


def _is_replay(new: Record, draft: Draft, old: Record) -> bool:
    """The very same statement again, whatever became of it since."""
    if draft.import_id:
        return is_replayed_row(new, draft, old)
    if not _same_source(new, old) or new.source_version != old.source_version:
        return False
    same_dates = (draft.valid_from, new.stated_until) == (old.valid_from, old.stated_until)
    return same_dates and old.authority == new.authority and old.state == State.ACCEPTED and old.valid_until is not None


def _adds_something(new: Record, draft: Draft, old: Record) -> bool:
    newer_version = (
        _same_source(new, old)
        and new.source_version not in ("", old.source_version)
        and not is_older(new.source_version, old.source_version)
    )
    another_end = draft.valid_until not in (None, old.stated_until, old.valid_until) or lifts_its_end(new, old)
    return newer_version or another_end or bool(new.key and new.metadata and new.metadata != old.metadata)


def _was_followed(candidate: Record) -> bool:
    """Whether another value has been proposed since, which makes this a return to an earlier one."""
    if candidate.slot is None:
        return False
    later = "slot = %(slot)s AND (created_at, id) > (%(at)s, %(id)s)"
    sql = " UNION ALL ".join(
        f"SELECT 1 FROM records_record WHERE {later} AND state = '{state}'" for state in ("candidate", "accepted")
    )
    return bool(rows(f"{sql} LIMIT 1", slot=candidate.slot, at=candidate.created_at, id=candidate.id))
