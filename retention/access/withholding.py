"""What a customer is not shown: the records of a withheld purpose, and those that an officer held back."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q

from records.actor import Actor
from records.change import Change, change
from records.customers.merged import account_of
from records.errors import NotFound
from records.ledger.entry import Step
from records.ledger.replay import records_among, replays
from records.lineage import corrections_of
from records.lookup import get_record
from records.models import Access, Customer
from records.permissions import Permission
from records.purposes import declared_among
from records.writing.notes import checked_note
from retention.models.erasure import AccessRequest
from retention.models.requester import Withholding
from retention.reach import reach_of
from retention.requests.lookup import get_access_request

LOST_REASON = "Withheld again from the ledger after a restore. The reason was lost."


@dataclass(frozen=True)
class Withheld:
    purposes: frozenset[str]
    records: frozenset[UUID]  # with their earlier versions, corrections and derived records, which may quote them


def withheld_from(customer: Customer, request_id: UUID | None = None) -> Withheld:
    """From one request's copy. Without a request, from their own page, which must not give away what any copy omits."""
    customer = account_of(customer)
    purposes = _withheld_purposes(customer)
    by_officer = Withholding.objects.filter(record__customer=customer)
    if request_id:
        by_officer = by_officer.filter(request=request_id)
    named = customer.records.filter(Q(purpose__in=purposes) | Q(id__in=by_officer.values("record")))
    ids = set(named.values_list("id", flat=True))
    ids |= corrections_of(ids)
    return Withheld(purposes, reach_of(customer.workspace, ids).everything if ids else frozenset())


def withheld_by(request: AccessRequest) -> Withheld:
    return withheld_from(request.customer, request.id) if request.customer else Withheld(frozenset(), frozenset())


def _withheld_purposes(customer: Customer) -> frozenset[str]:
    workspace = customer.workspace
    names = set(workspace.purposes.filter(withheld=True).values_list("name", flat=True))
    if not names:
        return frozenset()
    # A restore may have brought a purpose back without its name, which only its uses still have.
    for rows in (customer.records, customer.transcripts, Access.objects.filter(customer_id=customer.id)):
        names.update(rows.order_by().values_list("purpose", flat=True).distinct())
    return frozenset(name for name, purpose in declared_among(workspace, names).items() if purpose.withheld)


def withhold(request_id: UUID, record_id: UUID, reason: str, *, actor: Actor) -> Withholding:
    actor.require(Permission.HANDLE_REQUESTS)
    reason = checked_note(reason, actor, required=True)
    with change(actor) as tx:
        request, record = get_access_request(actor, request_id), get_record(actor, record_id)
        if request.customer is None or record.customer != account_of(request.customer):
            raise NotFound("That record is not this customer's.")
        withholding, _ = request.withholdings.update_or_create(
            record=record, defaults={"reason": reason, "created_at": tx.now, "created_by": actor.id}
        )
        tx.ledger("withheld", request=request.id, record=record.id, by=actor.id)
        tx.audit("access.record_withheld", customer=record.customer_id, record=record.id, request=request.id)
    return withholding


def stop_withholding(request_id: UUID, record_id: UUID, *, actor: Actor) -> None:
    actor.require(Permission.HANDLE_REQUESTS)
    with change(actor) as tx:
        request, record = get_access_request(actor, request_id), get_record(actor, record_id)
        if request.withholdings.filter(record=record).delete()[0]:
            tx.ledger("included", request=request.id, record=record.id)
            tx.audit("access.record_included", customer=record.customer_id, record=record.id, request=request.id)


@replays("withheld")
def _withhold_again(tx: Change, step: Step) -> None:
    request = AccessRequest.objects.filter(workspace=tx.workspace, id=step.data["request"]).first()
    if request and (record := records_among(tx, [step.data["record"]]).first()):
        request.withholdings.get_or_create(
            record=record, defaults={"reason": LOST_REASON, "created_at": step.at, "created_by": step.data["by"]}
        )


@replays("included")
def _include_again(tx: Change, step: Step) -> None:
    own = Withholding.objects.filter(request__workspace=tx.workspace)
    own.filter(request=step.data["request"], record=step.data["record"]).delete()
