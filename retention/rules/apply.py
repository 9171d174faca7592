"""Applying a rules file through the same actions as the pages use, all or none."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import asdict, dataclass
from uuid import UUID

from records.actor import Actor
from records.change import Change, change
from records.errors import Invalid, Problem
from records.permissions import Permission
from records.purposes import declare_purpose, remove_purpose, require_declared_purposes
from records.sensitive.choices import set_sensitive_actions
from records.visibility import recallable
from records.workspaces import set_policy_cells
from records.writing.fields import declare_field, remove_field
from retention.expiry.policies import Defaults, PolicyDraft, remove_policy, save_defaults, save_policy
from retention.expiry.preview import Preview, preview
from retention.expiry.rulebook import Rulebook
from retention.rules.file import FieldRule, PurposeRule, Rules
from retention.rules.present import differences, parts_of, rules_of


@dataclass(frozen=True)
class Outcome:
    differences: list[str]
    leaving_recall: int
    back_in_recall: int
    sweeps: Preview | None  # None if nothing differs


class _TakenBack(Exception):
    pass


def apply_rules(wanted: Rules, *, dry_run: bool = False, actor: Actor) -> Outcome:
    """A dry run makes the changes and takes them back, so it finds the same mistakes and the same effects."""
    actor.require(Permission.MANAGE_POLICIES)
    with suppress(_TakenBack), change(actor) as tx:
        present, book_before, served_before = rules_of(actor), Rulebook.of(copy(tx.workspace)), _served(tx)
        _apply(tx, present, wanted)
        found, book_after, served = differences(present, rules_of(actor)), Rulebook.of(tx.workspace), _served(tx)
        if dry_run or not found:
            raise _TakenBack
    sweeps = preview(book_before, book_after) if found else None
    return Outcome(found, len(served_before - served), len(served - served_before), sweeps)


def _served(tx: Change) -> set[UUID]:
    return set(tx.workspace.records.filter(recallable(tx.now)).values_list("id", flat=True))


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        raise Invalid(f"{place}: {problem.detail}") from None


def _apply(tx: Change, present: Rules, wanted: Rules) -> None:
    actor = tx.actor
    if wanted.purposes is not None:
        _set_purposes(present.purposes or {}, wanted.purposes, actor)
    if wanted.require_declared_purposes is not None:
        require_declared_purposes(wanted.require_declared_purposes, actor=actor)
    if wanted.fields is not None:
        _set_fields(present.fields or {}, wanted.fields, actor)
    for category, row in wanted.write_policy.items():
        for authority, cell in row.items():
            with _at(f"write_policy.{category}.{authority}"):
                set_policy_cells({(category, authority): cell}, actor=actor)
    for kind, action in wanted.sensitive.items():
        with _at(f"sensitive.{kind}"):
            set_sensitive_actions({kind: action}, actor=actor)
    if unknown := wanted.default_periods.keys() - present.default_periods.keys():
        raise Invalid(f"default_periods.{min(unknown)}: There is no such setting.")
    if (periods := present.default_periods | wanted.default_periods) != present.default_periods:
        with _at("default_periods"):
            save_defaults(Defaults(**periods), actor=actor)
    if wanted.policies is not None:
        _set_policies(tx, wanted.policies)


def _set_purposes(present: dict[str, PurposeRule], wanted: dict[str, PurposeRule], actor: Actor) -> None:
    kept: set[str] = set()
    for name, rule in wanted.items():
        with _at(f"purposes.{name}"):
            _keep_once(kept, declare_purpose(name, **asdict(rule), actor=actor).name)
    for name in present.keys() - kept - set(map(actor.workspace.stand_in, kept)):
        with _at(f"purposes.{name}, which the file leaves out"):
            remove_purpose(name, actor=actor)


def _set_fields(present: dict[str, FieldRule], wanted: dict[str, FieldRule], actor: Actor) -> None:
    kept: set[str] = set()
    for key, rule in wanted.items():
        with _at(f"fields.{key}"):
            _keep_once(kept, key if present.get(key) == rule else _declare(key, rule, actor))
    for key in present.keys() - kept:
        remove_field(key, actor=actor)


def _declare(key: str, rule: FieldRule, actor: Actor) -> str:
    try:
        schema = json.loads(rule.schema)
    except (ValueError, RecursionError) as error:
        raise Invalid.at("schema", f"is not JSON: {error}.") from None
    return declare_field(key, **asdict(rule) | {"schema": schema}, actor=actor).key


def _keep_once(kept: set[str], name: str) -> None:
    if name in kept:
        raise Invalid("The file has it twice, in two spellings.")
    kept.add(name)


def _set_policies(tx: Change, wanted: list[PolicyDraft]) -> None:
    """A policy that changes is known by its name, and keeps its id."""
    spare = {each.id: PolicyDraft(**parts_of(PolicyDraft, each)) for each in tx.workspace.policies.all()}

    def take(draft: PolicyDraft, *, by_name: bool) -> UUID | None:
        found = next(
            (id_ for id_, each in spare.items() if (each.name == draft.name if by_name else each == draft)), None
        )
        if found:
            del spare[found]
        return found

    differing = [(number, draft) for number, draft in enumerate(wanted, 1) if not take(draft, by_name=False)]
    to_save = [(number, draft, take(draft, by_name=True)) for number, draft in differing]
    for policy_id in spare:
        remove_policy(policy_id, actor=tx.actor)
    for number, draft, replaced in to_save:
        with _at(f"policies.{number} ({draft.name})"):
            save_policy(draft, replaced, actor=tx.actor)
