"""A customer's yes or no to a purpose. The row alone stops the use; this module also forgets what a no covers."""

from copy import copy
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from records.actor import Actor
from records.change import Change, change
from records.customers.details import check_open, erased_mark, find_customer, new_customer
from records.customers.merged import check_not_merged, former_rows
from records.customers.restored import claim, from_ledger, in_ledger, left_unmerged
from records.errors import Forbidden, Invalid, Refused
from records.extraction.job import abandon_waiting
from records.ledger.entry import Step
from records.ledger.replay import replays
from records.models import ActorKind, Announcement, ApiKey, Consent, Customer, Purpose
from records.outbox import announce_about
from records.permissions import Permission
from records.purposes import check_is_a_name, declared_among, find_purpose
from records.validation import MAX_KEY_LENGTH, check_time, clean_name
from retention.forget import Forgetting, forget_records, hide_for_grace

LOST_SOURCE = "Recorded again from the ledger after a backup was restored. The ledger does not keep sources."
CLOCKS_DIFFER_BY = timedelta(minutes=5)
_IN_LEDGER = ("id", "purpose_id", "given", "answered_at", "recorded_by_kind", "recorded_by", "merged_from")


@dataclass(frozen=True)
class Answered:
    consent: Consent
    forgetting: Forgetting


def record_answer(
    customer: str | None, purpose: str, given: bool, source: str, *, answered_at: datetime | None = None, actor: Actor
) -> Answered:
    """The answer with the latest date stands. One that is on file already is not added again."""
    actor.require(Permission.RECORD_CONSENT)
    if given and actor.kind == ActorKind.TOKEN:
        raise Forbidden("A token can only say no. The application or the customer records a yes.", field="given")
    external_id, name = actor.customer_named(customer), clean_name("purpose", purpose)
    source = clean_name("source", source, limit=MAX_KEY_LENGTH)
    check_time("answered_at", answered_at)
    if answered_at and answered_at > timezone.now() + CLOCKS_DIFFER_BY:
        raise Invalid.at("answered_at", "must not lie in the future.")
    if (own := _purposes_in_reach(actor)) and name not in own:
        raise Forbidden(
            f"This credential is limited to these purposes: {', '.join(own)}.",
            code="purpose_not_allowed",
            field="purpose",
        )
    with change(actor) as tx:
        declared = _answerable(tx, name, given)
        owner = _answering(tx, external_id, given)
        consent = Consent(
            customer=owner,
            purpose=declared,
            given=given,
            source=source,
            answered_at=min(answered_at or tx.now, tx.now),
            recorded_at=tx.now,
            recorded_by_kind=actor.kind,
            recorded_by=actor.id,
        )
        consent = _on_file(consent, is_dated=answered_at is not None) or add_answer(tx, consent)
        is_a_no_that_counts = consent.stands and not consent.given
        return Answered(consent, _forget_purpose(tx, consent) if is_a_no_that_counts else Forgetting())


def answers_of(actor: Actor) -> QuerySet[Consent]:
    """The history within the actor's reach. `stands` marks the answers that count."""
    if not actor.can(Permission.INSPECT):
        actor.require(Permission.RECORD_CONSENT)
    answers = Consent.objects.filter(purpose__workspace=actor.workspace).select_related("customer", "purpose")
    if actor.customer or actor.only_customer:
        answers = answers.filter(customer__external_id=claim(actor.workspace, actor.customer_named(None)))
    own = _purposes_in_reach(actor)
    return answers.filter(purpose__in=declared_among(actor.workspace, own).values()) if own else answers


def _purposes_in_reach(actor: Actor) -> list[str]:
    """Empty means any. A customer may say no to marketing in a talk about support, so a token has its key's."""
    if actor.kind == ActorKind.TOKEN:
        return ApiKey.objects.values_list("purposes", flat=True).get(id=str(actor.id))
    return list(actor.purposes)


def _answerable(tx: Change, name: str, given: bool) -> Purpose:
    if given:  # nobody can tell what they would agree to
        check_is_a_name(name)
    purpose = find_purpose(tx.workspace, name)
    if purpose is None:
        raise Refused(
            "purpose: is not declared, so there is nothing to answer.", code="undeclared_purpose", field="purpose"
        )
    if not given and not purpose.is_refusable:
        raise Refused(
            f"The basis of this purpose is {purpose.get_basis_display().lower()}, not the customer's choice, "
            "so a no cannot stop it. They can ask for a restriction or an erasure.",
            code="not_refusable",
            field="purpose",
        )
    return purpose


def _answering(tx: Change, external_id: str, given: bool) -> Customer:
    """A no is taken even from a customer who waits to be erased."""
    customer, mark = find_customer(tx.workspace, external_id), erased_mark(tx.workspace, external_id)
    check_not_merged(customer)
    check_open(customer if given else None, mark, despite_restriction=True)
    if customer is None:
        customer = new_customer(tx, external_id, mark)
        customer.save()
    return customer


