"""Fetching one object within an actor's reach. Out of reach and not there look the same."""

from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from records.actor import Actor
from records.errors import Forbidden, NotFound
from records.models import ActorKind, Record, RecordQuerySet
from records.permissions import Permission
from records.sight import note_opened
from records.visibility import Scope, in_scope, kept_from_baseline
from records.vocabulary import GENERAL_PURPOSE, Authority, Way


def records_in_reach(actor: Actor) -> RecordQuerySet:
    actor.require(Permission.LOOK_UP)
    records = Record.objects.filter(workspace=actor.workspace)
    if actor.purposes:
        records = records.filter(purpose__in=[*actor.purposes, GENERAL_PURPOSE])
    if actor.only_customer:
        records = records.filter(Q(customer=None) | Q(customer__external_id=actor.only_customer))
    if actor.kind == ActorKind.CUSTOMER:
        return records.filter(customer=actor.customer)
    if actor.customer:
        scope = Scope(actor.workspace.id, actor.customer.external_id, actor.purposes[0], actor.case, timezone.now())
        return records.filter(in_scope(scope))
    if not actor.can(Permission.RECALL):  # a source key knows only what sources wrote
        records = records.filter(authority=Authority.SYSTEM)
    return records.filter(source_system__in=actor.systems) if actor.systems else records


def get_record(actor: Actor, record_id: UUID) -> Record:
    record = records_in_reach(actor).select_related("customer").filter(pk=record_id).first()
    if record is None:
        raise NotFound("There is no such record. It may have been deleted.")
    note_opened(record.customer_id, Way.RECORD)
    return record


def get_record_to_change(actor: Actor, record_id: UUID) -> Record:
    record = get_record_to_replace(actor, record_id)
    if kept_from_baseline(actor.run, [record]):
        raise Forbidden("This run does not get that record, so it leaves it as it is.", code="not_shown")
    return record


def get_record_to_replace(actor: Actor, record_id: UUID) -> Record:
    """For a change that goes through the write policy, which sends a baseline run's to review."""
    record = get_record(actor, record_id)
    if actor.customer and record.customer is None:
        raise Forbidden("This record is shared. A token changes only its own customer's records.")
    if actor.only_customer and record.customer is None:
        raise Forbidden("This record is shared, and the call is bound to one customer.", code="customer_not_allowed")
    if record.purpose == GENERAL_PURPOSE and not actor.may_change_general:
        raise Forbidden("This credential reads `general` records, and may not change them.", code="purpose_not_allowed")
    return record
