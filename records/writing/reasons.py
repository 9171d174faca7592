"""Why a write was held or refused. Records store the codes; the weight orders the review queue."""

from collections.abc import Iterable

REASONS: dict[str, tuple[int, str]] = {
    "change_pending": (100, "It would replace a record that agents still use."),
    "reads_like_order": (40, "It reads like an order to the agent."),
    "grants_rights": (40, "It reads like a grant of rights."),
    "hidden_characters": (40, "It contains hidden characters."),
    "quarantined": (40, "Its source, its key or the same content is in quarantine."),
    "forgotten_before": (40, "An operator or the customer had these words forgotten."),
    "rejected_before": (40, "A reviewer rejected these words before."),
    "corrected_before": (40, "An operator or the customer corrected these words, as never true."),
    "listed_term": (30, "It contains a term that an administrator listed."),
    "sensitive": (30, "It holds a kind of sensitive data that this workspace has reviewed."),
    "conflict": (30, "It contradicts a record of higher authority."),
    "ends_verified": (30, "It would end a record that a reviewer verified."),
    "high_consequence": (20, "Its field has high consequences."),
    "shared": (20, "It would be shared with every customer's agent."),
    "not_shown": (10, "It comes from a baseline run, which was not shown the record that it would replace."),
    "policy_review": (5, "The write policy has this category reviewed when it comes from this authority."),
    "not_typed": (1, "It is free text. Only the values of declared fields are accepted unread from this authority."),
    "outdating": (0, "It is in use already, and is said to outdate an earlier record. If you reject this, both stand."),
    "policy_refuse": (0, "The write policy does not take this category from this authority."),
    "owned_field": (0, "Another system owns this field. Ask that system for the current value, and do not store it."),
    "card_number": (0, "It contains a payment card number, which is never stored. Leave the number out."),
    "credential": (0, "It contains a password, PIN, code, key or token, which is never stored. Leave the secret out."),
    "summary_without_inputs": (0, "A summary must name the records that it was made from, in `derived_from`."),
}


def explain(code: str) -> str:
    return REASONS[code][1]


def priority(codes: Iterable[str]) -> int:
    return sum(REASONS[code][0] for code in codes)


def beyond_the_grid(codes: Iterable[str]) -> frozenset[str]:
    return frozenset(codes) - {"policy_review", "not_typed", "change_pending"}


def is_routine(codes: Iterable[str]) -> bool:
    """Whether a candidate waits only because its cell of the grid says so."""
    return not beyond_the_grid(codes)
