"""An erasure request before its approval: opened, verified, extended or rejected."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Q

from records.actor import Actor
from records.change import Change, change
from records.contacts import bare_contact, split_entries
from records.customers.details import find_customer, new_customer
from records.customers.merged import with_merged_ids
from records.customers.restored import check_is_an_id, in_ledger
from records.errors import Conflict, Forbidden, Invalid, Problem, Refused, TooLarge
from records.models import Customer, ErasedCustomer
from records.models.workspace import is_stand_in
from records.permissions import Permission
from records.validation import clean_name
from records.writing.notes import checked_note
from retention.connectors.announcements import announce_outcome
from retention.erasure.matching import Identifiers
from retention.erasure.people import near_matches, who_wrote_from
from retention.erasure.snapshot import snapshot
from retention.models.erasure import UNAPPROVED, UNDER_WAY, ErasureRequest, ErasureStatus, RequestSubject
from retention.requests.clock import extend_clock, start_clock
from retention.requests.identifiers import fingerprint_of, kind_of
from retention.requests.lookup import for_ids, get_erasure, marks_of, require_status, restricted_fingerprints

MAX_IDENTIFIERS = 20
MAX_AT_ONCE = 500
Kind = RequestSubject.Kind


def open_erasure(
    customers: Sequence[str],
    regime: str,
    *,
    days: int | None = None,
    received_at: datetime | None = None,
    reference: str = "",
    contact: str | None = None,
    contacts: Sequence[str] = (),
    identity_verified: bool = False,
    insist: bool = False,
    actor: Actor,
) -> ErasureRequest:
    """`customers` are one person's ids; `contacts` are addresses and numbers that they wrote in with.

    A `contact` stands for the id of whoever has it. If several do, the request has no id until an officer picks.
    """
    actor.require(Permission.OPEN_ERASURE)
    if identity_verified or insist or contacts:
        actor.require(Permission.PROCESS_REQUESTS)
    with change(actor) as tx:
        person = _person(actor, customers, contact, contacts)
        clock = start_clock(tx, regime, days, received_at, reference)
        if first := _first_of_its_reference(tx, person, regime, clock["external_reference"]):
            if identity_verified and first.status == ErasureStatus.RECEIVED:
                _verify(tx, first)
            return first
        known = _known_customers(tx, person.ids, insist=insist)
        for other in for_ids(tx.workspace, person.ids):
            if other.status in UNDER_WAY:
                raise Conflict("This customer is already being erased.", code="erasure_under_way", request=other.id)
            # An agent or a customer who asks again has the same request, with its first due date.
            is_repeat = (other.opened_by, other.regime, other.identifiers) == (actor.id, regime, person.dump())
            if is_repeat and not (received_at or reference or actor.can(Permission.PROCESS_REQUESTS)):
                return other
        request = ErasureRequest.objects.create(identifiers=person.dump(), **clock)
        RequestSubject.objects.bulk_create(
            RequestSubject(
                request=request,
                kind=Kind.ID,
                fingerprint=tx.workspace.customer_fingerprint(each),
                customer=known.get(each),
                matched=each in known,
            )
            for each in person.ids
        )
        note_contacts(request, person)
        audit(tx, "opened", request, regime=regime, due_on=request.due_on.isoformat())
        if identity_verified:
            _verify(tx, request)
        return request


def open_erasures(
    customers: Sequence[str], regime: str, *, actor: Actor, **options: Any
) -> list[ErasureRequest | Problem]:
    """One request for each id, as each is another person. A refused id does not stop the rest."""
    actor.require(Permission.HANDLE_REQUESTS)
    if len(customers) > MAX_AT_ONCE:
        raise TooLarge(f"customers: more than {MAX_AT_ONCE} ids. Send them in parts.", field="customers")
    with change(actor) as tx:  # a fault in what they share is said once
        start_clock(tx, regime, options.get("days"), options.get("received_at"))
    results: list[ErasureRequest | Problem] = []
    for customer in customers:
        try:
            with change(actor) as tx:
                if other := for_ids(tx.workspace, [clean_name("customer", customer)]).first():
                    raise Conflict("This customer has an open request.", code="request_open", request=other.id)
                results.append(open_erasure([customer], regime, actor=actor, **options))
        except Problem as problem:
            results.append(problem)
    return results


def verify_identity(request_id: UUID, *, actor: Actor) -> ErasureRequest:
    """From here nothing of the customer's is recalled, and nothing new is stored."""
    actor.require(Permission.PROCESS_REQUESTS)
    with change(actor) as tx:
        request = get_erasure(actor, request_id)
        require_status(request, ErasureStatus.RECEIVED)
        _verify(tx, request)
        return request


