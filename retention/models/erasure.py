"""Privacy requests: to be erased, and to see what is held."""

from datetime import date, datetime
from itertools import filterfalse

from django.db import models
from django.db.models import Q
from django.utils import timezone

from records.models import ActorKind, Customer, Workspace
from records.models.columns import Identified, JSONText
from records.models.workspace import is_stand_in
from retention.requests.regimes import Regime, due_date


class PrivacyRequest(Identified):
    """What every request has: who opened it, and the clock that it runs against."""

    regime = models.CharField(max_length=10, choices=Regime.choices)
    days = models.PositiveIntegerField(null=True)  # for a regime of its own
    received_at = models.DateTimeField()
    due_on = models.DateField()
    extended_at = models.DateTimeField(null=True)
    reminded_for = models.DateField(null=True)  # the last reminder's day in the schedule
    opened_by_kind = models.CharField(max_length=10, choices=ActorKind.choices)
    opened_by = models.UUIDField(null=True)
    verified_at = models.DateTimeField(null=True)
    verified_by = models.UUIDField(null=True)
    closed_at = models.DateTimeField(null=True)
    closed_by = models.UUIDField(null=True)
    rejection_reason = models.TextField(blank=True)
    external_reference = models.CharField(max_length=255, blank=True, db_default="")  # the opener's own name for it

    workspace: "models.ForeignKey"

    class Meta:
        abstract = True

    @property
    def reference(self) -> str:
        """A short name for mail and lists. It is the id's random end, since ids begin with the time."""
        return self.id.hex[-8:].upper()

    @property
    def received(self) -> date | datetime:
        """As exactly as it is known: a member types in only the day."""
        is_typed = self.opened_by_kind == ActorKind.USER
        return self.received_at.astimezone(self.workspace.zone).date() if is_typed else self.received_at

    @property
    def can_be_extended(self) -> bool:
        return not (self.closed_at or self.extended_at) and self.days_left() >= 0

    @property
    def extended_due_on(self) -> date:
        return due_date(self.regime, self.received_at.astimezone(self.workspace.zone).date(), self.days, extended=True)

    def days_left(self, today: date | None = None) -> int:
        return (self.due_on - (today or timezone.localdate(timezone=self.workspace.zone))).days


class ErasureStatus(models.TextChoices):
    RECEIVED = "received"
    VERIFIED = "verified"
    RUNNING = "running"
    WAITING = "waiting"
    HELD = "held"
    COMPLETED = "completed"
    REJECTED = "rejected"


UNAPPROVED = (ErasureStatus.RECEIVED, ErasureStatus.VERIFIED)
UNDER_WAY = (ErasureStatus.RUNNING, ErasureStatus.WAITING, ErasureStatus.HELD)


class Step(models.TextChoices):
    """The job's steps, in order."""

    MENTIONS = "mentions", "Redact mentions"
    STORES = "stores", "Delete from every store"
    COPIES = "copies", "Delete outside copies"
    CHECK = "check", "Check every store again"
    DECISION = "decision", "Decide on what the check found"
    PURGE = "purge", "Clear the database's files"
    RECEIPT = "receipt", "Sign the receipt"


