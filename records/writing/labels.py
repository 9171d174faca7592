"""Which sensitive kinds a record is labelled with, and what the workspace does about each."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from django.db.models import TextChoices

from records.validation import check_choice
from records.vocabulary import Sensitive
from records.writing import screening

_NUMBERS = frozenset({Sensitive.NATIONAL_ID.value, Sensitive.BANK_ACCOUNT.value})


class KindAction(TextChoices):
    ALLOW = "allow"
    REVIEW = "review"
    REFUSE = "refuse"


DEFAULT_ACTIONS = {kind: "review" if kind in _NUMBERS else "allow" for kind in Sensitive.values}


class Content(Protocol):
    """A draft or a record."""

    @property
    def key(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def value(self) -> Any: ...
    @property
    def metadata(self) -> Any: ...
    @property
    def source_excerpt(self) -> str: ...


def actions(chosen: Mapping[str, str]) -> dict[str, str]:
    """The action for every kind, given a workspace's `sensitive_actions`."""
    return DEFAULT_ACTIONS | dict(chosen)


def with_action(action: str, kinds: Iterable[str], chosen: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(kind for kind in in_order(kinds) if chosen.get(kind, DEFAULT_ACTIONS[kind]) == action)


def refused_in(text: str, chosen: Mapping[str, str]) -> tuple[str, ...]:
    """For text that is stored outside a record. Most workspaces refuse no kind, and are spared the guess."""
    if KindAction.REFUSE not in chosen.values():
        return ()
    return with_action(KindAction.REFUSE, screening.guess_kinds([text]), chosen)


def in_order(*labels: Iterable[str]) -> list[str]:
    given = set().union(*labels)
    return [kind for kind in DEFAULT_ACTIONS if kind in given] if given else []


def checked(kinds: Iterable[str]) -> list[str]:
    given = list(kinds)
    for kind in given:
        check_choice("sensitive", kind, Sensitive.values)
    return in_order(given)


def prose_of(content: Content) -> list[str]:
    named = [*screening.as_sentences(content.value, content.key), *screening.as_sentences(content.metadata)]
    return [content.text, *named, content.source_excerpt]


def guessed(content: Content) -> frozenset[str]:
    return screening.guess_kinds(prose_of(content))


def with_note(labels: Iterable[str], note: str) -> list[str]:
    """A reason is shown with its record, so what it gives away has to be masked too."""
    return in_order(labels, screening.guess_kinds([note]) if note else ())


def kept_by_a_successor(labels: Iterable[str], old: Content) -> set[str]:
    """New words may say the same in a way that screening misses. A number that it found, it would find again."""
    kept = set(labels)
    return kept - (guessed(old) & _NUMBERS) if kept & _NUMBERS else kept
