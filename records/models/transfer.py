from datetime import datetime, timedelta

from django.db import models
from django.utils import timezone

from records.models.audit import ActorKind
from records.models.columns import Identified, JSONText
from records.models.workspace import Workspace

# How long an upload that nobody imports, or the refused rows of an import, are kept.
FILE_LIFETIME = timedelta(hours=24)
UPLOADS = "imports"  # the folder in the default storage


class ImportJob(Identified):
    """One import. Its id marks the records that it stored; all else here that can name a customer is short-lived."""

    class State(models.TextChoices):
        UPLOADED = "uploaded", "Match columns"
        CHECKING = "checking", "Dry run under way"
        CHECKED = "checked", "Ready to import"
        IMPORTING = "importing", "Importing"
        DONE = "done", "Imported"
        STOPPED = "stopped", "Stopped"

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="imports")
    state = models.CharField(max_length=10, choices=State.choices, default=State.UPLOADED)
    author_kind = models.CharField(max_length=10, choices=ActorKind.choices)
    author_id = models.UUIDField(null=True)
    by_administrator = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)  # of the real run
    lease = models.UUIDField(null=True)  # the run that is working on it

    file_name = models.CharField(max_length=255, blank=True)
    file_size = models.BigIntegerField(default=0)
    has_upload = models.BooleanField(default=False)
    options = JSONText(default=dict)  # records.importing.readers.options.Options
    findings = JSONText(default=dict)  # how the file was read, and ids that differ only by case
    error = models.TextField(blank=True)  # why the whole file was refused, or the run stopped
    cleared_at = models.DateTimeField(null=True)  # when the upload, the findings and the refused rows went

    rows_total = models.PositiveIntegerField(default=0)
    accepted = models.PositiveIntegerField(default=0)
    review = models.PositiveIntegerField(default=0)
    duplicate = models.PositiveIntegerField(default=0)
    refused = models.PositiveIntegerField(default=0)
    due_at_next_sweep = models.PositiveIntegerField(default=0)

    @property
    def upload_name(self) -> str:
        return f"{UPLOADS}/{self.id.hex}"

    @property
    def rows_done(self) -> int:
        return self.accepted + self.review + self.duplicate + self.refused

    @property
    def title(self) -> str:
        return self.file_name or "A file whose name was erased"

    @property
    def percent_done(self) -> int:
        return 100 * self.rows_done // self.rows_total if self.rows_total else 0

    @property
    def is_waiting(self) -> bool:
        """For a person to start a dry run, or the import."""
        return self.has_upload and self.state in (self.State.UPLOADED, self.State.CHECKED)

    @property
    def is_running(self) -> bool:
        return self.state in (self.State.CHECKING, self.State.IMPORTING)

    @property
    def files_kept_until(self) -> datetime:
        return self.updated_at + FILE_LIFETIME


class RefusedRow(models.Model):
    job = models.ForeignKey(ImportJob, models.CASCADE, related_name="refused_rows")
    row = models.PositiveIntegerField()
    cause = models.TextField()
    cells = JSONText(default=dict)  # empty where the row must not be kept, such as one with a card number
