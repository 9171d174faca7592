"""The signed account of an erasure: what went, what the check found, and what remains and why."""

from datetime import UTC, date, datetime, timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import Q

from records.actor import Actor
from records.change import Change
from records.db import deleted_bytes
from records.errors import Conflict
from retention.connectors.announcements import announce_outcome
from retention.connectors.status import declared_copies, receipt_lines
from retention.erasure import signing
from retention.erasure.intake import audit
from retention.erasure.snapshot import snapshot
from retention.models.erasure import ErasureRequest, ErasureStatus, RequestSubject
from retention.models.requester import Recipient
from retention.requests.lookup import get_erasure


def issue_receipt(tx: Change, request: ErasureRequest) -> None:
    """Ends the job. A request that a hold blocks gets a receipt too, which the final one replaces."""
    request.status = ErasureStatus.HELD if request.blocking_holds else ErasureStatus.COMPLETED
    request.closed_at = None if request.blocking_holds else tx.now
    request.step = ""
    request.receipt = signing.sign(_facts(tx, request), settings.RECEIPT_KEY)
    sign_for_answered(request)
    tx.ledger("receipt", receipt=request.receipt, **snapshot(request))
    audit(tx, request.status, request, records=request.counts["records"])
    announce_outcome(tx, request)


def sign_for_answered(request: ErasureRequest) -> None:
    """Each request that this one answered gets the same account, under its own law and due date."""
    facts = {name: part for name, part in request.receipt.items() if name != "signature"}
    for clock in facts.get("also_answers", ()):
        receipt = signing.sign(facts | clock | {"answered_by": facts["id"], "also_answers": []}, settings.RECEIPT_KEY)
        ErasureRequest.objects.filter(id=clock["id"], answered_by=request).update(receipt=receipt)


def get_receipt(request_id: UUID, *, actor: Actor) -> dict[str, Any]:
    request = get_erasure(actor, request_id)
    if receipt := request.receipt or request.carried_out_by.receipt:
        return receipt
    raise Conflict(f"This request is {request.status}, so it has no receipt.", code="no_receipt")


def _facts(tx: Change, request: ErasureRequest) -> dict[str, Any]:
    copies = receipt_lines(request.id)
    erased = {each["name"] for each in copies}
    unreached = [each.name for each in declared_copies(tx.workspace) if each.name not in erased]
    subjects = request.subjects.order_by("id").values("kind", "fingerprint", "matched")
    answered = ErasureRequest.objects.filter(answered_by=request).select_related("workspace").order_by("due_on", "id")
    waiting = {"mentions": len(request.to_redact), "mentioning_records": len(request.to_delete)}
    return {
        **_clock(tx, request),
        "status": str(request.status),
        "workspace": {"id": str(tx.workspace.id), "slug": tx.workspace.slug},
        "subject": list(subjects),
        "also_answers": [_clock(tx, each) for each in answered],
        "verified_at": _time(request.verified_at),
        "approvals": _approvals(request.approvals),
        "decisions": [each | {"approvals": _approvals(each["approvals"])} for each in request.decisions],
        "issued_at": _time(tx.now),
        "counts": request.counts,
        "held": request.held | {name: count for name, count in waiting.items() if count},
        "check": {
            "at": _time(datetime.fromisoformat(request.last_check["at"])),
            "searched_by": request.last_check["searched_by"],
            "found": request.last_check["found"],
        },
        "outside_copies": {"declared": bool(copies or unreached), "copies": copies},
        "remains": _remains(tx, request, unreached=unreached, any_declared=bool(copies or unreached)),
        "audit": {"sequence": tx.workspace.audit_sequence, "digest": tx.workspace.audit_digest},
    }


