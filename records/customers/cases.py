"""Closing a case ends the validity of its records; retention decides when they go."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, F, Max, Q, QuerySet, Value
from django.db.models.functions import Greatest
from django.utils import timezone

from records.actor import Actor
from records.change import Change, change
from records.customers.details import find_customer
from records.customers.merged import check_not_merged
from records.customers.restored import from_ledger, in_ledger
from records.errors import NotFound
from records.ledger.entry import Step
from records.ledger.replay import replays
from records.models import ClosedCase, Customer, Record
from records.models.record import not_ended
from records.permissions import Permission
from records.validation import clean_name
from records.vocabulary import EndedBy, State

MAX_CASES = 50


@dataclass(frozen=True)
class Case:
    name: str
    records: int
    in_force: int  # what closing it would end
    closed_at: datetime | None


def cases_of(customer: Customer) -> list[Case]:
    """The most recently used ones, open before closed."""
    in_force = Q(state__in=[State.ACCEPTED, State.CANDIDATE]) & not_ended(timezone.now())
    used = (
        customer.records.exclude(case="")
        .values_list("case")
        .annotate(records=Count("id"), in_force=Count("id", filter=in_force))
        .alias(last_used=Max("created_at"))
        .order_by("-last_used")
    )
    closed = dict(customer.closed_cases.order_by("-closed_at").values_list("name", "closed_at"))
    cases = [Case(name, records, in_force, closed.pop(name, None)) for name, records, in_force in used]
    cases += [Case(name, 0, 0, closed_at) for name, closed_at in closed.items()]
    return sorted(cases, key=lambda case: case.closed_at is not None)[:MAX_CASES]


def close_case(external_id: str, case: str, *, actor: Actor) -> int:
    """Returns how many records ended. Closing again, or for a customer who has nothing here, changes nothing."""
    actor.require(Permission.CLOSE_CASES)
    case = clean_name("case", case)
    with change(actor) as tx:
        customer = find_customer(tx.workspace, external_id)
        if customer is None:
            return 0
        check_not_merged(customer)
        is_new, ended = _close(customer, case, tx.now)
        if is_new or ended:
            tx.ledger("case_closed", customer=in_ledger(customer), case=tx.workspace.stand_in(case))
            tx.audit("case.closed", customer=customer.id, count=ended)
    return ended


def _close(customer: Customer, case: str, at: datetime) -> tuple[bool, int]:
    """Returns whether it was open, and how many records ended."""
    is_new = not closing_of(customer, case).exists()
    if is_new:
        ClosedCase.objects.create(customer=customer, name=case, closed_at=at)
    in_force = Q(state__in=[State.ACCEPTED, State.CANDIDATE]) & not_ended(at)
    # What derives from these records belongs to the same case, and so ends with them.
    return is_new, Record.objects.filter(in_force, customer=customer, case=case).update(
        valid_until=Greatest(F("valid_from"), Value(at)), ended_by=EndedBy.CASE
    )


def closing_of(customer: Customer, case: str) -> QuerySet[ClosedCase]:
    return customer.closed_cases.filter(name__in=[case, customer.workspace.stand_in(case)])


def reopen_case(external_id: str, case: str, *, actor: Actor) -> None:
    """Lets the case take new records. Those that ended with it stay ended."""
    actor.require(Permission.CLOSE_CASES)
    with change(actor) as tx:
        customer, case = find_customer(tx.workspace, external_id), clean_name("case", case)
        check_not_merged(customer)
        if not customer or not closing_of(customer, case).delete()[0]:
            raise NotFound("This customer has no closed case of that name.", field="case")
        tx.ledger("case_reopened", customer=in_ledger(customer), case=tx.workspace.stand_in(case))
        tx.audit("case.reopened", customer=customer.id)


@replays("case_closed")
def _close_again(tx: Change, step: Step) -> None:
    customer = from_ledger(tx, step.data["customer"], step.at)
    _close(customer, _name_of(customer, step), step.at)


@replays("case_reopened")
def _reopen_again(tx: Change, step: Step) -> None:
    customer = from_ledger(tx, step.data["customer"], step.at)
    closing_of(customer, _name_of(customer, step)).delete()


def _name_of(customer: Customer, step: Step) -> str:
    names = {*customer.records.values_list("case", flat=True), *customer.closed_cases.values_list("name", flat=True)}
    return customer.workspace.name_behind(step.data["case"], sorted(names - {step.data["case"]}))
