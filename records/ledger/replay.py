"""Doing a step again. Each subject registers how, beside the action that notes the step."""

from collections.abc import Callable
from importlib import import_module

from django.conf import settings

from records.change import Change
from records.ledger.entry import LedgerError, Step
from records.ledger.writing import NOTES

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
    if step.kind in NOTES:
        return
    replayer = replayers().get(step.kind)
    if replayer is None:
        raise LedgerError(f"This release cannot replay the ledger's {step.kind!r} entries. Upgrade it.")
    noted = len(tx.ledger_steps)
    replayer(tx, step)
    del tx.ledger_steps[noted:]  # the ledger has them already
