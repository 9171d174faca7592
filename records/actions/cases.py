"""Closing a case ends the validity of its records; retention decides when they go."""

from django.db.models import F, Q, Value
from django.db.models.functions import Greatest

from records.actions.change import change
from records.actor import Actor
from records.errors import NotFound
from records.models import ClosedCase, Record
from records.models.record import not_ended
from records.queries.access import find_customer
from records.rules.inputs import clean_name
from records.rules.permissions import Permission
from records.rules.vocabulary import EndedBy, State


def close_case(external_id: str, case: str, *, actor: Actor) -> int:
    """Returns how many records ended. Closing again, or for a customer who has nothing here, changes nothing."""
    actor.require(Permission.CLOSE_CASES)
    case = clean_name("case", case)
    with change(actor) as tx:
        customer = find_customer(tx.workspace, external_id)
        if customer is None:
            return 0
        _, is_new = ClosedCase.objects.get_or_create(customer=customer, name=case, defaults={"closed_at": tx.now})
        in_force = Q(state__in=[State.ACCEPTED, State.CANDIDATE]) & not_ended(tx.now)
        # What derives from these records belongs to the same case, and so ends with them.
        ended = Record.objects.filter(in_force, customer=customer, case=case).update(
            valid_until=Greatest(F("valid_from"), Value(tx.now)), ended_by=EndedBy.CASE
        )
        if is_new or ended:
            tx.audit("case.closed", customer=customer.id, count=ended)
    return ended


def reopen_case(external_id: str, case: str, *, actor: Actor) -> None:
    """Lets the case take new records. Those that ended with it stay ended."""
    actor.require(Permission.CLOSE_CASES)
    with change(actor) as tx:
        customer = find_customer(tx.workspace, external_id)
        if not customer or not customer.closed_cases.filter(name=clean_name("case", case)).delete()[0]:
            raise NotFound("This customer has no closed case of that name.", field="case")
        tx.audit("case.reopened", customer=customer.id)
