"""The limits that can never apply, because other policies come first for every record that they match."""

from dataclasses import dataclass
from typing import Any

from records.vocabulary import Authority, Category
from retention.expiry.rulebook import Rule, Rulebook
from retention.models import Policy

# The attributes of which policies can name every value, and so leave nothing to a broader one.
_ALL_VALUES: dict[str, list[Any]] = {
    "verified": [True, False],
    "authority": Authority.values,
    "category": Category.values,
}


@dataclass(frozen=True)
class Overruled:
    policy: Policy
    limit: str  # a column of Policy
    by: list[Policy]


def overruled_limits(book: Rulebook) -> list[Overruled]:
    found = []
    for limit, clock in {clock.policy_limit: clock for clock in book.clocks if clock.policy_limit}.items():
        rules = book.policy_rules(clock)
        earlier: list[tuple[Rule, dict[str, Any]]] = []
        for rule in rules:
            if rule.policy and (winners := _covering(rule.conditions, earlier)):
                found.append(Overruled(rule.policy, limit, list(dict.fromkeys(winners))))
            earlier.append((rule, rule.conditions))
    return found


def _covering(conditions: dict[str, Any], earlier: list[tuple[Rule, dict[str, Any]]]) -> list[Policy]:
    """The policies that between them match every record with these attributes; none if some record is left."""
    for rule, its in earlier:
        if rule.policy and its.items() <= conditions.items():
            return [rule.policy]
    rivals = [(rule, its) for rule, its in earlier if all(conditions.get(name, its[name]) == its[name] for name in its)]
    name = next((name for _, its in rivals for name in its if name in _ALL_VALUES and name not in conditions), None)
    winners: list[Policy] = []
    for value in _ALL_VALUES[name] if name else ():
        if not (found := _covering(conditions | {str(name): value}, rivals)):
            return []
        winners += found
    return winners
