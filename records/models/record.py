from datetime import datetime
from typing import Self

from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from records import sight
from records.models.audit import ActorKind
from records.models.columns import Identified, JSONText
from records.models.customer import Customer, first_customer_column
from records.models.quarantine import Quarantine
from records.models.workspace import Workspace
from records.vocabulary import (
    GENERAL_PURPOSE,
    OUTDATING,
    TRUSTED_AUTHORITIES,
    Authority,
    Category,
    EndedBy,
    HiddenReason,
    Outcome,
    Replacement,
    StaleReason,
    State,
    Status,
)

# What the write policy said of a record. A reviewer's edit of a candidate is a new record, and no second write.
_IS_EDIT = Q(decided_at=F("created_at"), stored_at__lt=F("created_at"))
WRITTEN_AS: dict[str, Q] = {Outcome.ACCEPTED.value: Q(reasons=[]), Outcome.REVIEW.value: ~Q(reasons=[]) & ~_IS_EDIT}


# True of every record. Only a query that says so can use the indexes of `LIST_INDEXES`: with no statistics on these
# columns, a planner might otherwise take one of them where a customer's or a source's records are far fewer.
FOR_LISTS = Q(priority__gte=0)
# By column, the rows that its index holds. A write pays nothing for one that leaves it out.
LIST_INDEXES = {
    **dict.fromkeys(("category", "authority", "source_system"), Q()),
    "author_id": Q(author_id__isnull=False),
    "key": ~Q(key=""),
    "case": ~Q(case=""),
    "purpose": ~Q(purpose=GENERAL_PURPOSE),
}


def not_ended(at: datetime) -> Q:
    return Q(valid_until=None) | Q(valid_until__gt=at) & Q(valid_until__gt=F("valid_from"))


def not_stale(at: datetime) -> Q:
    return Q(stale_at=None) | Q(stale_at__gt=at)


def is_sensitive(kind: str = "") -> Q:
    """Labelled as this kind, or as any."""
    return Q(sensitive__contains=f'"{kind}"') if kind else ~Q(sensitive=[])


def has_status(status: str, now: datetime) -> Q:
    """`Record.status_at` as a filter."""
    accepted = Q(state=State.ACCEPTED)
    # Saying that it has an end lets the database use that column's index.
    ended = accepted & Q(valid_until__isnull=False) & (Q(valid_until__lte=now) | Q(valid_until=F("valid_from")))
    by_status: dict[str, Q] = {
        Status.CANDIDATE: Q(state=State.CANDIDATE),
        Status.REJECTED: Q(state=State.REJECTED),
        Status.SUPERSEDED: Q(state=State.CORRECTED) | ended & Q(ended_by=EndedBy.CHANGE),
        Status.EXPIRED: ended & ~Q(ended_by=EndedBy.CHANGE),
        Status.STALE: accepted & not_ended(now) & Q(stale_at__lte=now),
        Status.ACTIVE: accepted & not_ended(now) & not_stale(now),
    }
    return Q(hidden_at__isnull=False) if status == Status.HIDDEN else Q(hidden_at=None) & by_status[status]


class RecordQuerySet(models.QuerySet["Record"]):
    def with_status(self, status: str, now: datetime | None = None) -> Self:
        return self.filter(has_status(status, now or timezone.now()))


class RecordsInSight(models.Manager["Record"]):
    def get_queryset(self) -> RecordQuerySet:
        records, looking = RecordQuerySet(self.model, using=self._db), sight.current_sight()
        if looking and looking.purposes:
            return records.filter(purpose__in=[*looking.purposes, GENERAL_PURPOSE])
        return records


def _loose_link(to: str | type[models.Model], related_name: str) -> "models.ForeignKey":
    """A link that the workspace's lock keeps whole. A foreign key would cost a sweep one check for each row."""
    return models.ForeignKey(
        to, models.DO_NOTHING, null=True, blank=True, related_name=related_name, db_index=False, db_constraint=False
    )


