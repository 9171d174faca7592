"""A workspace's write policy and settings."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from functools import cache
from typing import Any
from zoneinfo import available_timezones

import phonenumbers

from records.actor import Actor
from records.change import Change, change
from records.errors import Invalid
from records.ledger.entry import Step
from records.ledger.replay import replays
from records.models import Workspace
from records.permissions import Permission
from records.validation import check_choice, clean_name
from records.vocabulary import Authority, Category
from records.writing.policy import DEFAULT_GRID, Cell, grid

MAX_SCREENED_TERMS = 500
MAX_BACKUP_DAYS = 3650
TEAM_RULES = ("require_totp", "require_second_approver")


@dataclass(frozen=True, kw_only=True)
class Preferences:
    name: str
    time_zone: str
    phone_region: str
    screened_terms: list[str]
    backup_lifetime_days: int | None
    require_second_approver: bool
    require_totp: bool


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def set_policy_cells(cells: Mapping[tuple[str, str], str], *, actor: Actor) -> int:
    """Sets cells, each named by category and authority, and returns how many changed. The others stay as they are."""
    actor.require(Permission.MANAGE_POLICIES)
    for (category, authority), cell in cells.items():
        check_choice("category", category, Category.values)
        check_choice("authority", authority, Authority.values)
        check_choice("cell", cell, Cell.values)
    with change(actor) as tx:
        return _set_cells(tx, cells)


@replays("policy_cell")
def _set_cell_again(tx: Change, step: Step) -> None:
    _set_cells(tx, {(step.data["category"], step.data["authority"]): step.data["cell"]})


def _set_cells(tx: Change, cells: Mapping[tuple[str, str], str]) -> int:
    policy = grid(tx.workspace.write_policy)
    changed = {place: cell for place, cell in cells.items() if policy[place[0]][place[1]] != cell}
    for (category, authority), cell in changed.items():
        was, policy[category][authority] = policy[category][authority], cell
        tx.ledger("policy_cell", category=category, authority=authority, cell=cell)
        tx.audit("write_policy.changed", category=category, authority=authority, was=was, now=cell)
    tx.workspace.write_policy = {
        category: own
        for category, row in policy.items()
        if (own := {authority: cell for authority, cell in row.items() if cell != DEFAULT_GRID[category][authority]})
    }
    tx.workspace.save(update_fields=["write_policy"])
    return len(changed)


def set_preferences(preferences: Preferences, *, actor: Actor) -> Workspace:
    actor.require(Permission.ADMINISTER)
    wanted = asdict(_cleaned(preferences))
    with change(actor) as tx:
        if changed := {name: value for name, value in wanted.items() if getattr(tx.workspace, name) != value}:
            for name, value in changed.items():
                setattr(tx.workspace, name, value)
            tx.workspace.save(update_fields=list(changed))
            switches: dict[str, Any] = {name: value for name, value in changed.items() if isinstance(value, int)}
            tx.audit("workspace.changed", settings=list(changed), **switches)
            if rules := {name: changed[name] for name in TEAM_RULES if name in changed}:
                tx.ledger("team_rules", **rules)
    return tx.workspace


def add_screened_term(term: str, *, actor: Actor) -> None:
    with change(actor) as tx:
        stored = Preferences(**{each.name: getattr(tx.workspace, each.name) for each in fields(Preferences)})
        set_preferences(replace(stored, screened_terms=[*stored.screened_terms, term]), actor=actor)


@replays("team_rules")
def _set_team_rules_again(tx: Change, step: Step) -> None:
    vars(tx.workspace).update(step.data)
    tx.workspace.save(update_fields=list(step.data))


def _cleaned(given: Preferences) -> Preferences:
    if given.time_zone not in time_zones():
        raise Invalid.at("time_zone", "is not a known time zone, such as Europe/Berlin.")
    if given.phone_region and given.phone_region not in phonenumbers.SUPPORTED_REGIONS:
        raise Invalid.at("phone_region", "is not a country's two-letter code, such as DE.")
    if given.backup_lifetime_days is not None and not 0 <= given.backup_lifetime_days <= MAX_BACKUP_DAYS:
        raise Invalid.at("backup_lifetime_days", f"must lie between 0 and {MAX_BACKUP_DAYS:,}.")
    if len(given.screened_terms) > MAX_SCREENED_TERMS:
        raise Invalid.at("screened_terms", f"has more than {MAX_SCREENED_TERMS} terms.")
    terms = [clean_name("screened_terms", term) for term in given.screened_terms]
    return replace(given, name=clean_name("name", given.name), screened_terms=list(dict.fromkeys(terms)))
