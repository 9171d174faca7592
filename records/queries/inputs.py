"""The records that a derived record is made from."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from records.actor import Actor
from records.errors import Refused
from records.models import Record
from records.queries.access import records_in_reach
from records.queries.closure import latest_version
from records.rules.vocabulary import GENERAL_PURPOSE


def usable_inputs(actor: Actor, derived: Record, ids: Sequence[UUID], now: datetime) -> list[Record]:
    inputs = list(records_in_reach(actor).recallable(now).filter(pk__in=ids, customer__restricted_at=None))
    if missing := set(ids) - {each.id for each in inputs}:
        raise Refused(
            f"derived_from: {min(missing)} is not a record that this credential can recall now. Recall again.",
            code="input_not_recallable",
            field="derived_from",
        )
    for each in inputs:
        if (
            each.customer_id not in (None, derived.customer_id)
            or each.case not in ("", derived.case)
            or each.purpose not in (GENERAL_PURPOSE, derived.purpose)
        ):
            raise Refused(
                f"derived_from: {each.id} has a narrower scope. "
                "Write this record for the same customer, case and purpose.",
                code="scope_too_wide",
                field="derived_from",
            )
    return inputs


def inputs_of(record: Record) -> list[Record]:
    return list(Record.objects.filter(derived_links__derived=record).order_by("valid_from", "id"))


def current_inputs(record: Record) -> list[Record]:
    """The latest version of each input. A rolling summary is the latest version of one of its own."""
    latest = {version.id: version for version in map(latest_version, inputs_of(record))}
    return [version for version in latest.values() if version.id != record.id]
