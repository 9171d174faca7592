"""The same words are one record, also when a correction or an approval puts in use the words of another.

The needless one becomes an earlier version of the other, so that it is forgotten with it and an undo brings it back.
"""

from collections.abc import Collection, Iterable
from datetime import datetime

from records.change import Change
from records.content import comparable_value
from records.db.batches import chunks
from records.lineage import without_inputs
from records.models import Record
from records.models.record import not_ended
from records.vocabulary import AUTHORITY_RANK, Category, Replacement, Status
from records.writing.labelling import inherit_labels
from records.writing.replace import close
from records.writing.statements import inherit_statements


def makes_needless(best: Record, other: Record, now: datetime) -> bool:
    """For two with the same words: whether nothing is lost if `other` ends."""
    starts = best.valid_from <= max(now, other.valid_from)
    lasts = best.valid_until is None or (other.valid_until is not None and other.valid_until <= best.valid_until)
    is_dated = any(each.valid_from != each.stored_at for each in (best, other))
    are_two_events = best.category == Category.OBSERVATION and is_dated and best.valid_from != other.valid_from
    return starts and lasts and not are_two_events and comparable_value(best.value) == comparable_value(other.value)


def equals_of(records: Collection[Record], now: datetime) -> list[Record]:
    """The others in use that have the words of one of these. Under a key, its slot sees to that.

    A derived record is left out, here and in `comparable`: it goes with its inputs, and the other must not.
    """
    digests = {each.content_digest for each in records if each.slot is None}
    current = Record.objects.filter(not_ended(now))
    found = (each for some in chunks(digests) for each in current.filter(content_digest__in=some))
    return without_inputs([each for each in found if each not in records and _is_in_use(each, now)])


def comparable(records: Iterable[Record]) -> list[Record]:
    return without_inputs([each for each in records if each.slot is None])


def keep_one(tx: Change, saved: Collection[Record]) -> None:
    in_use = [each for each in saved if _is_in_use(each, tx.now)]
    standing = equals_of(in_use, tx.now)
    for new in comparable(in_use) if standing or len(in_use) > 1 else ():
        better, restated = weighed(new, standing, tx.now)
        if better:
            _take_over(tx, better, [new])
        elif restated:
            _take_over(tx, new, restated)
        standing.append(new)


def weighed(new: Record, standing: Iterable[Record], now: datetime) -> tuple[Record | None, list[Record]]:
    """The record that makes `new` needless, or else those that `new` does.

    The better vouched for stays, and of equals the one that was there. But one that replaced another never gives way,
    or its words would outlast its undo.
    """
    alike = [old for old in standing if old.content_digest == new.content_digest and _meet(old, new)]
    better = [old for old in alike if _standing(old) >= _standing(new) and makes_needless(old, new, now)]
    if better and not new.replaces_id:
        return max(better, key=_standing), []
    weaker = (old for old in alike if old.slot is None and _standing(old) <= _standing(new))
    return None, [old for old in weaker if makes_needless(new, old, now)]


def _is_in_use(record: Record, now: datetime) -> bool:
    return record.status_at(now) == Status.ACTIVE and not (record.quarantine_id or record.replaced_by_id)


def _meet(old: Record, new: Record) -> bool:
    return not (old.replaced_by_id or old.has_ended(new.valid_from) or new.has_ended(old.valid_from))


def _standing(record: Record) -> tuple[int, bool]:
    return AUTHORITY_RANK[record.authority], record.verified


def _take_over(tx: Change, best: Record, needless: list[Record]) -> None:
    inherit_statements(tx, best, needless)
    if best.replaces_id is None:
        best.replaces, best.replacement = needless[0], Replacement.CHANGE
    best.save(update_fields=["also_said", "also_said_words", "replaces", "replacement"])
    inherit_labels(best, needless)
    for old in needless:
        close(tx, old, best)
        tx.audit("record.outdated", record=old.id, customer=old.customer_id, by=best.id)
