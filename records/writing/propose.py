"""Turns a draft into an unsaved record, with every check that needs no other record."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from records.actor import Actor
from records.change import Change
from records.content import text_from_value
from records.customers.details import check_open, new_customer
from records.db.sql import unsaved
from records.errors import Conflict, Forbidden, Gone, Invalid, Refused
from records.fingerprints import content_digest, slot_number
from records.lookup import records_in_reach
from records.models import Customer, Field, Record
from records.tracing import run_named
from records.visibility import recallable_among
from records.vocabulary import GENERAL_PURPOSE, Category, Consequence, Outcome
from records.writing import field_schemas, labels, screening
from records.writing.draft import Draft, amended
from records.writing.policy import Cell, Claim, Grid, decide
from records.writing.prefetch import Prefetched
from records.writing.reasons import explain

COPIED = (
    *("category", "authority", "case", "purpose", "key", "text", "value", "metadata", "confidence"),
    *("source_system", "source_ref", "source_version", "source_excerpt", "import_id", "authority_stated"),
)


def not_recallable(inputs: set[UUID]) -> Refused:
    return Refused(
        f"derived_from: {min(inputs)} is not a record that this credential can recall now. Recall again.",
        code="input_not_recallable",
        field="derived_from",
    )


def usable_inputs(actor: Actor, derived: Record, ids: Sequence[UUID], now: datetime) -> list[Record]:
    inputs = list(records_in_reach(actor).filter(pk__in=ids))
    if missing := set(ids) - recallable_among(inputs, now):
        raise not_recallable(missing)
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


@dataclass(frozen=True)
class Proposal:
    draft: Draft
    record: Record
    field: Field | None
    claim: Claim


def authorise(draft: Draft, actor: Actor) -> Draft:
    """The cleaned draft, in the scope that the credential gives it."""
    draft = draft.cleaned()
    if draft.authority not in actor.authorities:
        raise Forbidden(
            f"This credential writes as {' or '.join(sorted(actor.authorities))}, not as {draft.authority}.",
            code="authority_not_allowed",
            field="authority",
        )
    actor.require_system(draft.source_system)
    if actor.customer and draft.customer is None:
        raise Forbidden("A token cannot write shared records.", code="customer_not_allowed", field="customer")
    if draft.customer is not None and (actor.customer or actor.only_customer):
        actor.customer_named(draft.customer)
    if draft.run:
        run_named(actor, draft.customer, draft.run)
    return amended(draft, purpose=actor.purpose_to_write(draft.purpose), case=actor.case_to_write(draft.case))


def propose(
    tx: Change, draft: Draft, known: Prefetched, grid: Grid, *, by_operator: bool = False, keep_text: bool = False
) -> Proposal:
    customer = _customer(tx, draft, known, by_operator)
    field = known.fields.get(draft.key)
    record = unsaved(
        Record,
        **{name: getattr(draft, name) for name in COPIED},
        workspace=tx.workspace,
        customer=customer,
        author_kind=tx.actor.kind,
        author_id=tx.actor.id,
        valid_from=draft.valid_from or draft.stored_at or tx.now,
        valid_until=draft.valid_until,
        stated_until=draft.valid_until,
        created_at=tx.now,
        stored_at=min(draft.stored_at or tx.now, tx.now),
    )
    if not draft.import_id:  # an undated row may have been imported before its end, and is then a duplicate
        check_dates(record)

    kinds = labels.in_order(draft.sensitive, field.sensitive if field else (), draft.guessed_kinds)
    record.sensitive, record.labelled = kinds, True
    claim = Claim(
        category=draft.category,
        authority=draft.authority,
        shared=customer is None,
        consequence=field.consequence if field else None,
        has_inputs=bool(draft.derived_from),
        secret=draft.secret,
        refused_kinds=labels.with_action(labels.KindAction.REFUSE, kinds, tx.workspace.sensitive_actions),
        reviewed_kinds=labels.with_action(labels.KindAction.REVIEW, kinds, tx.workspace.sensitive_actions),
        operator_correction=by_operator,
        imported=bool(draft.import_id),
    )
    _check_not_refused(claim, grid, field)
    if draft.category == Category.INSTRUCTION and not (draft.valid_until or draft.case):
        raise Invalid.at("valid_until", "an instruction is temporary, so it needs `valid_until`, or else a case.")

    value_only = grid[draft.category][draft.authority] == Cell.TYPED and not keep_text
    _settle_content(record, draft, field, value_only=value_only)
    record.content_digest, record.slot = content_digest(tx.workspace, record), slot_number(tx.workspace, record)
    suspicions: list[str] = []
    if claim.is_screened:  # of all that an agent will be shown, which the excerpt is not
        suspicions = screening.suspicions([record.text, *draft.shown_beside_text], tx.workspace.screened_terms)
    claim = amended(claim, typed=record.typed, suspicions=tuple(suspicions), quarantined=known.is_quarantined(record))
    return Proposal(draft, record, field, claim)


def refusal_of(kinds: Sequence[str]) -> Refused:
    named = ", ".join(kinds)
    return Refused(
        f"This workspace does not store sensitive data of this kind: {named}. Leave it out.", code="sensitive"
    )


def _customer(tx: Change, draft: Draft, known: Prefetched, by_operator: bool) -> Customer | None:
    if draft.customer is None:
        if draft.case:
            raise Invalid.at("case", "a case belongs to a customer, so a shared record has none.")
        return None
    mark = known.erased.get(draft.customer)
    # A record is often restricted because it is contested, so an operator can still correct it.
    check_open(known.customers.get(draft.customer), mark, despite_restriction=by_operator)
    if draft.customer not in known.customers:
        known.customers[draft.customer] = new_customer(tx, draft.customer, mark)
    customer = known.customers[draft.customer]
    known.permits.check(customer, draft.purpose)

    dates = [date for date in (draft.valid_from, draft.stored_at) if date]
    if customer.not_before and (min(dates) < customer.not_before if dates else draft.import_id):
        raise Gone(
            "This customer was erased and has come back. Only what is dated after the erasure is stored.",
            code="predates_erasure",
        )
    return customer


def _check_not_refused(claim: Claim, grid: Grid, field: Field | None) -> None:
    decision = decide(claim, grid)
    if decision.outcome == Outcome.REFUSED:
        code = decision.reasons[0]
        if code == "sensitive":
            raise refusal_of(claim.refused_kinds)
        detail = explain(code)
        if code == "owned_field" and field and field.owner:
            detail += f" The owner is {field.owner}."
        if code == "policy_refuse":
            detail = (
                f"The write policy takes no {claim.category} from {claim.authority} authority. Do not send it again."
            )
        raise Refused(detail, code=code)


def _settle_content(record: Record, draft: Draft, field: Field | None, *, value_only: bool) -> None:
    if draft.schema_version is not None and (field is None or draft.schema_version != field.schema_version):
        current = f"The field is at version {field.schema_version}." if field else "The key is not declared."
        raise Refused(f"schema_version: is unknown. {current}", code="unknown_schema_version", field="schema_version")
    if field and draft.value is None and draft.category == Category.TASK_STATE:
        raise Invalid.at("value", "task state with a declared schema needs a value.")
    if draft.value is None:
        return
    made = text_from_value(draft.key, draft.value)
    if field:
        field_schemas.check_value(field.schema, draft.value)
        record.schema_version = field.schema_version
        typed = field.consequence == Consequence.LOW and field_schemas.is_typed(field.schema, draft.value)
        record.typed = typed and (value_only or draft.text in ("", made))
    if record.typed and draft.text not in ("", made, draft.source_excerpt):
        record.source_excerpt = "\n".join(filter(None, [draft.source_excerpt, draft.text]))
    if record.typed or not draft.text:
        record.text = made


def check_dates(record: Record) -> None:
    if record.valid_until and record.valid_until <= record.valid_from:
        raise Invalid.at("valid_until", "must be later than the record's start, which by default is now.")


def check_case_is_open(record: Record, known: Prefetched) -> None:
    if (record.customer_id, record.case) in known.closed_cases:
        raise Conflict("This case is closed. Reopen it, or write without a case.", code="case_closed", field="case")
