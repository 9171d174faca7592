"""The write policy: a grid of category by authority, and rules on top that can only make it stricter."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import TextChoices

from records.vocabulary import AUTHORITY_RANK, OUTDATING, TRUSTED_AUTHORITIES, Authority, Category, Consequence, Outcome

Grid = dict[str, dict[str, str]]


class Cell(TextChoices):
    ACCEPT = "accept"
    TYPED = "typed"
    REVIEW = "review"
    REFUSE = "refuse"


DEFAULT_GRID: Grid = {
    category: dict(zip(Authority.values, cells.split(), strict=True))
    for category, cells in {
        #               system staff  customer tool  model
        "fact":        "accept review review review review",
        "preference":  "accept accept typed  refuse typed",
        "instruction": "accept accept typed  refuse review",
        "observation": "accept accept accept accept accept",
        "task_state":  "accept accept refuse accept accept",
        "summary":     "accept accept refuse accept accept",
        "procedure":   "accept review refuse refuse review",
    }.items()
}  # fmt: skip


def grid(overrides: Mapping[str, Mapping[str, str]]) -> Grid:
    """The whole grid, given a workspace's `write_policy`."""
    return {category: {**row, **overrides.get(category, {})} for category, row in DEFAULT_GRID.items()}


@dataclass(frozen=True, kw_only=True)
class Claim:
    """All that the decision depends on. The text and the confidence are not part of it."""

    category: str
    authority: str
    shared: bool = False
    consequence: str | None = None  # of the declared field, if there is one
    typed: bool = False
    has_inputs: bool = False
    secret: str | None = None
    refused_kinds: tuple[str, ...] = ()  # its sensitive kinds, by what the workspace chose for them
    reviewed_kinds: tuple[str, ...] = ()
    suspicions: tuple[str, ...] = ()
    quarantined: bool = False
    ruling: str = ""  # what a person did to the same words
    displaces: tuple[str, ...] = ()  # the authorities of the records that it would replace
    ends_verified: bool = False
    not_shown: bool = False  # it would replace a record that its run, a baseline run, does not get
    operator_correction: bool = False
    imported: bool = False

    @property
    def is_screened(self) -> bool:
        """A file's text may have come from anyone, whatever authority it is imported with."""
        return self.imported or self.authority not in TRUSTED_AUTHORITIES


@dataclass(frozen=True)
class Decision:
    outcome: Outcome
    reasons: tuple[str, ...] = ()


def decide(claim: Claim, policy: Grid) -> Decision:
    cell = Cell.ACCEPT if claim.operator_correction else policy[claim.category][claim.authority]
    if refusals := _that_hold(
        {
            "owned_field": claim.consequence == Consequence.OWNED,
            claim.secret or "": bool(claim.secret),
            "sensitive": bool(claim.refused_kinds),
            "policy_refuse": cell == Cell.REFUSE,
            "summary_without_inputs": claim.category == Category.SUMMARY and not claim.has_inputs,
        }
    ):
        return Decision(Outcome.REFUSED, refusals)
    if claim.operator_correction and not claim.not_shown:
        return Decision(Outcome.ACCEPTED)

    from_system = claim.authority == Authority.SYSTEM
    doubts = _that_hold(
        {
            **dict.fromkeys(claim.suspicions, claim.is_screened),
            "sensitive": bool(claim.reviewed_kinds) and claim.authority not in TRUSTED_AUTHORITIES,
            claim.ruling: bool(claim.ruling),
            "quarantined": claim.quarantined,
            "conflict": not all(may_replace(claim.category, claim.authority, old) for old in claim.displaces),
            "ends_verified": claim.ends_verified and claim.authority not in TRUSTED_AUTHORITIES,
            "not_shown": claim.not_shown,
            "high_consequence": claim.consequence == Consequence.HIGH and not from_system,
            "shared": claim.shared and not from_system,
            "policy_review": cell == Cell.REVIEW,
            "not_typed": cell == Cell.TYPED and not claim.typed,
        }
    )
    if not doubts:
        return Decision(Outcome.ACCEPTED)
    return Decision(Outcome.REVIEW, (*doubts, "change_pending") if claim.displaces else doubts)


def decide_outdating(claim: Claim, *, is_verified: bool) -> Decision:
    """The later record has passed the grid already, so this is about the one that it would end."""
    unread = not claim.operator_correction
    doubts = _that_hold(
        {
            "conflict": any(AUTHORITY_RANK[claim.authority] < AUTHORITY_RANK[old] for old in claim.displaces),
            "ends_verified": unread and is_verified,
            "not_shown": claim.not_shown,
            "high_consequence": unread and claim.consequence == Consequence.HIGH,
            "shared": unread and claim.shared,
        }
    )
    return Decision(Outcome.REVIEW, (OUTDATING, *doubts, "change_pending")) if doubts else Decision(Outcome.ACCEPTED)


def may_replace(category: str, new: str, old: str) -> bool:
    own_preference = (category, new, old) == (Category.PREFERENCE, Authority.CUSTOMER, Authority.STAFF)
    return own_preference or AUTHORITY_RANK[new] >= AUTHORITY_RANK[old]


def _that_hold(conditions: dict[str, bool]) -> tuple[str, ...]:
    return tuple(code for code, holds in conditions.items() if holds)
