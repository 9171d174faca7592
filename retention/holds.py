"""Legal holds. One beats every policy and every erasure, and does not itself stop recall."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import OuterRef, Q, QuerySet, Subquery

from records.actor import Actor
from records.change import Change, change
from records.customers.details import find_customer
from records.customers.merged import account_of, former_rows
from records.customers.restored import from_ledger, id_of_copy, in_ledger, left_unmerged
from records.db.batches import chunks
from records.db.dialect import id_list
from records.errors import Invalid, NotFound
from records.jobs import enqueue
from records.ledger.entry import Step
from records.ledger.replay import replays
from records.lookup import get_record
from records.models import Customer, Record, Transcript, Workspace
from records.permissions import Permission
from records.vocabulary import HiddenReason
from records.writing.notes import checked_note
from retention.models import Hold
from retention.models.erasure import ErasureRequest

LOST_REASON = "Placed again from the ledger after a backup was restored. The ledger does not keep reasons."


@dataclass(frozen=True)
class Holds:
    """What some holds keep. Every deletion, redaction, forecast and page asks here.

    A hold on a record keeps that record. One on a customer keeps each of their records, and all else that is theirs.
    """

    rows: QuerySet[Hold]
    restricted: QuerySet[Customer] | None = None  # customers whose all is kept as well

    @classmethod
    def active(cls, workspace: Workspace) -> "Holds":
        return cls(Hold.objects.filter(workspace=workspace, released_at=None))

    @classmethod
    def against_sweeps(cls, workspace: Workspace) -> "Holds":
        """A restriction keeps as a hold does, but only from what time alone would delete."""
        return cls(cls.active(workspace).rows, Customer.objects.filter(workspace=workspace, paused_at__isnull=False))

    def concerning(self, customers: Iterable[UUID]) -> QuerySet[Hold]:
        """Those on these customers, or on one of their records."""
        return self.rows.filter(customer_id__in=customers)

    def keeping(self, customers: Iterable[UUID | None] = (), records: Iterable[UUID] = ()) -> QuerySet[Hold]:
        """Those that keep all of one of these customers, or name one of these records."""
        return self.rows.filter(Q(record_id=None, customer_id__in=customers) | Q(record_id__in=records))

    def customer_ids(self) -> QuerySet[Any]:
        """The customers of whom everything is kept."""
        return self.rows.filter(record_id=None).values_list("customer_id", flat=True)

    def keep_customer(self, column: str = "customer_id") -> Q:
        """A filter for the rows of any table that belong to those customers, safe to negate."""
        return reduce(or_, self._ways_to_keep_customers(column))

    def _ways_to_keep_customers(self, column: str = "customer_id") -> list[Q]:
        lists = [self.customer_ids()] + ([] if self.restricted is None else [self.restricted.values("id")])
        return [Q(**{f"{column}__isnull": False, f"{column}__in": ids}) for ids in lists]

    def former_ids(self) -> QuerySet[Any]:
        """The rows of ids that were merged into those customers. They have no records, but logs and details."""
        return Customer.objects.filter(self.keep_customer("merged_into_id")).values_list("id", flat=True)

    def ways_to_keep_records(self) -> list[Q]:
        """The parts of `keep_records`. As one filter they read every record, and each alone can use an index."""
        return [*self._ways_to_keep_customers(), Q(pk__in=self.rows.exclude(record_id=None).values("record_id"))]

    def keep_records(self) -> Q:
        """A filter for the records that are kept, safe to negate."""
        return reduce(or_, self.ways_to_keep_records())

    def record_ids(self) -> set[UUID]:
        first, *others = (
            Record.objects.filter(way).values_list("id", flat=True) for way in self.ways_to_keep_records()
        )
        return set(first.union(*others))

    def among(self, record_ids: Iterable[UUID]) -> frozenset[UUID]:
        if not (self.rows.exists() or (self.restricted is not None and self.restricted.exists())):
            return frozenset()
        kept = Record.objects.filter(self.keep_records()).values_list("id", flat=True)
        return frozenset(each for chunk in chunks(record_ids) for each in kept.filter(pk__in=id_list(chunk)))


def keeps_transcript(transcript: Transcript, **_: Any) -> bool:
    return Holds.active(transcript.workspace).keeping([transcript.customer_id]).exists()


class Blocked(NamedTuple):
    """What a release would let go on."""

    covered: int
    to_delete: int  # forgotten or erased records that no other hold keeps
    erasures: list[ErasureRequest]


def holds_of(actor: Actor) -> QuerySet[Any]:
    """Each with its customer's `external_id`, which is None for a shared record and once the customer is gone."""
    actor.require(Permission.INSPECT)
    owner = Customer.objects.filter(id=OuterRef("customer_id")).values("external_id")
    return Hold.objects.filter(workspace=actor.workspace).annotate(external_id=Subquery(owner))


