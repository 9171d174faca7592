"""Cutting a person out of the rows that mention them.

A cut is a place in a text, and the text is known by its fingerprint. So the ledger can make the same cuts in a
restored backup without holding a word of what was cut.
"""

from collections.abc import Callable, Collection
from typing import Any

from records.actions.change import Change
from records.rules.inputs import rewrite_strings
from retention import ledger
from retention.actions.destroy import redact_record
from retention.queries.mentions import PLACES, RECORDS, Mention, Place
from retention.rules.mentions import cut

Cuts = dict[str, list[Any]]  # {a text's fingerprint: [(start, end)]}


def redact_mentions(tx: Change, mentions: list[Mention], ticked: Collection[str]) -> list[Mention]:
    """Returns those that a hold keeps as they are."""
    cuts: dict[str, Cuts] = {}
    for mention in mentions:
        spans = mention.spans(ticked=str(mention.id) in ticked)
        if spans:
            cuts[str(mention.id)] = {tx.workspace.fingerprint("text", text): each for text, each in spans.items()}
    due = [mention for mention in mentions if str(mention.id) in cuts]
    if rows := [(each.place.name, each.id, cuts[str(each.id)]) for each in due if not each.is_held]:
        ledger.append(tx, "redaction", rows=rows)
    for mention in due:
        # A held record is handed over too: it has to leave recall until it can be redacted.
        if mention.place is RECORDS or not mention.is_held:
            _apply(tx, mention.place, mention.row, cuts[str(mention.id)])
    return [mention for mention in due if mention.is_held]


def cut_again(tx: Change, rows: list[tuple[str, str, Cuts]]) -> None:
    """Repeats a ledger entry's cuts. A text that has changed since, or was cut already, is left alone."""
    places = {place.name: place for place in PLACES}
    for name, row_id, cuts in rows:
        if row := places[name].rows(tx.workspace).filter(pk=row_id).first():
            _apply(tx, places[name], row, cuts)


def _apply(tx: Change, place: Place, row: Any, cuts: Cuts) -> None:
    rewrite = _rewriter(tx, cuts)
    if place is RECORDS:
        redact_record(tx, row, rewrite)
        return
    for column in place.columns:
        limit = place.model._meta.get_field(column).max_length  # type: ignore[union-attr]
        value = rewrite_strings(getattr(row, column), rewrite)
        setattr(row, column, value[:limit] if limit else value)
    row.save(update_fields=place.columns)
    tx.audit("mention.redacted", place=place.name, row=row.pk)


def _rewriter(tx: Change, cuts: Cuts) -> Callable[[str], str]:
    return lambda text: cut(text, map(tuple, cuts.get(tx.workspace.fingerprint("text", text), [])))
