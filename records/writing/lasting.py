"""A person's decision lasts: words that they forgot, rejected or corrected away wait for review when said again.

That holds for the customer, whatever the source, category, case or purpose, until a reviewer accepts those words.
"""

from collections.abc import Collection, Iterable

from records.change import Change
from records.customers.merged import former_ids_with_marks
from records.db.batches import chunks
from records.fingerprints import content_digest, ids_to_mark, owner_fingerprint, words_fingerprint
from records.ledger.entry import Step
from records.ledger.replay import replays
from records.models import Record, Tombstone
from records.vocabulary import Category, Ruling, State
from records.writing.reasons import priority


def rule_out(tx: Change, records: Iterable[Record], ruling: Ruling, *, sparing: Iterable[Record | None] = ()) -> None:
    """`sparing` are records that stay in force. A decision on their words was about something else, such as a date."""
    spared = {words_fingerprint(tx.workspace, each) for each in sparing if each}
    marked = {
        each: words for each in records if (words := words_fingerprint(tx.workspace, each)) and words not in spared
    }
    if marked:
        owners = {
            words: owner_fingerprint(tx.workspace, each, under)
            for each in marked
            for under in ids_to_mark(each)
            if (words := words_fingerprint(tx.workspace, each, under))
        }
        marks = [list(pair) for pair in owners.items()]
        _save(tx, marks, ruling)
        tx.ledger("ruled_out", marks=marks, ruling=ruling.value)
        _warn_reviewers(tx, marked, ruling)


def _warn_reviewers(tx: Change, decided: Collection[Record], ruling: Ruling) -> None:
    """The same words may be waiting in that scope already, under another category or authority."""
    digests = {content_digest(tx.workspace, each, category) for each in decided for category in Category.values}
    for chunk in chunks(digests):
        for each in Record.objects.filter(content_digest__in=chunk, state=State.CANDIDATE):
            if each not in decided and ruling not in each.reasons and not (each.typed or each.proposes_outdating):
                each.reasons = [ruling.value, *each.reasons]
                each.priority = priority(each.reasons)
                each.save(update_fields=["reasons", "priority"])


def rule_in(tx: Change, records: Collection[Record]) -> None:
    former = former_ids_with_marks(tx.workspace, (each.customer for each in records))
    said = [(each, under) for each in records for under in (None, *former[each.customer_id])]
    marks = sorted(filter(None, {words_fingerprint(tx.workspace, *each) for each in said}))
    if marks and _delete(tx, marks):
        tx.ledger("ruled_in", marks=marks)


@replays("ruled_out")
def _rule_out_again(tx: Change, step: Step) -> None:
    _save(tx, step.data["marks"], step.data["ruling"])


@replays("ruled_in")
def _rule_in_again(tx: Change, step: Step) -> None:
    _delete(tx, step.data["marks"])


def _save(tx: Change, marks: list[list[str]], ruling: str) -> None:
    rows = [
        Tombstone(workspace=tx.workspace, fingerprint=words, customer_fingerprint=owner, ruling=ruling)
        for words, owner in marks
    ]
    Tombstone.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["workspace", "fingerprint"], update_fields=["ruling"]
    )


def _delete(tx: Change, marks: list[str]) -> int:
    own = Tombstone.objects.filter(workspace=tx.workspace)
    return sum(own.filter(fingerprint__in=chunk).delete()[0] for chunk in chunks(marks))
