"""Cutting a person out of the rows that mention them.

A cut is a place in a text, and the text is known by its fingerprint. So the ledger can make the same cuts in a
restored backup without holding a word of what was cut.
"""

from collections.abc import Collection
from typing import Any

from django.db.models import UniqueConstraint

from records.change import Change
from records.errors import Invalid
from records.models import Field
from records.validation import rewrite_strings
from records.writing.field_schemas import check_schema
from retention.destroy import Rewrite, redact_records
from retention.erasure.matching import cut
from retention.erasure.mentions import Mention
from retention.erasure.places import PLACES, RECORDS, Place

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
        tx.ledger("redaction", rows=rows)
    # A held record is handed over too: it has to leave recall until it can be redacted.
    _apply(tx, [(m.place, m.row, cuts[str(m.id)]) for m in due if m.place is RECORDS or not m.is_held])
    return [mention for mention in due if mention.is_held]


def cut_again(tx: Change, rows: list[tuple[str, str, Cuts]]) -> None:
    """Repeats a ledger entry's cuts. A text that has changed since, or was cut already, is left alone."""
    places = {place.name: place for place in PLACES}
    found = ((places[name], places[name].rows(tx.workspace).filter(pk=pk).first(), cuts) for name, pk, cuts in rows)
    _apply(tx, [(place, row, cuts) for place, row, cuts in found if row])


def _apply(tx: Change, changes: list[tuple[Place, Any, Cuts]]) -> None:
    redact_records(tx, {row: _rewriter(tx, cuts) for place, row, cuts in changes if place is RECORDS})
    for place, row, cuts in changes:
        if place is not RECORDS:
            _redact_row(tx, place, row, _rewriter(tx, cuts))


def _redact_row(tx: Change, place: Place, row: Any, rewrite: Rewrite) -> None:
    for column in place.columns:
        limit = place.model._meta.get_field(column).max_length  # type: ignore[union-attr]
        value = rewrite_strings(getattr(row, column), rewrite)
        setattr(row, column, value[:limit] if limit else value)
    _keep_apart(place, row)
    if place.model is Field:
        _keep_usable(row)
    row.save(update_fields=place.columns)
    tx.audit("mention.redacted", place=place.name, row=row.pk)


def _keep_apart(place: Place, row: Any) -> None:
    """Two names that had to differ may now read the same. The later one gets its row's id."""
    for constraint in place.model._meta.constraints:
        names = constraint.fields if isinstance(constraint, UniqueConstraint) else ()
        for column in set(names) & set(place.columns):
            same = place.model._default_manager.filter(**{name: getattr(row, name) for name in names})
            if same.exclude(pk=row.pk).exists():
                setattr(row, column, f"{getattr(row, column)[:200]} {row.pk.hex}")


def _keep_usable(field: Field) -> None:
    """A cut in a number or a pattern leaves no schema, and every write of the key would fail on it."""
    try:
        check_schema(field.schema)
    except Invalid:
        field.schema = {}


def _rewriter(tx: Change, cuts: Cuts) -> Rewrite:
    return lambda text: cut(text, map(tuple, cuts.get(tx.workspace.fingerprint("text", text), [])))
