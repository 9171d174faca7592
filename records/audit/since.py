"""Which rows may have new text since a point in the audit log, so that a long search can run before taking the lock."""

from dataclasses import dataclass
from uuid import UUID

import regex

from records.audit.refusals import KEY_REFUSED, SIGN_IN_FAILED
from records.change import Change
from records.models import Workspace
from records.validation import strings_in

# Each names every record, transcript and token whose text it adds or changes. It names every customer whom it adds or
# describes too, or else a record of theirs, and deletes none. A test tries each one.
NAME_WHAT_THEY_CHANGE = frozenset(
    (
        *("record.written", "records.written", "records.repeated", "record.corrected", "record.correction_proposed"),
        *("record.approved", "record.rejected", "records.approved", "records.rejected"),
        *("record.hidden", "record.restored", "record.forgotten"),
        *("customer.described", "case.closed", "case.reopened", "token.issued", "token.revoked"),
        *("transcript.received", "extraction.completed"),
    )
)
_ID = regex.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@dataclass(frozen=True)
class Bookmark:
    sequence: int
    digest: str

    @classmethod
    def at_end(cls, workspace: Workspace) -> "Bookmark":
        return cls(*Workspace.objects.values_list("audit_sequence", "audit_digest").get(pk=workspace.pk))

    def changed_since(self, tx: Change) -> set[UUID] | None:
        """The ids that later events name. None means that anything may have changed."""
        return self.changed_until(Bookmark(tx.workspace.audit_sequence, tx.workspace.audit_digest), tx.workspace)

    def changed_until(self, end: "Bookmark", workspace: Workspace) -> set[UUID] | None:
        named: set[UUID | None] = set()
        digest = self.digest
        events = workspace.audit_events.filter(sequence__gt=self.sequence, sequence__lte=end.sequence)
        for event in events.order_by("sequence"):
            if event.action not in NAME_WHAT_THEY_CHANGE and event.action not in (KEY_REFUSED, SIGN_IN_FAILED):
                return None
            named.update(
                (event.record_id, event.customer_id), map(UUID, filter(_ID.fullmatch, strings_in(event.details)))
            )
            digest = event.digest_after(digest)
        # The chain shows that no event is missing, as one would be after a restore.
        return set(filter(None, named)) if digest == end.digest else None
