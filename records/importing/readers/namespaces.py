"""Which label of a LangGraph store's namespaces is the customer."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import Any

from records.errors import Invalid

# One person's store varies too, by what it keeps. These say so, and are never taken for a person unasked.
KINDS = {
    *("memories", "memory", "user_memories", "profile", "profiles", "user_profile", "preferences", "facts", "notes"),
    *("episodes", "episodic", "semantic", "procedural", "instructions", "triples", "todo"),
}
EXAMPLES = 3
MAX_LABELS = 100


def labels_of(namespace: Any) -> list[Any]:
    """PostgreSQL's and SQLite's stores join the labels with dots."""
    return namespace.split(".") if isinstance(namespace, str) else namespace if isinstance(namespace, list) else []


def customer_label(namespaces: Iterable[Any], *, customer: str) -> int | None:
    """The one label that varies, counted from 1. None if the file is one person's, who has been named."""
    examples: list[list[str]] = []
    varying: set[int] = set()
    missing: set[int] = set()
    kinds: set[int] = set()
    seen: dict[int, str] = {}
    for namespace in filter(None, map(labels_of, namespaces)):
        labels = [str(label) for label in namespace[:MAX_LABELS]]
        if len(examples) < EXAMPLES and labels not in examples:
            examples.append(labels)
        for at, (label, first) in enumerate(zip_longest(labels, examples[0]), 1):
            if label is None or first is None:
                missing.add(at)
            if label is not None and seen.setdefault(at, label) != label:
                varying.add(at)
            if label is not None and label.lower() in KINDS:
                kinds.add(at)
    if customer and customer in (seen[at] for at in seen.keys() - varying - missing):
        return None
    if len(varying | missing) == 1 and varying - kinds:
        return varying.pop()
    if customer and not varying - kinds:
        return None
    shown = ", ".join(f"({', '.join(labels)[:80]})" for labels in examples) or "none"
    raise Invalid(
        f"Which label of the namespaces is the customer? No single one tells customers apart in: {shown}. "
        "Give its number (--namespace-label N), or name the customer of a file that has only one (--customer ID).",
        code="ambiguous_namespace",
    )
