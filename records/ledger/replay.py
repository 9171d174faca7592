"""Doing a step again. Each subject registers how, beside the action that notes the step."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib import import_module
from uuid import UUID

from django.conf import settings
from django.db import transaction

from records.change import Change, backdated
from records.db.dialect import id_list
from records.errors import Problem
from records.ledger.entry import NOTES, LedgerError, Step
from records.models import Record, RecordQuerySet

Replayer = Callable[[Change, Step], None]
_replayers: dict[str, Replayer] = {}


def replays(kind: str) -> Callable[[Replayer], Replayer]:
    """Its module belongs in the setting REGISTERING_MODULES. It may find the step done already, wholly or in part."""
    return lambda replayer: _replayers.setdefault(kind, replayer)


def replayers() -> dict[str, Replayer]:
    for module in settings.REGISTERING_MODULES:
        import_module(module)
    return _replayers


def replay(tx: Change, step: Step) -> None:
    """At the step's own time, so that each later step finds its effects in the past, as it did then."""
    if step.kind in NOTES:
        return
    replayer = replayers().get(step.kind)
    if replayer is None:
        raise LedgerError(f"This release cannot replay the ledger's {step.kind!r} entries. Upgrade it.")
    noted = len(tx.ledger_steps)
    with backdated(tx, step.at) as then:
        replayer(then, step)
    del tx.ledger_steps[noted:]  # the ledger has them already


def records_among(tx: Change, ids: Iterable[str | None]) -> RecordQuerySet:
    """Those that the backup has."""
    return Record.objects.filter(workspace=tx.workspace, id__in=id_list(UUID(each) for each in ids if each))


@contextmanager
def as_decided(tx: Change, step: Step) -> Iterator[Change]:
    """Repeats a review in the name of the step's `by`, unless the backup's state refuses it."""
    reviewer = replace(tx.actor, id=step.data["by"] and UUID(step.data["by"]), is_only_reviewer=True)
    with suppress(Problem), transaction.atomic():
        yield replace(tx, actor=reviewer)