class ErasureRequest(PrivacyRequest):
    KIND, PERSON = "erasure", "subjects__customer"  # PERSON is what a list prefetches for `person`

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="erasure_requests", db_index=False)
    status = models.CharField(max_length=10, choices=ErasureStatus.choices, default=ErasureStatus.RECEIVED)
    identifiers = JSONText(default=dict)  # Identifiers; dropped once the check passes

    # Approval. Where a second person is required, the first approval waits in `proposal`, with its digest.
    approvals = JSONText(default=list)  # [{"kind", "id", "at"}]
    approved_digest = models.CharField(max_length=32, blank=True)
    approved_at = models.DateTimeField(null=True)
    proposal = JSONText(default=dict)  # {"choices", "approvals"}

    # What was decided: at the approval, and again whenever the check found more.
    decisions = JSONText(default=list)  # for the receipt: the counts and the approvals of each
    ticked = JSONText(default=list)  # the ids of the doubtful mentions to redact
    seen = JSONText(default=list)  # [(a doubtful mention's id, fingerprints of its words)]; dropped with `identifiers`
    other_people = JSONText(default=list)  # the rows of customers who were offered, and are someone else

    # The job
    step = models.CharField(max_length=10, choices=Step.choices, blank=True)  # the next one to run
    to_redact = JSONText(default=list)  # the ids of the mentions that are known, and not yet redacted
    to_delete = JSONText(default=list)  # the ids of others' records that go whole, and are not yet gone
    counts = JSONText(default=dict)  # {store: rows erased}
    held = JSONText(default=dict)  # {store: rows that a hold keeps}
    blocking_holds = JSONText(default=list)
    last_check = JSONText(default=dict)
    error = models.CharField(max_length=100, blank=True)  # the last failure's class: its message may quote content
    receipt = JSONText(null=True)
    answered_by = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")  # another that ran first

    class Meta:
        indexes = [
            models.Index(fields=["workspace", "due_on"], name="erasure_by_due_date"),
            models.Index(fields=["status"], condition=Q(closed_at=None), name="erasure_open"),
        ]

    @property
    def carried_out_by(self) -> "ErasureRequest":
        return self.answered_by or self

    @property
    def awaits_decision(self) -> bool:
        return self.step == Step.DECISION

    @property
    def contacts(self) -> list[str]:
        return [*self.identifiers.get("emails", ()), *self.identifiers.get("phones", ())]

    @property
    def has_lost_id(self) -> bool:
        """Whether a restore left only the fingerprint of one of its ids. Ask before the identifiers are dropped."""
        known = map(self.workspace.customer_fingerprint, filterfalse(is_stand_in, self.identifiers.get("ids", ())))
        return self.subjects.filter(kind=RequestSubject.Kind.ID).exclude(fingerprint__in=known).exists()

    @property
    def person(self) -> str:
        """Whom it is about: their name while a row has it, then their id, and in the end only a fingerprint."""
        subjects = [each for each in self.subjects.all() if each.kind == RequestSubject.Kind.ID]
        names = [customer.display_name for each in subjects if (customer := each.customer_if_stored)]
        if known := names or self.identifiers.get("ids"):
            return ", ".join(dict.fromkeys(known))
        if not subjects:  # several customers have the contact that it was opened by
            return self.answered_by.person if self.answered_by else next(iter(self.contacts), "Unknown customer")
        kind = "Unknown" if self.status == ErasureStatus.REJECTED else "Erased"
        return f"{kind} customer {subjects[0].fingerprint[:8]}"


class RequestSubject(models.Model):
    """One identifier of a request's person, as a keyed fingerprint: it finds the request once all else is gone."""

    class Kind(models.TextChoices):
        ID = "id"
        EMAIL = "email"
        PHONE = "phone"

    request = models.ForeignKey(ErasureRequest, models.CASCADE, related_name="subjects", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind.choices)
    fingerprint = models.CharField(max_length=32, db_index=True)
    # A loose link: the request outlives the customer's row.
    customer = models.ForeignKey(Customer, models.DO_NOTHING, null=True, related_name="+", db_constraint=False)
    matched = models.BooleanField(default=True)  # false for an id that only outside copies may know

    class Meta:
        constraints = [models.UniqueConstraint(fields=["request", "fingerprint"], name="one_row_per_identifier")]

    @property
    def customer_if_stored(self) -> Customer | None:
        try:
            return self.customer
        except Customer.DoesNotExist:
            return None


class AccessStatus(models.TextChoices):
    RECEIVED = "received"
    VERIFIED = "verified"
    COMPLETED = "completed"
    REJECTED = "rejected"


class AccessRequest(PrivacyRequest):
    KIND, PERSON = "access", "customer"

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="access_requests", db_index=False)
    status = models.CharField(max_length=10, choices=AccessStatus.choices, default=AccessStatus.RECEIVED)
    customer = models.ForeignKey(Customer, models.SET_NULL, null=True, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["workspace", "due_on"], name="access_request_by_due_date")]

    @property
    def person(self) -> str:
        return self.customer.display_name if self.customer else "A deleted customer"

    @property
    def closed_by_erasure(self) -> bool:
        """It was still open when its customer was erased. Nobody turned it down, though it is stored as rejected."""
        return self.status == AccessStatus.REJECTED and self.closed_by is None and self.customer_id is None

    @property
    def why_rejected(self) -> str:
        if self.closed_by_erasure:
            return "The customer was erased while this request was open, so nothing is left to give them."
        is_erased = self.status == AccessStatus.REJECTED and self.customer_id is None
        return self.rejection_reason or ("The reason was erased with the customer's data." if is_erased else "")


class PortalLink(Identified):
    """A link to a customer's own page. The address is this row's id, signed; without the row it opens nothing."""

    customer = models.ForeignKey(Customer, models.CASCADE, related_name="portal_links")
    regime = models.CharField(max_length=10, choices=Regime.choices, default=Regime.GDPR)  # if they ask for erasure
    created_by = models.UUIDField(null=True)
    created_at = models.DateTimeField()
    expires_at = models.DateTimeField()
