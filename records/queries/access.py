"""Fetching one object within an actor's reach. Out of reach and not there look the same."""

from datetime import datetime
from uuid import UUID

from records.actor import Actor
from records.errors import Conflict, Forbidden, Gone, NotFound
from records.models import ActorKind, Customer, ErasedCustomer, Record, RecordQuerySet, Workspace
from records.rules.inputs import clean_name
from records.rules.permissions import Permission
from records.rules.vocabulary import GENERAL_PURPOSE, Authority


def records_in_reach(actor: Actor) -> RecordQuerySet:
    records = Record.objects.filter(workspace=actor.workspace)
    if actor.purposes:
        records = records.filter(purpose__in=[*actor.purposes, GENERAL_PURPOSE])
    if actor.kind == ActorKind.CUSTOMER:
        return records.filter(customer=actor.customer)
    if actor.customer:
        return records.in_scope(actor.workspace.id, actor.customer.id, actor.purposes[0], actor.case)
    if not actor.can(Permission.RECALL):  # a source key knows only what sources wrote
        records = records.filter(authority=Authority.SYSTEM)
    return records.filter(source_system__in=actor.systems) if actor.systems else records


def get_record(actor: Actor, record_id: UUID) -> Record:
    record = records_in_reach(actor).select_related("customer").filter(pk=record_id).first()
    if record is None:
        raise NotFound("There is no such record. It may have been deleted.")
    return record


def get_record_to_change(actor: Actor, record_id: UUID) -> Record:
    record = get_record(actor, record_id)
    if actor.customer and record.customer is None:
        raise Forbidden("This record is shared. A token changes only its own customer's records.")
    if record.purpose == GENERAL_PURPOSE and not actor.may_change_general:
        raise Forbidden("This credential reads `general` records, and may not change them.", code="purpose_not_allowed")
    return record


def may_see_content(actor: Actor, record: Record, now: datetime) -> bool:
    """Operators read any record in reach; the others only what recall would give them."""
    restricted = record.customer is not None and record.customer.restricted_at is not None
    return actor.can(Permission.INSPECT) or (record.is_recallable(now) and not restricted)


def find_customer(workspace: Workspace, external_id: str) -> Customer | None:
    return Customer.objects.filter(workspace=workspace, external_id=clean_name("customer", external_id)).first()


def erased_mark(workspace: Workspace, external_id: str) -> ErasedCustomer | None:
    fingerprint = workspace.customer_fingerprint(external_id)
    return ErasedCustomer.objects.filter(workspace=workspace, fingerprint=fingerprint).first()


def check_open(customer: Customer | None, mark: ErasedCustomer | None = None) -> None:
    """Refuses to store anything about a customer who is erased or restricted."""
    if mark and mark.reinstated_at is None:
        raise Gone("This customer was erased, so nothing is stored about them. An operator can reinstate them.")
    if customer and customer.restricted_at:
        raise Conflict(
            "This customer asked to be erased, so nothing new is stored about them.", code="customer_restricted"
        )
