"""What the operators' decisions so far mean for each mention that a search finds."""

from enum import Enum, auto
from functools import cached_property

from records.models import Workspace
from records.spelling import fold
from retention.erasure.mentions import Mention
from retention.models.erasure import ErasureRequest


class Verdict(Enum):
    CERTAIN = auto()  # needs no decision
    REDACT = auto()
    DELETE = auto()
    KEEP = auto()
    UNDECIDED = auto()


class Verdicts:
    """A decision covers the words that the preview had matched, and no others that the same row turns out to hold."""

    def __init__(self, workspace: Workspace, request: ErasureRequest) -> None:
        self.workspace, self.request = workspace, request
        self.ticked, self.to_delete = set(request.ticked), set(request.to_delete)

    @cached_property
    def seen(self) -> dict[str, set[str]]:
        return {row: set(words) for row, words in self.request.seen}

    def on(self, mention: Mention) -> Verdict:
        row = str(mention.id)
        if row in self.to_delete:
            return Verdict.DELETE
        if not mention.doubts:
            return Verdict.CERTAIN
        if row not in self.seen:  # the first release noted the ticks, and not the words
            return Verdict.REDACT if row in self.ticked else Verdict.UNDECIDED
        if self._words(mention, ticked=True) - self._words(mention, ticked=False) - self.seen[row]:
            return Verdict.UNDECIDED
        return Verdict.REDACT if row in self.ticked else Verdict.KEEP

    def is_due(self, mention: Mention) -> bool:
        """Whether any of it is to be redacted."""
        verdict = self.on(mention)
        return verdict == Verdict.REDACT or (bool(mention.certain) and verdict != Verdict.DELETE)

    def seen_after(self, shown: list[Mention]) -> list[tuple[str, list[str]]]:
        """The request's `seen`, once these are decided."""
        seen = self.seen | {str(each.id): self._words(each, ticked=True) for each in shown if each.doubts}
        return [(row, sorted(words)) for row, words in seen.items()]

    def _words(self, mention: Mention, *, ticked: bool) -> set[str]:
        spans = mention.spans(ticked=ticked).items()
        words = {fold(text[start:end]) for text, places in spans for start, end in places}
        return {self.workspace.fingerprint("seen", each)[:8] for each in words}
