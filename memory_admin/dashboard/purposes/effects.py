"""Counts the records that a change to the purposes moves out of recall or back, by making the change."""

from collections.abc import Callable
from dataclasses import dataclass

from django.db.models import Q

from memory_admin.dashboard.retention.wording import counted
from records.actor import Actor
from records.change import change
from records.models import Record
from records.visibility import recallable


@dataclass(frozen=True)
class Effect:
    leaving: int  # below zero, they come back
    is_saved: bool

    def __str__(self) -> str:
        if not self.leaving:
            return "No record left recall."
        verb = "left" if self.leaving > 0 else "came back into"
        return f"{counted(abs(self.leaving), 'record')} {verb} recall."


class _TakenBack(Exception):
    pass


def tried(act: Callable[[], object], among: Q, *, is_agreed: bool, actor: Actor) -> Effect:
    """Takes the change back if it moves any record, unless the page has shown that before."""
    try:
        with change(actor) as tx:
            served = Record.objects.filter(among, recallable(tx.now), workspace=tx.workspace)
            before = served.count()
            act()
            leaving = before - served.count()
            if leaving and not is_agreed:
                raise _TakenBack
    except _TakenBack:
        return Effect(leaving, is_saved=False)
    return Effect(leaving, is_saved=True)
