"""What the three lists of the Retention section share: their tabs, and the warning about sweeps."""

from typing import Any

from memory_admin.dashboard.counts import count_up_to
from memory_admin.dashboard.lists import ListPage
from retention.expiry.decisions import awaiting_decision
from retention.expiry.rulebook import Rulebook
from retention.expiry.sweep_health import sweep_health


class RetentionList(ListPage):
    lead = "How long records are kept, which of them wait for a decision, and when the rest are deleted."

    def load(self) -> None:
        self.book = Rulebook.of(self.workspace)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        waiting = count_up_to(awaiting_decision(self.workspace, self.book))
        return super().get_context_data(health=sweep_health(self.workspace), waiting=waiting, **kwargs)
