"""How far embedding has come."""

from dataclasses import dataclass
from functools import cached_property

from django.core.cache import cache
from django.db.models import Exists, OuterRef, Q, QuerySet
from redis import RedisError

from records.models import IndexEntry, Record, Workspace
from records.recall.vectors.embedders import Embedder, current_embedder
from records.visibility import permitted

PROBLEM_KEY = "embedding-problem"
_MOST_COUNTED = 10_000


def lacking_vector_of(embedder: Embedder) -> QuerySet[IndexEntry]:
    # Two ranges rather than `<>`, so that the index answers at once when there is none.
    return IndexEntry.objects.filter(Q(vector_model__lt=embedder.id) | Q(vector_model__gt=embedder.id))


def waiting_for(embedder: Embedder) -> QuerySet[IndexEntry]:
    """Entries without this model's vector. What is hidden, restricted or without consent is not shown to any model."""
    may_be_shown = Record.objects.filter(permitted(), pk=OuterRef("record"), hidden_at=None)
    return lacking_vector_of(embedder).filter(Exists(may_be_shown))


@dataclass(frozen=True)
class EmbeddingProgress:
    workspace: Workspace
    embedder: Embedder | None

    @property
    def enabled(self) -> bool:
        return self.embedder is not None

    @property
    def model(self) -> str:
        return self.embedder.model if self.embedder else ""

    @cached_property
    def problem(self) -> str:
        if not self.embedder:
            return ""
        try:
            return cache.get(PROBLEM_KEY, "")
        except RedisError:
            return "Redis does not answer, so new records get no vectors. Keyword search still finds them."

    @cached_property
    def waiting(self) -> int:
        return self._waiting()[:_MOST_COUNTED].count()

    @property
    def capped(self) -> bool:
        return self.waiting == _MOST_COUNTED

    @cached_property
    def percent(self) -> int | None:
        """The one figure that counts the whole workspace, and only while something waits."""
        if not self.waiting:
            return None
        waiting = self._waiting().count() if self.capped else self.waiting
        total = max(self.workspace.records.count(), waiting)
        return 100 * (total - waiting) // total

    def _waiting(self) -> QuerySet[IndexEntry]:
        if not self.embedder:
            return IndexEntry.objects.none()
        return waiting_for(self.embedder).filter(record__workspace=self.workspace)


def embedding_progress(workspace: Workspace) -> EmbeddingProgress:
    return EmbeddingProgress(workspace, current_embedder())
