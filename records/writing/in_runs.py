"""The runs that the writes of one batch belong to."""

from collections import defaultdict
from collections.abc import Iterable
from uuid import UUID

from records.actor import Actor
from records.change import Change
from records.models import Record, RunLink, RunStep
from records.tracing import in_run, note_step
from records.visibility import kept_from_baseline
from records.writing.draft import Draft


class InRuns:
    def __init__(self, tx: Change) -> None:
        self._tx = tx
        self._named: dict[tuple[str | None, str], Actor] = {}
        self._written: dict[tuple[str | None, str, str], list[tuple[UUID, str]]] = defaultdict(list)
        self._own: dict[tuple[str | None, str, str], set[UUID]] = defaultdict(set)

    def _actor(self, customer: str | None, run: str) -> Actor:
        if run and (customer, run) not in self._named:
            self._named[customer, run] = in_run(self._tx.actor, customer, run)
        return self._named[customer, run] if run else self._tx.actor

    def is_baseline(self, draft: Draft) -> bool:
        return self._actor(draft.customer, draft.run).is_in_baseline

    def not_shown(self, draft: Draft, records: Iterable[Record]) -> set[UUID]:
        """Those that the draft's run does not get, for being a baseline run."""
        if not self.is_baseline(draft):
            return set()
        own = self._own[draft.customer, draft.run, draft.purpose]
        return kept_from_baseline(self._actor(draft.customer, draft.run).run, records) - own

    def add(self, draft: Draft, record: Record, outcome: str, repeat: Record | None) -> None:
        """A baseline run gets what it wrote, so a duplicate that says more than its `repeat` is not its own."""
        if draft.run or self._tx.actor.run:
            self._written[draft.customer, draft.run, draft.purpose].append((record.id, outcome))
            if not (repeat and _says_more(record, repeat) and self.is_baseline(draft)):
                self._own[draft.customer, draft.run, draft.purpose].add(record.id)

    def note(self) -> None:
        """Once the batch's new customers are stored."""
        for (customer, run, purpose), written in self._written.items():
            ids, outcomes = zip(*written, strict=True)
            actor, links = self._actor(customer, run), (RunLink.Kind.WROTE, self._own[customer, run, purpose])
            note_step(RunStep.Way.WRITE, ids, purpose, self._tx.now, actor=actor, outcomes=outcomes, links=links)


def _says_more(stored: Record, repeat: Record) -> bool:
    return (
        stored.content_digest != repeat.content_digest
        or (stored.value is not None and repeat.value is None)
        or not stored.metadata.items() <= repeat.metadata.items()
    )
