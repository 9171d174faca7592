"""The share of new runs that are drawn for the baseline."""

from records.actor import Actor
from records.change import Change, change
from records.errors import Invalid
from records.ledger.entry import Step
from records.ledger.replay import replays
from records.permissions import Permission

MAX_SHARE = 0.5


def set_share(share: float, *, actor: Actor) -> None:
    """Runs that have begun keep their arm."""
    actor.require(Permission.MANAGE_POLICIES)
    if not 0 <= share <= MAX_SHARE:
        raise Invalid.at("share", f"must lie between 0 and {MAX_SHARE}.")
    with change(actor) as tx:
        if share != (was := tx.workspace.baseline_share):
            _store(tx, share)
            tx.ledger("baseline_share", share=share)
            tx.audit("baseline.changed", was=f"{was:g}", now=f"{share:g}")
    actor.workspace.baseline_share = share


@replays("baseline_share")
def _set_share_again(tx: Change, step: Step) -> None:
    _store(tx, step.data["share"])


def _store(tx: Change, share: float) -> None:
    tx.workspace.baseline_share = share
    tx.workspace.save(update_fields=["baseline_share"])
