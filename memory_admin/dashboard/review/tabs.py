"""The tabs of Review."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from memory_admin.dashboard.counts import count_up_to
from memory_admin.dashboard.views import Page
from records.models import Workspace
from records.review import queue, spot_checks
from records.tidy import pairs


@dataclass(frozen=True)
class Tab:
    label: str
    view_name: str
    waiting: Callable[[Workspace], QuerySet[Any]] | None = None


TABS = [
    Tab("Candidates", "review:index", queue.candidates),
    Tab("Groups", "review:groups"),
    Tab("Stale", "review:stale", queue.stale),
    Tab("Tidy", "review:tidy", pairs.waiting),
    Tab("Spot checks", "review:spot_checks", spot_checks.waiting),
]
UNDO_MILLISECONDS = 5000


class ReviewPage(Page):
    """A tab. Its template extends `review/base.html`, or `review/bench.html` to be worked by keyboard."""

    title = "Review"
    counted_in = ""  # the tab whose count a decision here lowers, if not its own

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        tabs = [(tab, count_up_to(tab.waiting(self.workspace)) if tab.waiting else None) for tab in TABS]
        return super().get_context_data(review_tabs=tabs, delay=UNDO_MILLISECONDS, **kwargs)
