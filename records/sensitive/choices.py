"""A workspace's choice for each kind."""

from collections.abc import Mapping

from records.actor import Actor
from records.change import Change, change
from records.ledger.entry import Step
from records.ledger.replay import replays
from records.permissions import Permission
from records.validation import check_choice
from records.vocabulary import Sensitive
from records.writing.labels import DEFAULT_ACTIONS, KindAction, actions


def set_sensitive_actions(wanted: Mapping[str, str], *, actor: Actor) -> int:
    """Returns how many kinds changed. It applies to later writes, and stored records stay."""
    actor.require(Permission.MANAGE_POLICIES)
    for kind, action in wanted.items():
        check_choice("kind", kind, Sensitive.values)
        check_choice("action", action, KindAction.values)
    with change(actor) as tx:
        return _set_actions(tx, wanted)


@replays("sensitive_action")
def _set_action_again(tx: Change, step: Step) -> None:
    _set_actions(tx, {step.data["sensitive"]: step.data["action"]})


def _set_actions(tx: Change, wanted: Mapping[str, str]) -> int:
    were = actions(tx.workspace.sensitive_actions)
    changed = {kind: action for kind, action in wanted.items() if were[kind] != action}
    for kind, action in changed.items():
        tx.ledger("sensitive_action", sensitive=kind, action=action)
        tx.audit("write_policy.sensitive_changed", kind=kind, was=were[kind], now=action)
    chosen = (were | changed).items()
    tx.workspace.sensitive_actions = {kind: action for kind, action in chosen if action != DEFAULT_ACTIONS[kind]}
    tx.workspace.save(update_fields=["sensitive_actions"])
    return len(changed)
