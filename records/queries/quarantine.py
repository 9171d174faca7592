"""What a quarantine would cover."""

from dataclasses import asdict, dataclass, replace
from datetime import datetime
from uuid import UUID

from django.db.models import Count, Q
from django.utils import timezone

from records.actor import Actor
from records.errors import Forbidden, Invalid, NotFound
from records.models import ApiKey, Derivation, Quarantine, Record, RecordQuerySet, Workspace
from records.models.record import has_status
from records.queries.accesses import Readership, who_recalled
from records.queries.closure import descendants, id_list
from records.rules import inputs
from records.rules.permissions import Permission
from records.rules.vocabulary import State, Status


@dataclass(frozen=True, kw_only=True)
class Criteria:
    """A record is covered if it meets all that are set."""

    source_system: str = ""
    source_ref: str = ""
    key_id: UUID | None = None
    import_id: UUID | None = None
    written_from: datetime | None = None
    written_until: datetime | None = None

    def as_quarantine(self, workspace: Workspace) -> Quarantine:
        """An unsaved quarantine, or an error that names the field."""
        cleaned = replace(
            self,
            source_system=inputs.clean_name("source_system", self.source_system, required=False),
            source_ref=inputs.clean_name("source_ref", self.source_ref, required=False, limit=inputs.MAX_KEY_LENGTH),
        )
        if cleaned == Criteria():
            raise Invalid("Name a source, a key, an import or a time span.", code="no_criteria")
        inputs.check_time("written_from", self.written_from)
        inputs.check_time("written_until", self.written_until)
        if self.written_from and self.written_until and self.written_until <= self.written_from:
            raise Invalid.at("written_until", "must be later than the start of the span.")
        if self.key_id and not ApiKey.objects.filter(workspace=workspace, id=self.key_id).exists():
            raise Invalid.at("key_id", "is not a key of this workspace.")
        return Quarantine(workspace=workspace, **asdict(cleaned))


def require_whole_workspace(actor: Actor) -> None:
    actor.require(Permission.INSPECT)
    if actor.purposes or actor.systems:
        raise Forbidden("A quarantine spans every purpose, and this key is limited.", code="purpose_not_allowed")


def get_quarantine(actor: Actor, quarantine_id: UUID) -> Quarantine:
    require_whole_workspace(actor)
    quarantine = Quarantine.objects.filter(workspace=actor.workspace, id=quarantine_id).first()
    if quarantine is None:
        raise NotFound("There is no such quarantine.")
    return quarantine


def covered_by(quarantine: Quarantine) -> RecordQuerySet:
    """Corrected and hidden records count too, since a later decision can bring them back."""
    return Record.objects.filter(quarantine.criteria()).exclude(state=State.REJECTED)


@dataclass(frozen=True)
class Preview:
    records: RecordQuerySet
    counts: dict[str, int]
    readership: Readership


def preview(criteria: Criteria, *, actor: Actor) -> Preview:
    require_whole_workspace(actor)
    quarantine = criteria.as_quarantine(actor.workspace)
    records = covered_by(quarantine)
    now = timezone.now()
    counts = records.aggregate(
        records=Count("id"),
        active=Count("id", filter=has_status(Status.ACTIVE, now)),
        candidates=Count("id", filter=has_status(Status.CANDIDATE, now)),
        already_quarantined=Count("id", filter=Q(quarantine__isnull=False)),
        customers=Count("customer", distinct=True),
    )
    used = Derivation.objects.filter(input__in=records).values_list("input", flat=True)
    derived = Record.objects.filter(id__in=id_list(descendants(used))).exclude(quarantine.criteria())
    counts["derived"] = derived.with_status(Status.ACTIVE, now).count()
    return Preview(records, counts, who_recalled(actor.workspace, records))


def who_recalled_from(quarantine: Quarantine) -> Readership:
    """Decided records count too: an agent that got one may have acted on it."""
    records = Record.objects.filter(quarantine.criteria(), created_at__lte=quarantine.marked_at or timezone.now())
    return who_recalled(quarantine.workspace, records)
