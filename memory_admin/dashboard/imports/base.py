"""What the pages of an import share."""

import re

from django.urls import reverse

from memory_admin.dashboard.views import MemberView
from records.importing.uploads import get_import
from records.permissions import Permission

STEPS = ("Upload", "Match columns", "Dry run", "Import")


class ImportView(MemberView):
    permission = Permission.IMPORT

    def load(self) -> None:
        self.job = get_import(self.actor, self.kwargs["id"])

    def url_of(self, name: str) -> str:
        return reverse(f"imports:{name}", args=[self.job.id])


def steps_at(current: int) -> list[tuple[str, str]]:
    """Each step's label, and whether it is done, current or ahead."""
    return [
        (label, "done" if place < current else "current" if place == current else "ahead")
        for place, label in enumerate(STEPS, 1)
    ]


def without_flags(message: str) -> str:
    """The readers' messages name the command's flags, for which these pages have fields."""
    return re.sub(r" \(--[a-z-]+[^()]*\)", "", message)
