from datetime import datetime
from typing import Any

from django.db import models
from django.db.models import Q

from records.models.columns import Identified
from records.models.workspace import Workspace

NAMES = ("source_system", "source_ref")  # the criteria that are text


class Quarantine(Identified):
    """One incident. It covers the records that meet all of its criteria, or else a selection."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="quarantines")
    source_system = models.CharField(max_length=255, blank=True)
    source_ref = models.CharField(max_length=500, blank=True)
    key_id = models.UUIDField(null=True, blank=True)
    import_id = models.UUIDField(null=True, blank=True)
    written_from = models.DateTimeField(null=True, blank=True)
    written_until = models.DateTimeField(null=True, blank=True)
    is_selection = models.BooleanField(default=False)  # it has no criteria, and covers only what was put into it
    note = models.TextField(blank=True)
    record_count = models.PositiveIntegerField(default=0)
    released_count = models.PositiveIntegerField(default=0)
    rejected_count = models.PositiveIntegerField(default=0)
    opened_by = models.UUIDField(null=True)
    opened_at = models.DateTimeField()
    marked_at = models.DateTimeField(null=True, blank=True)  # when the last chunk of its records left recall
    closed_at = models.DateTimeField(null=True, blank=True)

    def covers(self, record: Any, handed_in: datetime, written: datetime) -> bool:
        """The test of `criteria`, for a record that is not yet stored."""
        stands_for = record.workspace.stands_for
        return (
            not self.is_selection
            and (not self.source_system or stands_for(self.source_system, record.source_system))
            and (not self.source_ref or stands_for(self.source_ref, record.source_ref))
            and self.key_id in (None, record.author_id)
            and self.import_id in (None, record.import_id)
            and (self.written_from is None or self.written_from <= written)
            and (self.written_until is None or handed_in < self.written_until)
        )

    def take_names_from(self, covered: Any) -> None:
        """In place of the stand-ins that a restore left, by which `criteria` finds nothing."""
        if lost := [name for name in NAMES if getattr(self, name) not in ("", getattr(covered, name))]:
            for name in lost:
                setattr(self, name, getattr(covered, name))
            self.save(update_fields=lost)

    def covers_writes_after(self, moment: datetime) -> bool:
        is_open_ended = self.written_until is None or moment < self.written_until
        return is_open_ended and self.import_id is None and not self.is_selection

    def criteria(self) -> Q:
        """A filter on records."""
        if self.is_selection:
            return Q(quarantine=self.id)
        wanted = {
            "source_system": self.source_system,
            "source_ref": self.source_ref,
            "author_id": self.key_id,
            "import_id": self.import_id,
        }
        in_span = self._in_span("created_at") | self._in_span("first_written_at")
        return Q(workspace=self.workspace_id, **{name: value for name, value in wanted.items() if value}) & in_span

    def _in_span(self, column: str) -> Q:
        ends = {"gte": self.written_from, "lt": self.written_until}
        return Q(**{f"{column}__{lookup}": end for lookup, end in ends.items() if end})
