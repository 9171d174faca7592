"""What other sources said, where a record already said the same.

Agents get one record, in one source's name. The other statements lie in its row, so they are held, exported and
deleted with it. When its source is withdrawn, quarantined or outdated, the best of them takes that source's place.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from django.db.models import TextField
from django.db.models.functions import Cast

from records.change import Change
from records.fingerprints import content_digest, source_fingerprint
from records.models import Quarantine, Record, RecordQuerySet, Workspace
from records.recall.index import reindex_records
from records.validation import to_json
from records.vocabulary import AUTHORITY_RANK, Authority, StaleReason, State, Status
from records.writing import labels
from records.writing.reasons import priority
from records.writing.staleness import mark_derived_stale

# Every read of the record loads them. The room never turns away the first two.
MOST_STATEMENTS, ROOM_CHARACTERS = 20, 128_000
# Kept apart, so that an erasure searches and rewrites the words alone. They are stored by position.
_WORDS = ("source_system", "source_ref", "source_version", "source_excerpt", "text", "value", "metadata")
_FACTS = (
    *("authority", "authority_stated", "verified", "confidence", "typed", "schema_version"),
    *("author_kind", "author_id", "import_id", "created_at", "stated_until"),
)
_COLUMNS = ("also_said", "also_said_words")


@dataclass(frozen=True)
class Statement:
    said: Record  # never saved: the record as this source wrote it
    doubts: Sequence[str] = ()  # why it would have waited for review by itself
    is_void: bool = False  # outdated, or withdrawn under a legal hold


Which = Callable[[Record], bool]


def other_statements(record: Record) -> list[Statement]:
    found = []
    for facts, words in zip(record.also_said or (), record.also_said_words or (), strict=True):
        said = copy(record)
        for name in _FACTS:
            setattr(said, name, Record._meta.get_field(name).to_python(facts[name]))  # type: ignore[union-attr]
        for name, differing in zip(_WORDS, words, strict=True):
            if differing:
                setattr(said, name, differing[0])
        said.sensitive = facts["sensitive"]
        found.append(Statement(said, facts["doubts"], facts["is_void"]))
    return found


def also_said_by(workspace: Workspace, source: tuple[str, str] | None = None) -> RecordQuerySet:
    """The records that have another statement: from this system and ref, or from any."""
    records = Record.objects.filter(workspace=workspace, also_said__isnull=False)
    if source is None:
        return records
    as_text = records.alias(facts=Cast("also_said", TextField()))
    return as_text.filter(facts__contains=source_fingerprint(workspace, *source))


def note_repeat(tx: Change, record: Record, repeat: Record, doubts: Sequence[str]) -> bool:
    """Returns whether the record changed."""
    if _source(repeat) == _source(record) or repeat.valid_from > max(tx.now, record.valid_from):
        return False
    if repeat.authority == Authority.MODEL and record.last_recalled_at:  # it may only be saying what it was told
        return False
    others = other_statements(record)
    earlier = [each for each in others if _source(each.said) == _source(repeat) and not each.is_void]
    if any(_terms(each) == _terms(Statement(repeat, doubts)) for each in earlier):
        return False
    _keep(tx, record, [*others, Statement(repeat, doubts)])
    record.save(update_fields=_COLUMNS)
    return True


def inherit_statements(tx: Change, record: Record, restated: Iterable[Record]) -> None:
    """For a record that replaces others only to say the same with more authority, or for longer. It saves nothing."""
    standing = [old for old in restated if old.status_at(tx.now) == Status.ACTIVE and not old.quarantine_id]
    statements = [each for old in standing for each in (*other_statements(old), Statement(old))]
    inherited = [each for each in statements if _source(each.said) != _source(record)]
    _keep(tx, record, other_statements(record) + inherited)


def withdraw_statements(tx: Change, record: Record, which: Which, *, is_held: bool) -> None:
    """Afterwards, a record that `which` still selects has no other source to stand on."""
    statements = other_statements(record)
    others = [each for each in statements if not which(each.said)]
    kept = [replace(each, is_void=True) for each in statements if is_held and which(each.said)]
    if not which(record):
        _keep(tx, record, others + kept)
        record.save(update_fields=_COLUMNS)
        return
    quarantines = _open_quarantines(tx)
    heir = _best(tx, others, quarantines) or _best(tx, others, [])
    if heir is None or record.status_at(tx.now) not in (Status.ACTIVE, Status.STALE, Status.CANDIDATE):
        return
    kept += [Statement(copy(record), is_void=True)] if is_held else []
    if not (record.quarantine and record.quarantine.is_selection):
        record.quarantine = _covering(heir, quarantines)
    if record.quarantine:
        mark_derived_stale(tx, [record.id])
    _hand_over(tx, record, heir, others + kept)


def drop_statements_of(tx: Change, record: Record, versions: Iterable[Record], *, is_held: bool) -> None:
    """Those that it inherited from these earlier versions."""
    theirs = {(*_source(each), each.created_at) for each in versions}
    withdraw_statements(
        tx, record, lambda said: said is not record and (*_source(said), said.created_at) in theirs, is_held=is_held
    )


def outdate_statements(tx: Change, records: Iterable[Record], which: Which) -> None:
    """Afterwards, a record that `which` still selects has no other source to stand on."""
    quarantines = _open_quarantines(tx)
    for record in records:
        others = [replace(each, is_void=True) if which(each.said) else each for each in other_statements(record)]
        if which(record) and not record.quarantine_id and (heir := _ready_heir(tx, record, others, quarantines)):
            _hand_over(tx, record, heir, [*others, Statement(copy(record), is_void=True)])
        else:
            _keep(tx, record, others)
            record.save(update_fields=_COLUMNS)


def step_aside(tx: Change, records: Iterable[Record]) -> None:
    """For records that an open quarantine covers: one that a source outside it also stated goes on in that name."""
    if records := list(records):
        quarantines = _open_quarantines(tx)
        for record in records:
            others = other_statements(record)
            if heir := _ready_heir(tx, record, others, quarantines):
                _hand_over(tx, record, heir, [*others, Statement(copy(record))])


def would_step_aside(tx: Change, records: Iterable[Record], quarantine: Quarantine) -> list[UUID]:
    """Those for which `step_aside` would find another source, were this quarantine open too."""
    quarantines = [*_open_quarantines(tx), quarantine]
    return [each.id for each in records if _ready_heir(tx, each, other_statements(each), quarantines)]


def reject_statements(tx: Change, quarantine: Quarantine) -> int:
    """Returns how many records had a statement that it covers."""

    def is_covered(said: Record) -> bool:
        return quarantine.covers(said, said.created_at, said.created_at)

    count = 0
    for record in also_said_by(tx.workspace).iterator():
        others = other_statements(record)
        if any(is_covered(each.said) for each in others):
            _keep(tx, record, [replace(each, is_void=True) if is_covered(each.said) else each for each in others])
            record.save(update_fields=_COLUMNS)
            count += 1
    return count


def _ready_heir(tx: Change, record: Record, others: list[Statement], quarantines: list[Quarantine]) -> Statement | None:
    if record.status_at(tx.now) != Status.ACTIVE:
        return None
    return _best(tx, [each for each in others if not each.doubts], quarantines)


def _best(tx: Change, statements: list[Statement], quarantines: list[Quarantine]) -> Statement | None:
    standing = [
        each
        for each in statements
        if not (each.is_void or _covering(each, quarantines))
        and (each.said.stated_until is None or each.said.stated_until > tx.now)
    ]
    return max(standing, key=_strength, default=None)


def _strength(statement: Statement) -> tuple[Any, ...]:
    said = statement.said
    return not statement.is_void, not statement.doubts, AUTHORITY_RANK[said.authority], said.created_at


def _hand_over(tx: Change, record: Record, heir: Statement, statements: list[Statement]) -> None:
    if heir.doubts or heir.said.content_digest != content_digest(tx.workspace, heir.said):
        mark_derived_stale(tx, [record.id])
    # What screening finds in the record's own words is labelled already, unless a reviewer thought otherwise.
    brought = {*heir.said.sensitive, *labels.guessed(heir.said)} - labels.guessed(record)
    record.sensitive = labels.in_order(record.sensitive, brought)
    for name in (*_WORDS, *_FACTS):
        setattr(record, name, getattr(heir.said, name))
    record.content_digest = content_digest(tx.workspace, record)
    if record.stated_until and record.is_valid_at(record.stated_until):
        record.valid_until, record.ended_by = record.stated_until, ""
    if record.stale_reason == StaleReason.SOURCE:
        record.stale_at, record.stale_reason = None, ""
    if heir.doubts and record.state == State.ACCEPTED:
        record.state, record.replaces, record.replacement = State.CANDIDATE, None, ""
        record.created_at = tx.now  # its wait for a reviewer begins now
    if heir.doubts:
        record.reasons, record.priority = list(heir.doubts), priority(heir.doubts)
    _keep(tx, record, [each for each in statements if each is not heir])
    record.save()
    reindex_records([record])
    tx.audit("record.source_changed", record=record.id, customer=record.customer_id)


def _keep(tx: Change, record: Record, statements: list[Statement]) -> None:
    """The latest of each source. Past the limit, the weakest of the system that has the most makes room."""
    kept = list({(*_source(each.said), each.is_void): each for each in statements}.values())
    while len(kept) > MOST_STATEMENTS or (len(kept) > 2 and len(to_json(_words(kept, record))) > ROOM_CHARACTERS):
        ((system, _),) = Counter(each.said.source_system for each in kept).most_common(1)
        weakest = min((each for each in kept if each.said.source_system == system), key=_strength)
        kept = [each for each in kept if each is not weakest]
    record.also_said = [_facts(tx.workspace, each) for each in kept] or None
    record.also_said_words = _words(kept, record) or None


def _facts(workspace: Workspace, statement: Statement) -> dict[str, Any]:
    facts = {name: getattr(statement.said, name) for name in _FACTS}
    facts = {name: part if isinstance(part, bool | int | float | None) else str(part) for name, part in facts.items()}
    source = source_fingerprint(workspace, *_source(statement.said))
    facts["sensitive"] = list(statement.said.sensitive)
    return facts | {"source": source, "doubts": list(statement.doubts), "is_void": statement.is_void}


def _words(statements: list[Statement], record: Record) -> list[list[Any]]:
    return [[_if_differing(each.said, record, name) for name in _WORDS] for each in statements]


def _if_differing(said: Record, record: Record, name: str) -> list[Any]:
    return [] if getattr(said, name) == getattr(record, name) else [getattr(said, name)]


def _source(record: Record) -> tuple[str, str]:
    return record.source_system, record.source_ref


def _terms(statement: Statement) -> tuple[Any, ...]:
    said = statement.said
    return said.source_version, said.authority, said.stated_until, tuple(said.sensitive), tuple(statement.doubts)


def _open_quarantines(tx: Change) -> list[Quarantine]:
    return list(Quarantine.objects.filter(workspace=tx.workspace, closed_at=None))


def _covering(statement: Statement, quarantines: list[Quarantine]) -> Quarantine | None:
    said = statement.said
    return next((each for each in quarantines if each.covers(said, said.created_at, said.created_at)), None)
