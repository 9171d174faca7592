"""The records that a candidate may repeat or contradict, and those that would keep a forgotten one's words."""

from dataclasses import dataclass

from anyascii import anyascii
from django.utils import timezone
from rapidfuzz import fuzz, utils

from records.models import Record
from records.models.record import is_sensitive, not_ended
from records.recall.nearest import near_copies
from records.sight import may_search_sensitive
from records.vocabulary import Category, State
from records.wording import same_words

COMPARED_RECORDS = 2000  # the newest
COMPARED_CHARACTERS = 500
LEAST_LIKENESS = 45
MOST_COPIES, LEAST_LIKENESS_OF_A_COPY = 20, 70


@dataclass(frozen=True)
class Similar:
    record: Record
    replaceable: bool


def similar_to(candidate: Record, limit: int = 5) -> list[Similar]:
    """The same customer's records in force, most alike first. Those of the same key always count as alike."""
    in_force = Record.objects.filter(
        not_ended(timezone.now()),
        workspace=candidate.workspace_id,
        customer=candidate.customer_id,
        state=State.ACCEPTED,
        hidden_at=None,
    ).exclude(id=candidate.id)
    if candidate.proposes_outdating:  # not the record that it is a copy of
        in_force = in_force.exclude(derived_links__derived=candidate)
    if not may_search_sensitive():  # what it is like tells what it says
        in_force = in_force.none() if candidate.sensitive else in_force.exclude(is_sensitive())
    words = _comparable(candidate.text)

    def likeness(other: Record) -> float:
        same_key = bool(candidate.key) and other.key == candidate.key
        same_category = other.category == candidate.category
        return fuzz.token_set_ratio(words, _comparable(other.text)) + 100 * same_key + 10 * same_category

    scored = [(likeness(other), other) for other in in_force.order_by("-created_at")[:COMPARED_RECORDS]]
    best = sorted(scored, key=lambda pair: -pair[0])[:limit]
    return [Similar(other, _can_replace(candidate, other)) for score, other in best if score >= LEAST_LIKENESS]


def copies_to_forget(record: Record) -> list[Record]:
    """The same customer's near copies in recall, and their records in nearly the same words in any status."""
    others = Record.objects.filter(workspace=record.workspace_id, customer=record.customer_id, hidden_at=None)
    others = others.exclude(id=record.id).exclude(category=Category.TASK_STATE).order_by("-created_at", "-id")
    words = _comparable(same_words(record.text))
    scored = [
        (fuzz.token_set_ratio(words, _comparable(same_words(other.text[:COMPARED_CHARACTERS]))), other)
        for other in others[:COMPARED_RECORDS]
        if not other.proposes_outdating
    ]
    best = sorted(scored, key=lambda pair: -pair[0])[:MOST_COPIES]
    alike = [other for score, other in best if score >= LEAST_LIKENESS_OF_A_COPY]
    return list(
        dict.fromkeys([*alike, *(each for each in near_copies(record) if each.category != Category.TASK_STATE)])
    )


def _comparable(text: str) -> str:
    return utils.default_process(anyascii(text[:COMPARED_CHARACTERS]))


def _can_replace(candidate: Record, other: Record) -> bool:
    return (other.purpose, other.case) == (candidate.purpose, candidate.case) and other.replaced_by_id is None
