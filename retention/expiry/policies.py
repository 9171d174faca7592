"""Saving, removing and previewing retention policies, and the workspace's default periods."""

from copy import copy
from dataclasses import asdict, dataclass
from uuid import UUID

from records.actor import Actor
from records.change import change
from records.errors import Invalid, NotFound, TooLarge
from records.ledger.entry import RULES_CHANGED
from records.models import Workspace
from records.permissions import Permission
from records.purpose_spelling import general_if_meant
from records.validation import MAX_KEY_LENGTH, check_choice, clean_name
from records.vocabulary import Authority, Category, Sensitive
from retention.expiry.preview import Preview, preview
from retention.expiry.rulebook import Rulebook
from retention.models.policy import LIMITS, Policy, PolicyAction

MAX_DAYS = 36_500
MAX_POLICIES = 200


def get_policy(actor: Actor, policy_id: UUID) -> Policy:
    actor.require(Permission.INSPECT)
    policy = Policy.objects.filter(workspace=actor.workspace, pk=policy_id).first()
    if policy is None:
        raise NotFound("There is no such policy.")
    return policy


@dataclass(frozen=True, kw_only=True)
class PolicyDraft:
    name: str = ""
    category: str = ""
    purpose: str = ""
    authority: str = ""
    key: str = ""
    verified: bool | None = None
    sensitive: str = ""
    max_age_days: int | None = None
    idle_days: int | None = None
    keep_after_end_days: int | None = None
    action: str = PolicyAction.DELETE


@dataclass(frozen=True, kw_only=True)
class Defaults:
    """The periods that apply where no policy does, by their names in `Workspace`."""

    rejected_days: int
    unreviewed_days: int
    ended_days: int
    access_log_days: int
    read_log_days: int


def save_policy(draft: PolicyDraft, policy_id: UUID | None = None, *, actor: Actor) -> Policy:
    """Adds a policy, or replaces every part of one. Nothing is deleted until the next sweep."""
    actor.require(Permission.MANAGE_POLICIES)
    clean_name("name", draft.name)
    with change(actor) as tx:
        if not policy_id and tx.workspace.policies.count() >= MAX_POLICIES:
            raise TooLarge(f"A workspace may have {MAX_POLICIES} policies. Remove one first.")
        policy = _filled(draft, policy_id, actor)
        policy.save()
        # A name, a purpose and a key are free text, so the event leaves them out.
        coded = ("category", "authority", "verified", "sensitive", *LIMITS, "action")
        terms = {name: getattr(policy, name) for name in coded}
        tx.ledger(RULES_CHANGED)
        tx.audit("policy.changed" if policy_id else "policy.created", policy=policy.id, terms=terms)
    return policy


def remove_policy(policy_id: UUID, *, actor: Actor) -> None:
    actor.require(Permission.MANAGE_POLICIES)
    with change(actor) as tx:
        get_policy(actor, policy_id).delete()
        tx.ledger(RULES_CHANGED)
        tx.audit("policy.removed", policy=policy_id)


def save_defaults(defaults: Defaults, *, actor: Actor) -> None:
    actor.require(Permission.MANAGE_POLICIES)
    with change(actor) as tx:
        _set_defaults(tx.workspace, defaults)
        tx.workspace.save(update_fields=list(asdict(defaults)))
        tx.ledger(RULES_CHANGED)
        tx.audit("policy.defaults_changed", **asdict(defaults))


def preview_policy(draft: PolicyDraft, policy_id: UUID | None = None, *, actor: Actor) -> Preview:
    """What sweeps would do once `save_policy` was called with the same arguments."""
    book = _rulebook_to_change(actor)
    proposed = _filled(draft, policy_id, actor)
    policies = [proposed if policy.id == policy_id else policy for policy in book.policies]
    return preview(book, Rulebook(book.workspace, policies if policy_id else [*policies, proposed]), proposed)


def preview_removal(policy_id: UUID, *, actor: Actor) -> Preview:
    """Removing a policy can delete records too: a broader, shorter one may take over."""
    book = _rulebook_to_change(actor)
    removed = get_policy(actor, policy_id)
    return preview(book, Rulebook(book.workspace, (policy for policy in book.policies if policy != removed)))


def preview_defaults(defaults: Defaults, *, actor: Actor) -> Preview:
    book = _rulebook_to_change(actor)
    proposed = copy(book.workspace)
    _set_defaults(proposed, defaults)
    return preview(book, Rulebook(proposed, book.policies))


def _rulebook_to_change(actor: Actor) -> Rulebook:
    actor.require(Permission.MANAGE_POLICIES)
    return Rulebook.of(Workspace.objects.get(pk=actor.workspace.id))


def _filled(draft: PolicyDraft, policy_id: UUID | None, actor: Actor) -> Policy:
    policy = get_policy(actor, policy_id) if policy_id else Policy(workspace=actor.workspace)
    check_choice("action", draft.action, PolicyAction.values)
    if draft.category:
        check_choice("category", draft.category, Category.values)
    if draft.authority:
        check_choice("authority", draft.authority, Authority.values)
    if draft.sensitive:
        check_choice("sensitive", draft.sensitive, Sensitive.values)
    limits = {name: getattr(draft, name) for name in LIMITS if getattr(draft, name) is not None}
    if not limits:
        raise Invalid(
            f"A policy needs at least one limit: set {', '.join(LIMITS[:-1])} or {LIMITS[-1]}.", code="no_limit"
        )
    _check_days(limits)
    cleaned = {
        "name": clean_name("name", draft.name, required=False) or "This policy",
        "purpose": general_if_meant(policy.workspace, clean_name("purpose", draft.purpose, required=False)),
        "key": clean_name("key", draft.key, required=False, limit=MAX_KEY_LENGTH),
    }
    for name in ("purpose", "key"):
        # Blanks would be trimmed to "any", and the policy would delete far more than was meant.
        if getattr(draft, name) and not cleaned[name]:
            raise Invalid.at(name, "is only white space. Leave it out to match any.")
    for name, value in (asdict(draft) | cleaned).items():
        setattr(policy, name, value)
    return policy


def _set_defaults(workspace: Workspace, defaults: Defaults) -> None:
    _check_days(asdict(defaults))
    for name, days in asdict(defaults).items():
        setattr(workspace, name, days)


def _check_days(periods: dict[str, int]) -> None:
    for name, days in periods.items():
        if not 0 <= days <= MAX_DAYS:
            raise Invalid.at(name, f"must be from 0 to {MAX_DAYS:,} days.")