def _clock(tx: Change, request: ErasureRequest) -> dict[str, Any]:
    received = request.received
    return {
        "id": str(request.id),
        "regime": request.regime,
        "received_at": _time(received) if isinstance(received, datetime) else date.isoformat(received),
        "due_on": request.due_on.isoformat(),
        "extended": request.extended_at is not None,
        "late": tx.now.astimezone(tx.workspace.zone).date() > request.due_on,
    }


def _approvals(approvals: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """One for each approver. A request that the first release approved may hold one twice."""
    return list({each["id"]: each | {"at": _time(datetime.fromisoformat(each["at"]))} for each in approvals}.values())


def _remains(tx: Change, request: ErasureRequest, *, unreached: list[str], any_declared: bool) -> list[dict[str, Any]]:
    lines: list[dict[str, Any]] = []

    def add(code: str, detail: str, **more: Any) -> None:
        lines.append({"code": code, "detail": detail, **more})

    if request.blocking_holds:
        add(
            "legal_hold",
            "A legal hold keeps part of the data, out of recall, with the identifiers that are needed to finish. "
            "It is erased when the hold is released, and a final receipt replaces this one. "
            "Tokens, links, stored replies and import files still expire at their usual time.",
            holds=request.blocking_holds,
        )
    unmatched = request.subjects.filter(matched=False)
    earlier = RequestSubject.objects.filter(
        fingerprint__in=unmatched.values("fingerprint"),
        matched=True,
        request__workspace=tx.workspace,
        request__status=ErasureStatus.COMPLETED,
        request__answered_by=None,
    )
    if receipts := sorted({str(each) for each in earlier.values_list("request", flat=True)}):
        add("erased_before", "An id in this request had been erased by an earlier request.", receipts=receipts)
    if unmatched.exclude(fingerprint__in=earlier.values("fingerprint")).exists():
        add("nothing_matched", "An id in this request matched no customer here when the request was verified.")
    if request.last_check.get("id_lost"):
        add("id_lost", "A restore lost an id in this request, so outside copies were not searched for it.")
    if count := len(request.other_people):
        add(
            "other_people",
            "Customers who share an address, a number or an alias with this person stay if an operator decides that "
            f"they are someone else. Left as they were: {count:,}.",
            count=count,
        )
    if kept := request.last_check["mentions_kept"]:
        add(
            "mentions_kept",
            "Doubtful mentions elsewhere, such as a name that others may share, stay unless an operator ticks them. "
            f"Left as they were: {kept:,}.",
            count=kept,
        )
    if unreached:
        add("copies_not_reached", f"These outside copies were not erased: {', '.join(unreached)}.", copies=unreached)
    if not any_declared:
        add("no_outside_copies", "No outside copy was declared, so no other system was erased or checked.")
    again = "If one is restored, the erasure is applied again before anything is served."
    if (days := tx.workspace.backup_lifetime_days) is None:
        add("backups", f"Earlier backups hold the data, and their lifetime has not been stated. {again}", until=None)
    else:
        until = (tx.now + timedelta(days=days)).astimezone(tx.workspace.zone).date().isoformat()
        add("backups", f"Earlier backups hold the data until {until}, by their stated lifetime. {again}", until=until)
    if _has_address_for_notices(request):
        add("notice_address", "The address for notices to the requester stays until the last notice is sent.")
    lines += deleted_bytes.what_remains()
    add(
        "fingerprints",
        "Keyed fingerprints of the identifiers stay, to refuse later writes and to find this receipt. "
        "The audit log and the ledger keep internal ids, codes and counts.",
    )
    return lines


def _has_address_for_notices(request: ErasureRequest) -> bool:
    """Also of an access request that an erasure has closed, which no longer says whose it was."""
    theirs = Q(erasure=request) | Q(erasure__answered_by=request)
    closed_by_it = Q(access__customer=None, access__closed_at__gte=request.approved_at or request.received_at)
    return Recipient.objects.filter(theirs | closed_by_it, workspace=request.workspace).exists()


def _time(moment: datetime | None) -> str | None:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if moment else None
