"""Applies the ledger's erasure entries to a restored database, from fingerprints and internal ids alone."""

from collections.abc import Callable
from dataclasses import replace

from records.actions.change import Change
from records.models import Customer
from retention.actions.copies import restore_copies
from retention.actions.erasure import steps
from retention.actions.erasure.approval import take_over_twins
from retention.actions.erasure.job import save_progress
from retention.actions.erasure.redaction import cut_again
from retention.actions.erasure.reinstate import lift_marks
from retention.actions.erasure.target import Target
from retention.ledger import Entry
from retention.models.erasure import ErasureRequest, ErasureStatus, RequestSubject
from retention.queries.people import identify
from retention.rules.mentions import Identifiers


def _erase_again(tx: Change, entry: Entry) -> None:
    """Leaves the request at its outside copies: a later entry completes it, or else the job does."""
    request = _restore_request(tx, entry)
    if request is None:
        return
    customers = _find_customers(tx, request, entry)
    Customer.objects.filter(id__in=[each.id for each in customers], restricted_at=None).update(restricted_at=entry.at)
    known = Identifiers.load(request.identifiers)
    ids = tuple(dict.fromkeys([*known.ids, *(each.external_id for each in customers)]))
    request.identifiers = identify(tx.workspace, replace(known, ids=ids)).dump()
    take_over_twins(tx, request)

    # The backup may have mentions that were deleted before the erasure, so that no entry redacts them.
    request.to_redact = [str(each.id) for each in Target.of(tx.workspace, request).mentions()]
    steps.redact(tx, request)
    # At the entry's time: that is the date before which a reinstated customer's data stays out.
    steps.shred(replace(tx, now=entry.at), request)
    save_progress(request)


def _restore_receipt(tx: Change, entry: Entry) -> None:
    if request := _restore_request(tx, entry):
        request.step, request.receipt = "", entry.data["receipt"]
        if request.status == ErasureStatus.COMPLETED:
            request.identifiers = {}
            restore_copies(tx, request.id, entry.data["receipt"]["outside_copies"]["copies"])
        save_progress(request)


def _restore_request(tx: Change, entry: Entry) -> ErasureRequest | None:
    """The request as the entry saw it; or None if it is complete, and the entry comes from a step that was repeated."""
    columns = {
        name: ErasureRequest._meta.get_field(name).to_python(value)  # type: ignore[union-attr]
        for name, value in entry.data["request"].items()
    }
    if ErasureRequest.objects.filter(id=columns["id"], status=ErasureStatus.COMPLETED).exists():
        return None
    request, _ = ErasureRequest.objects.update_or_create(id=columns.pop("id"), workspace=tx.workspace, defaults=columns)
    request.subjects.all().delete()
    RequestSubject.objects.bulk_create(RequestSubject(request=request, **each) for each in entry.data["subjects"])
    return request


def _find_customers(tx: Change, request: ErasureRequest, entry: Entry) -> list[Customer]:
    """An id that was swept and written anew has another row in the backup, which only its fingerprint finds."""
    everyone = Customer.objects.filter(workspace=tx.workspace)
    subjects = request.subjects.filter(kind=RequestSubject.Kind.ID)
    lost = {each.fingerprint for each in subjects.exclude(customer__in=everyone)}
    if lost:
        for row_id, external_id in everyone.filter(created_at__lte=entry.at).values_list("id", "external_id"):
            if (fingerprint := tx.workspace.customer_fingerprint(external_id)) in lost:
                subjects.filter(fingerprint=fingerprint).update(customer=row_id)
    return list(everyone.filter(id__in=subjects.values("customer")))


REPLAYERS: dict[str, Callable[[Change, Entry], None]] = {
    "erasure": _erase_again,
    "receipt": _restore_receipt,
    "redaction": lambda tx, entry: cut_again(tx, entry.data["rows"]),
    "reinstatement": lambda tx, entry: lift_marks(tx, entry.data["request"], entry.data["fingerprints"], entry.at),
}
