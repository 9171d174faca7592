"""The same words are one record, also when a correction or an approval puts in use the words of another."""

from collections.abc import Collection, Iterable
from datetime import datetime

from records.change import Change
from records.content import comparable_value
from records.db.batches import chunks
from records.models import Record
from records.models.record import not_ended
from records.vocabulary import AUTHORITY_RANK, Category, Status
from records.writing.labelling import inherit_labels
from records.writing.replace import close
from records.writing.statements import inherit_statements, note_repeat


def makes_needless(best: Record, other: Record) -> bool:
    """For two with the same words: whether nothing is lost if `other` ends."""
    lasts = best.valid_until is None or (other.valid_until is not None and other.valid_until <= best.valid_until)
    is_dated = any(each.valid_from != each.stored_at for each in (best, other))
    are_two_events = best.category == Category.OBSERVATION and is_dated and best.valid_from != other.valid_from
    return lasts and not are_two_events and comparable_value(best.value) == comparable_value(other.value)


def equals_of(records: Collection[Record], now: datetime) -> list[Record]:
    """The others in use that have the words of one of these. Under a key, its slot sees to that."""
    digests = {each.content_digest for each in records if each.slot is None}
    current = Record.objects.filter(not_ended(now))
    found = (each for some in chunks(digests) for each in current.filter(content_digest__in=some))
    return [each for each in found if each not in records and _is_in_use(each, now)]


def keep_one(tx: Change, saved: Collection[Record]) -> dict[Record, Record]:
    """Returns those that were not needed, each with the record that says it instead."""
    in_use = [each for each in saved if each.slot is None and _is_in_use(each, tx.now)]
    standing, needless = equals_of(in_use, tx.now), {}
    for new in in_use:
        better, restated = weighed(new, standing)
        if better:
            needless[new] = better
            _give_way(tx, new, better)
            continue
        if restated:
            _take_over(tx, new, restated)
        standing.append(new)
    return needless


def weighed(new: Record, standing: Iterable[Record]) -> tuple[Record | None, list[Record]]:
    """The record that makes `new` needless, or else those that `new` does.

    The better vouched for stays, and of equals the one that was there.
    """
    alike = [old for old in standing if old.content_digest == new.content_digest and _meet(old, new)]
    if better := [old for old in alike if _standing(old) >= _standing(new) and makes_needless(old, new)]:
        return max(better, key=_standing), []
    weaker = (old for old in alike if old.slot is None and _standing(old) <= _standing(new))
    return None, [old for old in weaker if makes_needless(new, old)]


def _is_in_use(record: Record, now: datetime) -> bool:
    return record.status_at(now) == Status.ACTIVE and not (record.quarantine_id or record.replaced_by_id)


def _meet(old: Record, new: Record) -> bool:
    return not (old.replaced_by_id or old.has_ended(new.valid_from) or new.has_ended(old.valid_from))


def _standing(record: Record) -> tuple[int, bool]:
    return AUTHORITY_RANK[record.authority], record.verified


def _give_way(tx: Change, new: Record, old: Record) -> None:
    """It simply ends: an end that `old` imposed would also bind the corrected record, if an undo brought that back."""
    note_repeat(tx, old, new, ())
    new.valid_until, new.ended_by = max(tx.now, new.valid_from, old.valid_from), ""
    new.save(update_fields=["valid_until", "ended_by"])
    tx.audit("record.outdated", record=new.id, customer=new.customer_id, by=old.id)


def _take_over(tx: Change, new: Record, restated: list[Record]) -> None:
    inherit_statements(tx, new, restated)
    new.save(update_fields=["also_said", "also_said_words"])
    inherit_labels(new, restated)
    for old in restated:
        close(tx, old, new, not_before=tx.now)
        tx.audit("record.outdated", record=old.id, customer=old.customer_id, by=new.id)
