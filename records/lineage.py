"""What was made from a record, what it was made from, and its other versions."""

from collections.abc import Callable, Iterable
from uuid import UUID

from django.db.models import Q

from records.db.batches import chunks
from records.db.dialect import id_list
from records.models import Derivation, Record
from records.vocabulary import State


def descendants(ids: Iterable[UUID]) -> set[UUID]:
    """What derives from these records, through every level; not the records themselves."""
    return _walk(ids, _derived)


def earlier_versions(ids: Iterable[UUID]) -> set[UUID]:
    return _walk(ids, lambda level: Record.objects.filter(replaced_by__in=level).values_list("id", flat=True))


def changed_into(record: Record) -> set[UUID]:
    """Its earlier versions, back to the last one that was corrected."""
    accepted = Record.objects.filter(state=State.ACCEPTED)
    return _walk([record.id], lambda level: accepted.filter(replaced_by__in=level).values_list("id", flat=True))


def later_versions(record: Record) -> set[UUID]:
    return _walk([record.id], _replacing)


def _replacing(ids: list[UUID]) -> Iterable[UUID]:
    return Record.objects.filter(predecessors__in=ids).values_list("id", flat=True)


def corrections_of(ids: Iterable[UUID]) -> set[UUID]:
    """What corrected these records, and what corrected that."""
    corrected = Record.objects.filter(state=State.CORRECTED, replaced_by__isnull=False)
    return _walk(ids, lambda level: corrected.filter(pk__in=id_list(level)).values_list("replaced_by", flat=True))


def same_line(record: Record) -> set[UUID]:
    """The others that go back to the same first record, each through the one that it `replaces`."""

    def linked(level: list[UUID]) -> Iterable[UUID]:
        pairs = Record.objects.filter(Q(pk__in=level) | Q(replaces__in=level)).values_list("id", "replaces")
        return [each for pair in pairs for each in pair if each]

    return _walk([record.id], linked) - {record.id}


def latest_version(record: Record) -> Record:
    while record.replaced_by is not None:
        record = record.replaced_by
    return record


def _derived(ids: list[UUID]) -> Iterable[UUID]:
    return Derivation.objects.filter(input__in=id_list(ids)).values_list("derived_id", flat=True)


def _walk(start: Iterable[UUID], step: Callable[[list[UUID]], Iterable[UUID]]) -> set[UUID]:
    roots = set(start)
    found: set[UUID] = set()
    level = roots
    while level:
        level = {each for chunk in chunks(level) for each in step(chunk)} - found - roots
        found |= level
    return found


def inputs_of(record: Record) -> list[Record]:
    return list(Record.objects.filter(derived_links__derived=record).order_by("valid_from", "id"))


def without_inputs(records: list[Record]) -> list[Record]:
    links = (Derivation.objects.filter(derived__in=id_list(some)) for some in chunks(each.id for each in records))
    derived = {each for some in links for each in some.values_list("derived_id", flat=True)}
    return [each for each in records if each.id not in derived]


def current_inputs(record: Record) -> list[Record]:
    """The latest version of each input. A rolling summary is the latest version of one of its own."""
    latest = {version.id: version for version in map(latest_version, inputs_of(record))}
    return [version for version in latest.values() if version.id != record.id]
