"""What a customer is not shown: the records of a withheld purpose, and those that an officer held back."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q

from records.customers.merged import account_of
from records.lineage import corrections_of
from records.models import Access, Customer
from records.purposes import declared_among
from retention.models.requester import Withholding
from retention.reach import reach_of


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


def _withheld_purposes(customer: Customer) -> frozenset[str]:
    workspace = customer.workspace
    names = set(workspace.purposes.filter(withheld=True).values_list("name", flat=True))
    if not names:
        return frozenset()
    # A restore may have brought a purpose back without its name, which only its uses still have.
    for rows in (customer.records, customer.transcripts, Access.objects.filter(customer_id=customer.id)):
        names.update(rows.order_by().values_list("purpose", flat=True).distinct())
    return frozenset(name for name, purpose in declared_among(workspace, names).items() if purpose.withheld)
