"""Applies the ledger's erasure entries to a restored database, from fingerprints and internal ids alone."""

from dataclasses import replace

from django.db.models import QuerySet

from records.change import Change
from records.customers.restored import from_ledger
from records.ledger.entry import Step
from records.ledger.replay import as_decided, records_among, replays
from records.models import Customer
from records.models.workspace import is_stand_in
from retention.connectors.announcements import announce_outcome
from retention.connectors.copies import restore_copies
from retention.erasure import steps
from retention.erasure.approval import answer_other_requests, save_progress
from retention.erasure.files import read_uploads
from retention.erasure.intake import restrict, turn_down
from retention.erasure.matching import Identifiers
from retention.erasure.people import identify
from retention.erasure.receipt import sign_for_answered
from retention.erasure.redaction import cut_again
from retention.erasure.reinstate import lift_marks
from retention.erasure.snapshot import IMPERSONAL_COLUMNS
from retention.erasure.target import Target
from retention.models.erasure import UNAPPROVED, ErasureRequest, ErasureStatus, RequestSubject
from retention.requests.lookup import LOST_REASON


@replays("restriction")
def _restrict_again(tx: Change, step: Step) -> None:
    """Leaves the request verified. A customer whom the backup lacks gets a stand-in, which refuses their writes."""
    if request := _restore_request(tx, step):
        for noted in step.data.get("customers", ()):
            request.subjects.filter(customer=noted["id"]).update(customer=from_ledger(tx, noted, step.at))
        request.identifiers["ids"] = list(_restrict_and_name(tx, request, step))
        request.save()
        restrict(tx, request, request.identifiers["ids"])


@replays("request_rejected")
def _reject_again(tx: Change, step: Step) -> None:
    if request := tx.workspace.erasure_requests.filter(id=step.data["request"], status__in=UNAPPROVED).first():
        with as_decided(tx, step) as then:
            turn_down(then, request, LOST_REASON)


@replays("erasure")
def _erase_again(tx: Change, step: Step) -> None:
    """Leaves the request at its outside copies: a later entry completes it, or else the job does."""
    request = _restore_request(tx, step)
    if request is None:
        return
    known = replace(Identifiers.load(request.identifiers), ids=_restrict_and_name(tx, request, step))
    request.identifiers = identify(tx.workspace, known).dump()
    answer_other_requests(tx, request)

    # The backup may have mentions that were deleted before the erasure, so that no entry redacts them.
    request.to_redact = [str(each.id) for each in Target.of(tx.workspace, request).mentions()]
    steps.redact(tx, request)
    read_uploads(Target.of(tx.workspace, request))  # under the lock, but nothing is served yet
    steps.shred(tx, request)
    save_progress(request)


@replays("redaction")
def _redact_again(tx: Change, step: Step) -> None:
    cut_again(tx, step.data["rows"])


@replays("reinstatement")
def _reinstate_again(tx: Change, step: Step) -> None:
    lift_marks(tx, step.data["request"], step.data["fingerprints"], step.at)


@replays("receipt")
def _restore_receipt(tx: Change, step: Step) -> None:
    if request := _restore_request(tx, step):
        request.step, request.receipt = "", step.data["receipt"]
        if request.status == ErasureStatus.COMPLETED:
            request.identifiers = {}
            restore_copies(tx, request.id, step.data["receipt"]["outside_copies"]["copies"])
        sign_for_answered(request)
        announce_outcome(tx, request)  # the first message may have been lost with the outbox
        save_progress(request)


def _restore_request(tx: Change, step: Step) -> ErasureRequest | None:
    """The request as the step saw it; or None if it is complete, and the job had only repeated itself."""
    columns = {
        name: ErasureRequest._meta.get_field(name).to_python(value)  # type: ignore[union-attr]
        for name, value in step.data["request"].items()
        if name in IMPERSONAL_COLUMNS
    }
    if ErasureRequest.objects.filter(id=columns["id"], status=ErasureStatus.COMPLETED).exists():
        return None
    # A record that the backup lacks would be counted as one that the erasure deleted.
    columns["to_delete"] = sorted(str(each.id) for each in records_among(tx, columns.get("to_delete", ())))
    columns["proposal"] = {}  # the backup may have a first approval that waited for its second
    request, _ = ErasureRequest.objects.update_or_create(id=columns.pop("id"), workspace=tx.workspace, defaults=columns)
    request.subjects.all().delete()
    RequestSubject.objects.bulk_create(RequestSubject(request=request, **each) for each in step.data["subjects"])
    return request


def _restrict_and_name(tx: Change, request: ErasureRequest, step: Step) -> tuple[str, ...]:
    """The request's ids, as far as they are known. A stand-in is none: a search for it would prove nothing."""
    customers = _find_customers(tx, request, step)
    customers.filter(restricted_at=None).update(restricted_at=step.at)
    named = (each.external_id for each in customers if not is_stand_in(each.external_id))
    return tuple(dict.fromkeys([*request.identifiers.get("ids", []), *named]))


def _find_customers(tx: Change, request: ErasureRequest, step: Step) -> QuerySet[Customer]:
    """An id that was swept and written anew has another row in the backup, which only its fingerprint finds."""
    everyone = Customer.objects.filter(workspace=tx.workspace)
    subjects = request.subjects.filter(kind=RequestSubject.Kind.ID)
    lost = {each.fingerprint for each in subjects.exclude(customer__in=everyone)}
    if lost:
        for row_id, external_id in everyone.filter(created_at__lte=step.at).values_list("id", "external_id"):
            if (fingerprint := tx.workspace.customer_fingerprint(external_id)) in lost:
                subjects.filter(fingerprint=fingerprint).update(customer=row_id)
    return everyone.filter(id__in=subjects.values("customer"))