def _history(consent: Consent) -> QuerySet[Consent]:
    return Consent.objects.filter(customer=consent.customer_id, purpose=consent.purpose_id)


def _on_file(new: Consent, *, is_dated: bool) -> Consent | None:
    """The answer that this one only repeats. A token cannot lengthen the history by saying no again and again."""
    alike = _history(new).filter(given=new.given)
    if new.recorded_by_kind == ActorKind.TOKEN and (standing := alike.filter(stands=True).first()):
        return standing
    return alike.filter(source=new.source, **{"answered_at": new.answered_at} if is_dated else {"stands": True}).first()


def add_answer(tx: Change, consent: Consent) -> Consent:
    """Files an unsaved answer, and tells of it. It forgets nothing."""
    _file(tx, consent)
    columns = {name: getattr(consent, name) for name in _IN_LEDGER}
    former_ids = [each.id for each in former_rows(consent.customer) if each.id != consent.merged_from]
    tx.ledger("consent", customer=in_ledger(consent.customer), former_ids=former_ids, **columns)
    tx.audit(
        "consent.given" if consent.given else "consent.withdrawn",
        customer=consent.customer_id,
        purpose=consent.purpose_id,
        consent=consent.id,
    )
    if consent.stands:
        announce_answer(tx, consent)
    return consent


def announce_answer(tx: Change, consent: Consent) -> None:
    kind = Announcement.Kind.CONSENT_GIVEN if consent.given else Announcement.Kind.CONSENT_WITHDRAWN
    announce_about(tx, kind, consent.customer_id, consent=consent.id)


def _file(tx: Change, consent: Consent) -> None:
    consent.stands = False
    consent.save()
    consent.stands = settle_history(_history(consent)) == consent
    if consent.stands and not consent.given:
        abandon_waiting(tx, consent.customer, consent.purpose.name, "no_consent")


def settle_history(history: QuerySet[Consent]) -> Consent | None:
    """Marks the one that stands, among one customer's answers for one purpose, and returns it."""
    latest = max(history, key=_rank, default=None)
    if latest and not latest.stands:
        history.filter(stands=True).update(stands=False)
        history.filter(id=latest.id).update(stands=True)
    return latest


def _rank(consent: Consent) -> tuple[Any, ...]:
    """A no that a merge brought along counts from the merge, so that it beats every yes before that."""
    is_brought = consent.merged_from is not None and not consent.given
    return consent.recorded_at if is_brought else consent.answered_at, consent.recorded_at, consent.id


def covered_by_a_no(customer: Customer, purpose: Purpose) -> list[UUID]:
    return list(customer.records.filter(purpose=purpose.name).values_list("id", flat=True))


def _forget_purpose(tx: Change, no: Consent) -> Forgetting:
    ids = covered_by_a_no(no.customer, no.purpose)
    if not ids:
        return Forgetting()
    if tx.actor.kind == ActorKind.TOKEN:
        return hide_for_grace(tx, ids)
    done = forget_records(tx, ids)
    tx.audit("records.forgotten", consent=no.id, **done.for_audit)
    return done


@replays("consent")
def _answer_again(tx: Change, step: Step) -> None:
    """What a no forgot has a step of its own."""
    columns = {name: Consent._meta.get_field(name).to_python(step.data[name]) for name in _IN_LEDGER}  # type: ignore[union-attr]
    is_declared = tx.workspace.purposes.filter(id=columns["purpose_id"]).exists()
    if is_declared and not Consent.objects.filter(id=columns["id"]).exists():
        customer = from_ledger(tx, step.data["customer"], step.at)
        consent = Consent(**columns, customer=customer, source=LOST_SOURCE, recorded_at=step.at)
        _file(tx, consent)
        if consent.stands:
            pass_to_unmerged(tx, consent, step.data.get("former_ids", []))


def pass_to_unmerged(tx: Change, standing: Consent, former_ids: list[str]) -> None:
    """For a replay. A former id that stays apart gets a copy of its account's no. A yes only takes that copy away."""
    for copy_id, former in left_unmerged(tx, former_ids, str(standing.id)).items():
        history = former.consents.filter(purpose=standing.purpose_id)
        history.filter(merged_from=standing.customer_id).delete()
        if standing.given:
            settle_history(history)
        else:
            _file(tx, copy_of(standing, copy_id, former, tx.now, merged_from=standing.customer_id))


def copy_of(answer: Consent, new_id: UUID, customer: Customer, now: datetime, *, merged_from: UUID | None) -> Consent:
    """Unsaved."""
    new = copy(answer)
    new.id, new._state.adding = new_id, True
    new.customer, new.merged_from, new.recorded_at = customer, merged_from, now
    return new
