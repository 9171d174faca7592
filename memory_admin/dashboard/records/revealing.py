"""The buttons of the bar that says what a page has masked."""

from uuid import UUID

from memory_admin.accounts.reveals import keep_revealed, mask_again
from memory_admin.dashboard.views import Action
from records.errors import Invalid
from records.permissions import Permission
from records.reads import reveal


class Reveal(Action):
    permission = Permission.REVEAL

    def act(self) -> None:
        try:
            ids = {UUID(each) for each in self.request.POST.get("records", "").split(",")}
        except ValueError:
            raise Invalid("The records to reveal cannot be read. Load the page again.") from None
        keep_revealed(self.request, reveal(ids, actor=self.actor))


class MaskAgain(Action):
    def act(self) -> None:
        mask_again(self.request)
