"""A reviewer's word on which kinds a record holds."""

from collections.abc import Iterable
from uuid import UUID

from records.actor import Actor
from records.change import Change, change
from records.errors import Invalid
from records.ledger.entry import Step
from records.ledger.replay import records_among, replays
from records.lineage import earlier_versions, later_versions
from records.lookup import get_record_to_change
from records.models import Record
from records.permissions import Permission
from records.writing import labels
from records.writing.labelling import add_labels


def set_labels(record_id: UUID, kinds: Iterable[str], *, actor: Actor) -> Record:
    """A new label also goes to its other versions and to what was made from them. Removing one is for this alone."""
    actor.require(Permission.REVIEW)
    wanted = labels.checked(kinds)
    with change(actor) as tx:
        record = get_record_to_change(actor, record_id)
        field = tx.workspace.fields.filter(key=record.key).first()
        if field and (missing := labels.in_order(set(field.sensitive) - set(wanted))):
            raise Invalid.at("sensitive", f"its field labels every value as {missing[0]}. Change the field first.")
        if wanted != record.sensitive or not record.labelled:
            _set_labels(tx, record, wanted)
    return record


@replays("labelled")
def _set_labels_again(tx: Change, step: Step) -> None:
    for record in records_among(tx, [step.data["record"]]):
        _set_labels(tx, record, step.data["sensitive"])


def _set_labels(tx: Change, record: Record, wanted: list[str]) -> None:
    added, removed = set(wanted) - set(record.sensitive), set(record.sensitive) - set(wanted)
    add_labels({record.id, *earlier_versions([record.id]), *later_versions(record)}, added)
    record.sensitive, record.labelled = wanted, True
    record.save(update_fields=["sensitive", "labelled"])
    tx.ledger("labelled", record=record.id, sensitive=wanted)
    # Every member can read the audit log, so the event does not say which kinds.
    tx.audit("record.labelled", record=record.id, customer=record.customer_id, added=len(added), removed=len(removed))