def extend_erasure(request_id: UUID, *, actor: Actor) -> ErasureRequest:
    actor.require(Permission.HANDLE_REQUESTS)
    with change(actor) as tx:
        request = get_erasure(actor, request_id)
        extend_clock(tx, request)
        return request


def reject_erasure(request_id: UUID, reason: str, *, actor: Actor) -> ErasureRequest:
    """Lifts the restriction, unless another verified request stands."""
    actor.require(Permission.HANDLE_REQUESTS)
    reason = checked_note(reason, actor, required=True)
    with change(actor) as tx:
        request = get_erasure(actor, request_id)
        require_status(request, *UNAPPROVED)
        turn_down(tx, request, reason)
        tx.ledger("request_rejected", request=request.id, by=actor.id)
        return request


def turn_down(tx: Change, request: ErasureRequest, reason: str) -> None:
    request.status, request.rejection_reason, request.identifiers = ErasureStatus.REJECTED, reason, {}
    request.closed_at, request.closed_by, request.proposal = tx.now, tx.actor.id, {}
    request.save()
    lifted = request.subjects.exclude(fingerprint__in=restricted_fingerprints(tx.workspace))
    Customer.objects.filter(id__in=lifted.values("customer")).update(restricted_at=None)
    audit(tx, "rejected", request)
    announce_outcome(tx, request)
    # The rows that verification made for unknown ids: one left behind would let an erased id be written again.
    marks = marks_of(request).filter(reinstated_at=None).values("fingerprint")
    stand_ins = lifted.filter(Q(matched=False) | Q(fingerprint__in=marks)).values("customer")
    Customer.objects.filter(id__in=stand_ins, consents=None, restrictions=None).delete()


def audit(tx: Change, what: str, request: ErasureRequest, **details: Any) -> None:
    """One event for each of the person's ids, so that each one's history shows it."""
    customers = request.subjects.filter(kind=Kind.ID).values_list("customer", flat=True)
    for customer in set(customers) or [None]:
        tx.audit(f"erasure.{what}", customer=customer, request=request.id, **details)


def restrict(tx: Change, request: ErasureRequest, ids: Sequence[str]) -> None:
    """Makes these ids the request's. From here nothing of theirs is recalled or stored."""
    for external_id in ids:
        # An id that matches nobody gets a row too, since the row is what refuses writes.
        fingerprint = tx.workspace.customer_fingerprint(external_id)
        mark = ErasedCustomer.objects.filter(workspace=tx.workspace, fingerprint=fingerprint).first()
        stored = find_customer(tx.workspace, external_id)
        if stored is None and is_stand_in(external_id):
            continue  # its row has the id again, or is gone
        customer, is_new = stored or new_customer(tx, external_id, mark), stored is None
        if is_new:
            customer.save()
        Customer.objects.filter(id=customer.id, restricted_at=None).update(restricted_at=tx.now)
        is_unknown = is_new or RequestSubject.objects.filter(customer=customer, matched=False).exists()
        request.subjects.update_or_create(
            kind=Kind.ID, fingerprint=fingerprint, defaults={"customer": customer, "matched": not is_unknown}
        )


def note_restriction(tx: Change, request: ErasureRequest) -> None:
    customers = tx.workspace.customers.filter(id__in=request.subjects.values("customer"))
    tx.ledger("restriction", **snapshot(request), customers=list(map(in_ledger, customers)))


def note_contacts(request: ErasureRequest, person: Identifiers) -> None:
    """So that the request can be found by an address or a number after the erasure."""
    RequestSubject.objects.bulk_create(
        (
            RequestSubject(request=request, kind=kind, fingerprint=fingerprint_of(request.workspace, kind, contact))
            for kind, contacts in ((Kind.EMAIL, person.emails), (Kind.PHONE, person.phones))
            for contact in contacts
        ),
        ignore_conflicts=True,
    )


