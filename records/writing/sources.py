"""A source's new version makes what came from its other versions stale."""

from records.actor import Actor
from records.change import change
from records.db.batches import chunks
from records.fingerprints import source_fingerprint
from records.models import Announcement, PublishedSource, Record, RecordQuerySet
from records.models.record import not_ended, not_stale
from records.outbox import announce
from records.permissions import Permission
from records.validation import MAX_KEY_LENGTH, clean_name
from records.vocabulary import StaleReason, State
from records.writing.staleness import mark_derived_stale


def records_from_source(actor: Actor, system: str, ref: str) -> RecordQuerySet:
    """What this actor may publish over or withdraw."""
    actor.require(Permission.MANAGE_SOURCES)
    system, ref = clean_name("system", system), clean_name("ref", ref, limit=MAX_KEY_LENGTH)
    actor.require_system(system)
    records = Record.objects.filter(workspace=actor.workspace, source_system=system, source_ref=ref)
    return records.filter(purpose__in=actor.purposes) if actor.purposes else records


def publish_source(system: str, ref: str, version: str, *, actor: Actor) -> int:
    """Returns how many records became stale, derived ones included."""
    version = clean_name("version", version)
    others = records_from_source(actor, system, ref).exclude(source_version=version)
    with change(actor) as tx:
        source, _ = PublishedSource.objects.get_or_create(
            workspace=tx.workspace,
            fingerprint=source_fingerprint(
                tx.workspace, clean_name("system", system), clean_name("ref", ref, limit=MAX_KEY_LENGTH)
            ),
            defaults={"version": "", "published_at": tx.now},
        )
        if source.version == version:  # a repeat must not undo what reviewers have confirmed since
            return 0
        seen = {*source.retired_versions, source.version, *others.values_list("source_version", flat=True)}
        source.version, source.retired_versions, source.published_at = version, sorted(seen - {version, ""}), tx.now
        source.save()

        live = others.filter(not_ended(tx.now), not_stale(tx.now), state__in=[State.ACCEPTED, State.CANDIDATE])
        outdated = list(live.values_list("id", "customer_id"))
        ids = [record_id for record_id, _ in outdated]
        for chunk in chunks(ids):
            Record.objects.filter(pk__in=chunk).update(stale_at=tx.now, stale_reason=StaleReason.SOURCE)
        announce(tx, Announcement.Kind.STALE, outdated)
        count = len(ids) + mark_derived_stale(tx, ids)
        tx.audit("source.published", source=source.id, count=count)
    return count
