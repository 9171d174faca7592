"""An officer holds a record back from the copy of one access request."""

from uuid import UUID

from records.actor import Actor
from records.change import Change, change
from records.customers.merged import account_of
from records.errors import NotFound
from records.ledger.entry import Step
from records.ledger.replay import records_among, replays
from records.lookup import get_record
from records.permissions import Permission
from records.writing.notes import checked_note
from retention.models.erasure import AccessRequest
from retention.models.requester import Withholding
from retention.requests.lookup import get_access_request
from retention.withheld import Withheld, withheld_from

LOST_REASON = "Withheld again from the ledger after a restore. The reason was lost."


def withheld_by(request: AccessRequest) -> Withheld:
    return withheld_from(request.customer, request.id) if request.customer else Withheld(frozenset(), frozenset())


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