def _person(actor: Actor, customers: Sequence[str], sole_contact: str | None, contacts: Sequence[str]) -> Identifiers:
    split = split_entries("contacts", (clean_name("contacts", each) for each in contacts[:MAX_IDENTIFIERS]))
    for field, values in (("customers", customers), ("contacts", contacts), ("contacts", split)):
        if len(values) > MAX_IDENTIFIERS:
            raise Invalid.at(field, f"has more than {MAX_IDENTIFIERS} items. A request is about one person.")
    if sole_contact is None:
        ids = tuple(dict.fromkeys(map(actor.customer_named, customers))) or (actor.customer_named(None),)
    elif actor.customer or actor.only_customer:
        raise Forbidden("This call is bound to one customer.", code="customer_not_allowed", field="contact")
    elif customers:
        raise Invalid.at("contact", "goes instead of `customer`, not with it.")
    else:
        sole_contact = clean_name("contact", sole_contact)
        found = who_wrote_from(actor.workspace, sole_contact)
        ids, split = (found[0].external_id,) if len(found) == 1 else (), [sole_contact, *split]
    by_kind: dict[str, list[str]] = {kind: [] for kind in Kind.values}
    for contact in dict.fromkeys(map(bare_contact, split)):
        by_kind[kind_of(contact)].append(contact)
    if by_kind[Kind.ID]:
        raise Invalid.at("contacts", f"“{by_kind[Kind.ID][0]}” is neither an e-mail address nor a phone number.")
    return Identifiers(ids, tuple(by_kind[Kind.EMAIL]), tuple(by_kind[Kind.PHONE]))


def _first_of_its_reference(tx: Change, person: Identifiers, regime: str, reference: str) -> ErasureRequest | None:
    """A system that sends its open request again has the same one, with its first due date."""
    if not reference:
        return None
    own = tx.workspace.erasure_requests.filter(closed_at=None, opened_by=tx.actor.id, regime=regime)
    kinds: list[tuple[str, str]] = [(Kind.ID, each) for each in person.ids] or [
        (kind_of(each), each) for each in person.emails + person.phones
    ]
    for kind, identifier in kinds:
        own = own.filter(subjects__fingerprint=fingerprint_of(tx.workspace, kind, identifier))
    return own.filter(external_reference=reference).first()


def _known_customers(tx: Change, ids: Sequence[str], *, insist: bool) -> dict[str, Customer]:
    known = {each: customer for each in ids if (customer := find_customer(tx.workspace, each))}
    for each in set(ids) - known.keys():
        check_is_an_id(each)
    unknown = next((each for each in ids if each not in known), None)
    if unknown is None or insist:
        return known
    detail, extra = f"No customer has the id “{unknown}”.", {}
    if tx.actor.can(Permission.PROCESS_REQUESTS):
        marks = ErasedCustomer.objects.filter(workspace=tx.workspace, reinstated_at=None)
        if mark := marks.filter(fingerprint=tx.workspace.customer_fingerprint(unknown)).first():
            detail = f"The customer “{unknown}” was erased on {mark.erased_at.astimezone(tx.workspace.zone):%Y-%m-%d}."
        detail += " Insist only if an outside copy may know it."
    if tx.actor.can(Permission.HANDLE_REQUESTS):
        extra = {"near_matches": near_matches(tx.workspace, unknown)}
    raise Refused(detail, code="unknown_customer", field="customer", **extra)


def _ids_now(tx: Change, request: ErasureRequest, ids: list[str]) -> list[str]:
    """A customer for whom it was opened by a stand-in may have their id again."""
    rows = tx.workspace.customers.filter(id__in=request.subjects.values("customer"))
    names = list(rows.values_list("external_id", flat=True)) if any(map(is_stand_in, ids)) else []
    return [tx.workspace.name_behind(each, names) for each in ids]


def _verify(tx: Change, request: ErasureRequest) -> None:
    if ids := request.identifiers.get("ids"):
        request.identifiers["ids"] = list(with_merged_ids(tx.workspace, _ids_now(tx, request, ids)))
    restrict(tx, request, request.identifiers.get("ids", []))
    request.status, request.verified_at, request.verified_by = ErasureStatus.VERIFIED, tx.now, tx.actor.id
    request.save()
    note_restriction(tx, request)
    audit(tx, "verified", request)
