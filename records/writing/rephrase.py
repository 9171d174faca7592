"""Correcting one phrase in records that nobody has read.

So the new record gains nothing: it has the original's author, authority, dates and doubts, and is not verified.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from records.change import Change
from records.content import comparable_value, text_from_value
from records.db.dialect import id_list
from records.errors import Problem, Refused
from records.models import Derivation, Record
from records.vocabulary import Outcome, Ruling, State
from records.writing import labels, policy
from records.writing.correct import keep_labels
from records.writing.draft import Draft
from records.writing.equals import keep_one
from records.writing.lasting import rule_in
from records.writing.phrases import Phrase
from records.writing.prefetch import Prefetched
from records.writing.propose import COPIED, propose
from records.writing.replace import apply_correction, pass_on_corrections
from records.writing.store import insert_records

_INHERITED = (
    *("author_kind", "author_id", "first_customer", "valid_until", "ended_by", "displaced_at"),
    *("confirmed_at", "stale_at", "stale_reason", "last_recalled_at"),
)


def rephrased(tx: Change, records: Sequence[Record], phrase: Phrase) -> dict[Record, Record | Problem]:
    """For each record that has the phrase: its unsaved successor, or why it cannot have one."""
    having = {old: content for old in records if (content := _new_content(old, phrase))}
    inputs = _inputs(list(having))
    drafts = {old: _draft(old, content, inputs[old.id]) for old, content in having.items()}
    known, grid = Prefetched(tx.workspace, list(drafts.values()), tx.now), policy.grid(tx.workspace.write_policy)
    results: dict[Record, Record | Problem] = {}
    for old, draft in drafts.items():
        try:
            results[old] = propose(tx, draft.cleaned(), known, grid, by_operator=True, keep_text=True).record
        except Problem as problem:
            results[old] = problem
    known.look_for([new for new in results.values() if isinstance(new, Record)])
    for old, new in results.items():
        # Words that were only corrected away may return: that is how a mistaken replacement is reversed.
        if isinstance(new, Record) and known.rulings.get(new.id, Ruling.CORRECTED) != Ruling.CORRECTED:
            results[old] = Refused("A person forgot or rejected the new words.", code="ruled_out")
    return results


def put_in_force(tx: Change, successors: dict[Record, Record], note: str) -> None:
    """Takes accepted records, each with what `rephrased` made of it."""
    inputs, told = _inputs(list(successors)), labels.with_note((), note)
    for old, new in successors.items():
        if inputs[old.id]:  # an input may just have been corrected
            old.refresh_from_db(fields=["stale_at", "stale_reason"])
        for name in _INHERITED:
            setattr(new, name, getattr(old, name))
        keep_labels(new, old)
        new.sensitive = labels.in_order(new.sensitive, told)
        new.first_written_at = old.first_written_at or old.created_at
        new.was_verified = old.verified or old.was_verified
        new.state, new.note, new.decided_by = State.ACCEPTED, note, tx.actor.id
        apply_correction(tx, new, old)
        insert_records([new], [Derivation(derived=new, input_id=each) for each in inputs[old.id]])
    pass_on_corrections(successors)
    keep_one(tx, successors.values())
    rule_in(tx, successors.values())
    tx.writes.extend([(new.category, new.authority, Outcome.ACCEPTED) for new in successors.values()])


def _new_content(old: Record, phrase: Phrase) -> tuple[str, object, str] | None:
    """Text, value and excerpt. A text that was made from the value is made again, so that its key stays."""
    value, excerpt = phrase.in_value(old.value), phrase.in_text(old.source_excerpt)
    was_made = old.value is not None and old.text == text_from_value(old.key, old.value)
    text = text_from_value(old.key, value) if was_made else phrase.in_text(old.text)
    is_same = (text, excerpt) == (old.text, old.source_excerpt)
    return None if is_same and comparable_value(value) == comparable_value(old.value) else (text, value, excerpt)


def _draft(old: Record, content: tuple[str, object, str], inputs: list[UUID]) -> Draft:
    new: dict[str, Any] = dict(zip(("text", "value", "source_excerpt"), content, strict=True))
    return Draft(
        **{name: getattr(old, name) for name in COPIED} | new,
        customer=old.customer.external_id if old.customer else None,
        valid_from=old.valid_from,
        valid_until=old.stated_until,
        derived_from=tuple(inputs),
    )


def _inputs(records: list[Record]) -> defaultdict[UUID, list[UUID]]:
    inputs = defaultdict(list)
    links = Derivation.objects.filter(derived__in=id_list(each.id for each in records))
    for derived, source in links.values_list("derived", "input"):
        inputs[derived].append(source)
    return inputs
