"""What was decided about a source while a job waited to write from it."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from itertools import product

from records.errors import Refused
from records.models import AuditEvent, Quarantine, Record, Workspace
from records.models.audit import NOT_A_WRITE
from records.writing.propose import Proposal

WITHDRAWN = "source.withdrawn"


def withdrawal_marks(workspace: Workspace, system: str, ref: str, version: str, purposes: Collection[str]) -> list[str]:
    """For a withdrawal's audit event. No version means every version, and no purposes every purpose."""
    return [workspace.fingerprint("withdrawal", system, ref, version, each) for each in sorted(purposes) or [""]]


class Meanwhile:
    """Read under the lock, for writes that were handed in at `since`."""

    def __init__(self, workspace: Workspace, since: datetime, now: datetime) -> None:
        self.workspace, self.since, self.now = workspace, since, now
        events = AuditEvent.objects.filter(NOT_A_WRITE, workspace=workspace).order_by("-sequence")
        # From the newest back, since no index has the times.
        start = events.filter(at__lt=since).values_list("sequence", flat=True).first() or 0
        withdrawals = events.filter(sequence__gt=start, action=WITHDRAWN).values_list("details", flat=True)
        self.withdrawn = {mark for details in withdrawals for mark in details.get("sources", ())}
        self.quarantines = list(Quarantine.objects.filter(workspace=workspace).exclude(closed_at__lt=since))

    def applied_to(self, proposal: Proposal) -> Proposal:
        """A quarantine counts even if it is closed by now: its reviewer never saw this record."""
        self._check_not_withdrawn(proposal.record)
        if any(each.covers(proposal.record, self.since, self.now) for each in self.quarantines):
            return replace(proposal, claim=replace(proposal.claim, quarantined=True))
        return proposal

    def _check_not_withdrawn(self, record: Record) -> None:
        for version, purpose in product(("", record.source_version), ("", record.purpose)) if self.withdrawn else ():
            marks = withdrawal_marks(self.workspace, record.source_system, record.source_ref, version, [purpose])
            if self.withdrawn.intersection(marks):
                raise Refused("Its source was withdrawn after it was handed in.", code="source_withdrawn")
