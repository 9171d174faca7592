"""A source's new version makes what came from its other versions stale."""

from records.actor import Actor
from records.change import Change, change
from records.db.batches import chunks
from records.fingerprints import source_fingerprint
from records.ledger.entry import Step
from records.ledger.replay import records_among, replays
from records.models import Announcement, PublishedSource, Record, RecordQuerySet
from records.models.record import not_ended, not_stale
from records.outbox import announce
from records.permissions import Permission
from records.validation import MAX_KEY_LENGTH, clean_name
from records.vocabulary import StaleReason, State
from records.writing.source_versions import is_numbered
from records.writing.staleness import mark_derived_stale
from records.writing.statements import also_said_by, outdate_statements


def records_from_source(actor: Actor, system: str, ref: str) -> RecordQuerySet:
    """What this actor may publish over or withdraw."""
    actor.require(Permission.MANAGE_SOURCES)
    system, ref = source_named(system, ref)
    actor.require_system(system)
    return _of_purposes(actor, Record.objects.filter(workspace=actor.workspace, source_system=system, source_ref=ref))


def records_with_other_sources(actor: Actor, system: str, ref: str) -> list[Record]:
    """Those of which this source is one of several, whether or not they bear its name."""
    named = records_from_source(actor, system, ref).filter(also_said__isnull=False)
    return list({*named, *_of_purposes(actor, also_said_by(actor.workspace, source_named(system, ref)))})


def source_named(system: str, ref: str) -> tuple[str, str]:
    return clean_name("system", system), clean_name("ref", ref, limit=MAX_KEY_LENGTH)


def _of_purposes(actor: Actor, records: RecordQuerySet) -> RecordQuerySet:
    return records.filter(purpose__in=actor.purposes) if actor.purposes else records


def publish_source(system: str, ref: str, version: str, *, actor: Actor) -> int:
    """Returns how many records became stale, derived ones included."""
    version = clean_name("version", version)
    others = records_from_source(actor, system, ref).exclude(source_version=version)
    names = source_named(system, ref)
    with change(actor) as tx:
        source = _source(tx, source_fingerprint(tx.workspace, *names))
        if tx.workspace.stands_for(source.version, version):  # a repeat must not undo what reviewers confirmed since
            return 0
        shared = records_with_other_sources(actor, system, ref)
        tx.ledger(
            "source_published",
            source=source.fingerprint,
            version=version if is_numbered(version) else tx.workspace.stand_in(version),
            records=list(others.values_list("id", flat=True)),
            with_other_sources=sorted(each.id for each in shared),
        )
        count = _publish(tx, source, version, others, shared)
        tx.audit("source.published", source=source.id, count=count)
    return count


@replays("source_published")
def _publish_again(tx: Change, step: Step) -> None:
    source = _source(tx, step.data["source"])
    version = tx.workspace.name_behind(step.data["version"], [source.version, *source.retired_versions])
    if version != source.version:
        shared = list(records_among(tx, step.data.get("with_other_sources", [])))
        _publish(tx, source, version, records_among(tx, step.data["records"]), shared)


def _source(tx: Change, fingerprint: str) -> PublishedSource:
    defaults = {"version": "", "published_at": tx.now}
    return PublishedSource.objects.get_or_create(workspace=tx.workspace, fingerprint=fingerprint, defaults=defaults)[0]


def _publish(tx: Change, source: PublishedSource, version: str, others: RecordQuerySet, shared: list[Record]) -> int:
    seen = {*source.retired_versions, source.version, *others.values_list("source_version", flat=True)}
    source.version, source.retired_versions, source.published_at = version, sorted(seen - {version, ""}), tx.now
    source.save()

    def is_outdated(said: Record) -> bool:
        is_its_own = source_fingerprint(tx.workspace, said.source_system, said.source_ref) == source.fingerprint
        return is_its_own and not tx.workspace.stands_for(version, said.source_version)

    outdate_statements(tx, shared, is_outdated)
    standing = {record.id for record in shared if not is_outdated(record)}
    live = others.filter(not_ended(tx.now), not_stale(tx.now), state__in=[State.ACCEPTED, State.CANDIDATE])
    outdated = [each for each in live.values_list("id", "customer_id") if each[0] not in standing]
    ids = [record_id for record_id, _ in outdated]
    for chunk in chunks(ids):
        Record.objects.filter(pk__in=chunk).update(stale_at=tx.now, stale_reason=StaleReason.SOURCE)
    announce(tx, Announcement.Kind.STALE, outdated)
    return len(ids) + mark_derived_stale(tx, ids)
