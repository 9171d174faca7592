"""What merging and its undo share: who may take part, and giving a record to another customer."""

from collections.abc import Iterable

from records.actor import Actor
from records.customers.details import check_open, erased_mark, find_customer
from records.errors import Conflict, NotFound
from records.fingerprints import content_digest, slot_number
from records.models import ClosedCase, Customer, Record, Run, Transcript, Workspace
from retention.holds import Holds

# Besides records, these rows move to the account, and back at an undo. Each has a `first_customer`.
FOLLOWING = (Transcript, ClosedCase, Run)
# Why each other table with a customer does not. A test fails on one that is in neither.
STAYING = {
    "records.Access": "says under which id a read was made",
    "records.Announcement": "tells of what happened under that id",
    "records.AuditEvent": "never changes",
    "records.Consent": "the answers that stand are copied",
    "records.Merge": "is the link itself",
    "records.Read": "is listed with the account's",
    "records.Restriction": "only lifted ones can be there",
    "records.Token": "is revoked",
    "retention.AccessRequest": "is answered for the account",
    "retention.Hold": "only released ones can be there",
    "retention.PortalLink": "is deleted",
    "retention.RequestSubject": "gains the other ids when it is verified",
}


def customer_called(actor: Actor, external_id: str, field: str) -> Customer:
    external_id = actor.customer_named(external_id)
    customer = find_customer(actor.workspace, external_id)
    if customer is None or customer.restricted_at:
        check_open(None, erased_mark(actor.workspace, external_id))
    if customer is None:
        raise NotFound(f"{field}: no customer has that id.", field=field)
    return customer


def check_free(workspace: Workspace, *customers: Customer) -> None:
    """Restrictions and holds are about a customer's records as they stand."""
    if any(each.is_restricted for each in customers):
        raise Conflict("One of these customers is restricted, so their records stay put.", code="customer_restricted")
    if Holds.active(workspace).concerning([each.id for each in customers]).exists():
        raise Conflict("A legal hold concerns one of these customers, so their records stay put.", code="held")


def hand_over(workspace: Workspace, records: Iterable[Record], owner: Customer) -> None:
    """In memory. A redacted key keeps its slot, or two that now read the same would start to replace each other."""
    for record in records:
        is_redacted = record.slot != slot_number(workspace, record)
        record.customer = owner
        record.content_digest = content_digest(workspace, record)
        record.slot = record.slot if is_redacted else slot_number(workspace, record)
