"""Counts the records that a change to a field moves out of recall or back, by making the change."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from memory_admin.dashboard.retention.wording import counted
from records.actor import Actor
from records.change import Change, change
from records.models import Record
from records.vocabulary import Status


class NotAgreed(Exception):
    """The change was taken back: it makes more records stale than the page had said."""

    def __init__(self, count: int) -> None:
        super().__init__(counted(count, "record"))
        self.count = count


@dataclass
class Moved:
    leaving: int = 0  # below zero, they come back

    def __str__(self) -> str:
        records = counted(abs(self.leaving), "record")
        if self.leaving < 0:
            return f" {records} {'is' if self.leaving == -1 else 'are'} back in recall."
        return f" {records} left recall, to be confirmed in Review." if self.leaving else ""


@contextmanager
def moving_records(actor: Actor, agreed: str = "") -> Iterator[Moved]:
    """`agreed` is the count that the page showed."""
    moved = Moved()
    with change(actor) as tx:
        before = _count_stale(tx)
        yield moved
        moved.leaving = _count_stale(tx) - before
        if moved.leaving > 0 and str(moved.leaving) != agreed:
            raise NotAgreed(moved.leaving)


def _count_stale(tx: Change) -> int:
    return Record.objects.filter(workspace=tx.workspace, quarantine=None).with_status(Status.STALE, tx.now).count()