def get_hold(actor: Actor, hold_id: UUID) -> Hold:
    if hold := holds_of(actor).filter(id=hold_id).first():
        return hold
    raise NotFound("There is no such hold.")


def blocked_by(hold: Hold) -> Blocked:
    covered = Record.objects.filter(Holds(Hold.objects.filter(id=hold.id)).keep_records(), customer=hold.customer_id)
    freed = covered.exclude(Holds(Holds.active(hold.workspace).rows.exclude(id=hold.id)).keep_records())
    erasures = ErasureRequest.objects.filter(workspace=hold.workspace, closed_at=None).order_by("due_on")
    return Blocked(
        covered.count(),
        freed.filter(hidden_reason=HiddenReason.HOLD).count(),
        list(erasures.filter(blocking_holds__contains=str(hold.id))),
    )


def place_hold(reason: str, *, actor: Actor, customer: str | None = None, record_id: UUID | None = None) -> Hold:
    actor.require(Permission.MANAGE_HOLDS)
    reason = checked_note(reason, actor, required=True)
    if (customer is None) == (record_id is None):
        raise Invalid.at("customer", "name either a `customer` or a `record`.")
    with change(actor) as tx:
        owner: Customer | None
        if record_id:
            owner = get_record(actor, record_id).customer
        elif (owner := find_customer(tx.workspace, customer or "")) is None:
            raise NotFound("No customer has that id.", field="customer")
        owner = owner and account_of(owner)
        hold = Hold.objects.create(
            workspace=tx.workspace,
            customer_id=owner.id if owner else None,
            record_id=record_id,
            reason=reason,
            placed_by=actor.id,
            placed_at=tx.now,
        )
        tx.ledger(
            "hold",
            hold_id=hold.id,
            customer_id=hold.customer_id,
            customer_fingerprint=tx.workspace.customer_fingerprint(owner.external_id) if owner else "",
            record_id=record_id,
            whole_customer=in_ledger(owner) if owner and not record_id else None,
            former_ids=[each.id for each in former_rows(owner)] if owner and not record_id else [],
            by=actor.id,
        )
        tx.audit("hold.placed", record=record_id, customer=hold.customer_id, hold=hold.id)
    return hold


def release_hold(hold_id: UUID, *, actor: Actor) -> Hold:
    """Queues the work that the hold blocked."""
    actor.require(Permission.MANAGE_HOLDS)
    with change(actor) as tx:
        hold = Hold.objects.filter(workspace=tx.workspace, pk=hold_id).first()
        if hold is None:
            raise NotFound("There is no such hold.")
        if hold.released_at is None:
            hold.released_at, hold.released_by = tx.now, actor.id
            hold.save(update_fields=["released_at", "released_by"])
            tx.ledger("release", hold_id=hold.id, by=actor.id)
            tx.audit("hold.released", record=hold.record_id, customer=hold.customer_id, hold=hold.id)
            enqueue("retention.resume_erasures")
            enqueue("retention.finish_forgetting")
    return hold


@replays("hold")
def _place_again(tx: Change, step: Step) -> None:
    apart = left_unmerged(tx, step.data.get("former_ids", []), step.data["hold_id"])
    owners = {step.data["hold_id"]: _customer_of(tx, step)} | {copy: each.id for copy, each in apart.items()}
    placed = {"record_id": step.data["record_id"], "reason": LOST_REASON, "placed_at": step.at}
    placed["placed_by"] = step.data.get("by")
    for hold_id, owner in owners.items():
        Hold.objects.get_or_create(workspace=tx.workspace, id=hold_id, defaults={"customer_id": owner, **placed})


@replays("release")
def _release_again(tx: Change, step: Step) -> None:
    active, released = Holds.active(tx.workspace).rows, step.data["hold_id"]
    copies = [pk for pk, owner in active.values_list("id", "customer_id") if pk == id_of_copy(released, owner)]
    active.filter(pk__in=[released, *copies]).update(released_at=step.at, released_by=step.data.get("by"))


def _customer_of(tx: Change, step: Step) -> UUID | None:
    """An id that was swept and written anew has another row in the backup, which only its fingerprint finds."""
    if whole := step.data.get("whole_customer"):
        return from_ledger(tx, whole, step.at).id
    noted = step.data["customer_id"] and UUID(step.data["customer_id"])
    customers = Customer.objects.filter(workspace=tx.workspace)
    if noted and not customers.filter(pk=noted).exists():
        for row_id, external_id in customers.values_list("id", "external_id"):
            if tx.workspace.customer_fingerprint(external_id) == step.data["customer_fingerprint"]:
                return row_id
    return noted
