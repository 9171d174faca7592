"""A person's decision lasts: words that they forgot, rejected or corrected away wait for review when said again.

That holds for the customer, whatever the source, category, case or purpose, until a reviewer accepts those words.
"""

from collections.abc import Iterable

from records.change import Change
from records.db.batches import chunks
from records.fingerprints import owner_fingerprint, words_fingerprint
from records.ledger.entry import Step
from records.ledger.replay import replays
from records.models import Record, Tombstone
from records.vocabulary import Ruling


def rule_out(tx: Change, records: Iterable[Record], ruling: Ruling, *, sparing: Iterable[Record | None] = ()) -> None:
    """`sparing` are records that stay in force. A decision on their words was about something else, such as a date."""
    marks = {words_fingerprint(tx.workspace, each): owner_fingerprint(tx.workspace, each) for each in records}
    spared = {None, *(words_fingerprint(tx.workspace, each) for each in sparing if each)}
    if noted := [[words, owner] for words, owner in marks.items() if words not in spared]:
        _save(tx, noted, ruling)
        tx.ledger("ruled_out", marks=noted, ruling=ruling.value)


def rule_in(tx: Change, records: Iterable[Record]) -> None:
    marks = sorted(filter(None, {words_fingerprint(tx.workspace, each) for each in records}))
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