class Record(Identified):
    # Scope
    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="records", db_index=False)
    customer = models.ForeignKey(Customer, models.PROTECT, null=True, related_name="records", db_index=False)
    first_customer = first_customer_column()
    case = models.CharField(max_length=255, blank=True)
    purpose = models.CharField(max_length=255, default=GENERAL_PURPOSE)

    # Content
    category = models.CharField(max_length=12, choices=Category.choices)
    key = models.CharField(max_length=500, blank=True)
    text = models.TextField()
    value = JSONText(null=True)
    metadata = JSONText(default=dict)
    schema_version = models.PositiveIntegerField(null=True)
    typed = models.BooleanField(default=False)  # a declared low field's value, with no room for prose
    content_digest = models.CharField(max_length=32)
    slot = models.BigIntegerField(null=True)  # a hash of scope, category and key
    sensitive = JSONText(default=list)  # its labels, from vocabulary.Sensitive
    labelled = models.BooleanField(default=False)  # false until screening has looked for those

    # Trust
    authority = models.CharField(max_length=10, choices=Authority.choices)
    verified = models.BooleanField(default=False)
    confidence = models.FloatField(null=True)
    source_system = models.CharField(max_length=255)
    source_ref = models.CharField(max_length=500)
    source_version = models.CharField(max_length=255, blank=True)
    source_excerpt = models.TextField(blank=True)
    # Other sources that said the same. Only records.writing.statements reads these two.
    also_said = JSONText(null=True)
    also_said_words = JSONText(null=True)
    author_kind = models.CharField(max_length=10, choices=ActorKind.choices)
    author_id = models.UUIDField(null=True)
    import_id = models.UUIDField(null=True)
    authority_stated = models.BooleanField(null=True)  # of an imported row: the file or the importer named it

    # Validity
    valid_from = models.DateTimeField()
    valid_until = models.DateTimeField(null=True)
    stated_until = models.DateTimeField(null=True)  # the end that it was written with
    ended_by = models.CharField(max_length=10, choices=EndedBy.choices, blank=True)

    # Review
    state = models.CharField(max_length=10, choices=State.choices)
    reasons = JSONText(default=list)  # codes from records.rules.reasons
    priority = models.PositiveSmallIntegerField(default=0)
    decided_at = models.DateTimeField(null=True)
    decided_by = models.UUIDField(null=True)
    corrected_at = models.DateTimeField(null=True)
    confirmed_at = models.DateTimeField(null=True)
    note = models.TextField(blank=True)  # the reason given for a rejection or a correction

    # Lineage. A candidate's `replaces` is only a proposal; `replaced_by` is what happened.
    replaces = _loose_link("self", "proposals")
    replacement = models.CharField(max_length=10, choices=Replacement.choices, blank=True)
    replaced_by = _loose_link("self", "predecessors")

    # Marks
    stale_at = models.DateTimeField(null=True)  # may lie ahead
    stale_reason = models.CharField(max_length=20, choices=StaleReason.choices, blank=True)
    quarantine = _loose_link(Quarantine, "records")
    hidden_at = models.DateTimeField(null=True)
    hidden_reason = models.CharField(max_length=10, choices=HiddenReason.choices, blank=True)
    hidden_with = models.UUIDField(null=True)  # the record whose forgetting hid this one
    delete_after = models.DateTimeField(null=True)  # the end of the grace period

    # Retention
    created_at = models.DateTimeField()
    stored_at = models.DateTimeField()  # where age counts from: a correction or an import keeps the first date
    last_recalled_at = models.DateTimeField(null=True)
    keep_until = models.DateTimeField(null=True)  # an operator's extension
    displaced_at = models.DateTimeField(null=True)  # when a merge ended it, or sent it to review
    # Of a record in which a phrase was replaced in bulk. Retention goes on treating it as it did the original.
    first_written_at = models.DateTimeField(null=True)
    was_verified = models.BooleanField(null=True)

    objects = RecordsInSight.from_queryset(RecordQuerySet)()

    class Meta:
        # A migration adds one more: accepted records of one slot never overlap in time.
        constraints = [
            models.CheckConstraint(
                condition=Q(valid_until=None) | Q(valid_until__gte=F("valid_from")), name="validity_runs_forward"
            ),
            models.CheckConstraint(condition=Q(state__in=State.values), name="known_state"),
            models.CheckConstraint(condition=Q(category__in=Category.values), name="known_category"),
            models.CheckConstraint(condition=Q(authority__in=Authority.values), name="known_authority"),
            models.CheckConstraint(
                condition=Q(key="", slot=None) | ~Q(key="") & Q(slot__isnull=False), name="a_key_has_a_slot"
            ),
        ]
        indexes = [
            models.Index(fields=["customer", "workspace"], name="record_by_customer"),
            models.Index(fields=["workspace", "created_at"], name="record_newest"),
            models.Index(fields=["workspace", "stored_at"], name="record_by_age"),
            models.Index(fields=["content_digest"], name="record_by_content"),
            models.Index(fields=["source_ref"], name="record_by_source"),
            models.Index(fields=["workspace"], condition=Q(also_said__isnull=False), name="record_also_said"),
            models.Index(fields=["workspace", "id"], condition=Q(labelled=False), name="record_to_label"),
            models.Index(
                fields=["workspace", "-priority", "created_at"], condition=Q(state=State.CANDIDATE), name="record_queue"
            ),
            models.Index(
                fields=["workspace", "state", "created_at"],
                condition=Q(state__in=[State.CANDIDATE, State.REJECTED, State.CORRECTED]),
                name="record_not_accepted",
            ),
            *(
                models.Index(fields=["workspace", name, "created_at"], condition=FOR_LISTS & rows, name=f"list_{name}")
                for name, rows in LIST_INDEXES.items()
            ),
            *(
                models.Index(fields=["workspace", "created_at"], condition=FOR_LISTS & rows, name=f"list_{name}")
                for name, rows in (("verified", Q(verified=True)), ("sensitive", is_sensitive()))
            ),
            # A write to a key reads neither its ended history nor all its candidates.
            models.Index(
                fields=["slot", "state", "valid_until"], condition=Q(slot__isnull=False), name="record_in_slot"
            ),
            models.Index(
                fields=["slot", "created_at", "id"], condition=Q(state=State.CANDIDATE), name="record_waiting_in_slot"
            ),
            *(
                models.Index(fields=[column], condition=Q(**{f"{column}__isnull": False}), name=f"record_{column}")
                for column in (
                    *("replaces", "replaced_by", "quarantine", "import_id"),
                    *("stale_at", "hidden_at", "valid_until"),
                )
            ),
        ]

    @property
    def is_vouched_for(self) -> bool:
        """By a reviewer, a system or staff. An import's default authority is nobody's word."""
        return self.verified or (self.authority in TRUSTED_AUTHORITIES and not self.has_assumed_authority)

    @property
    def has_assumed_authority(self) -> bool:
        return self.import_id is not None and not self.authority_stated

    @property
    def proposes_outdating(self) -> bool:
        """Whether it is only a copy for the queue: see records.writing.outdate."""
        return OUTDATING in self.reasons

    def has_ended(self, now: datetime) -> bool:
        return self.valid_until is not None and self.valid_until <= max(now, self.valid_from)

    def is_valid_at(self, at: datetime) -> bool:
        return self.valid_from <= at and (self.valid_until is None or at < self.valid_until)

    def is_stale_at(self, at: datetime) -> bool:
        return self.stale_at is not None and self.stale_at <= at

    def status_at(self, now: datetime) -> Status:
        if self.hidden_at:
            return Status.HIDDEN
        if self.state == State.CORRECTED:
            return Status.SUPERSEDED
        if self.state != State.ACCEPTED:
            return Status(self.state)
        if self.has_ended(now):
            return Status.SUPERSEDED if self.ended_by == EndedBy.CHANGE else Status.EXPIRED
        return Status.STALE if self.is_stale_at(now) else Status.ACTIVE

    @property
    def status(self) -> Status:
        return self.status_at(timezone.now())

    @property
    def superseded_by(self) -> Replacement | None:
        if self.state == State.CORRECTED:
            return Replacement.CORRECTION
        return Replacement.CHANGE if self.ended_by == EndedBy.CHANGE else None


for _name in sight.COVERED:
    setattr(Record, _name, sight.CoveredAttribute(getattr(Record, _name).field))


class Derivation(models.Model):
    """`derived` was made from `input`."""

    derived = models.ForeignKey(
        Record, models.DO_NOTHING, related_name="input_links", db_index=False, db_constraint=False
    )
    input = models.ForeignKey(Record, models.DO_NOTHING, related_name="derived_links", db_constraint=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["derived", "input"], name="one_link_per_input")]
