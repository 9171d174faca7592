"""A record's contract, in plain words."""

from django.utils import timezone

from records.models import Record
from records.visibility import unmet_conditions
from records.vocabulary import Authority, Category, State, Status

CATEGORIES: dict[str, str] = {
    Category.FACT: "Something that is so.",
    Category.PREFERENCE: "How they like things done.",
    Category.INSTRUCTION: "What to do for a limited time, or in one case.",
    Category.OBSERVATION: "Something that was noticed. It binds nobody.",
    Category.TASK_STATE: "How far a task has got.",
    Category.SUMMARY: "A digest of other records, good only while they are.",
    Category.PROCEDURE: "How something is done.",
}
AUTHORITIES: dict[str, str] = {
    Authority.SYSTEM: "A system of record stands behind it.",
    Authority.STAFF: "A member of staff stands behind it.",
    Authority.CUSTOMER: "It is the customer's own word.",
    Authority.TOOL: "A tool reported it.",
    Authority.MODEL: "A model inferred it.",
}


def standing(record: Record) -> str:
    """Whether agents get the record now, and if not, why."""
    if unmet := unmet_conditions([record]).get(record.id):
        return _with_advice(record) or f"Agents do not get it. {unmet.reason_for(record)}"
    if record.typed or record.is_vouched_for:
        return "Agents can recall it, and it may be in the profile."
    return "Agents can recall it. It stays out of the profile, since it is free text that nobody has vouched for."


def _with_advice(record: Record) -> str:
    """For a record that agents do not get: what would change that, where there is more to say than the reason."""
    status = record.status
    if status == Status.HIDDEN:
        return f"Agents do not get it. {record.get_hidden_reason_display()}."
    if record.quarantine_id:
        return "Agents do not get it at any date, since it is in quarantine."
    if status == Status.CANDIDATE:
        return "Agents do not get it until a reviewer approves it."
    if status == Status.REJECTED:
        return "Agents do not get it. A reviewer rejected it."
    if record.state == State.CORRECTED:
        return "Agents do not get it at any date, since it was corrected."
    if status == Status.STALE:
        return f"Agents do not get it until a reviewer settles it. {record.get_stale_reason_display()}."
    if status != Status.ACTIVE:
        return f"Agents no longer get it. {record.get_ended_by_display() or 'Its validity has ended'}."
    if record.customer and record.customer.restricted_at:
        return "Agents do not get it, since the customer has asked to be erased."
    if record.valid_from > timezone.now():
        return "Agents will get it once its validity begins."
    return ""


def why_not_correctable(record: Record) -> str:
    """Empty if an operator may try. It only spares them a form that the action would refuse."""
    if record.authority == Authority.SYSTEM:
        return f"It comes from a system of record. Correct it there: {record.source_system}, {record.source_ref}."
    if record.state != State.ACCEPTED or record.hidden_at:
        return f"Only an accepted record can be corrected, and this one is {record.status}."
    if record.quarantine_id:
        return "It is in quarantine. Release or reject it first."
    return ""
