"""What an export carries. Columns come from the models; a test fails when a model is in neither list here."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from django.apps import apps
from django.db import models

from records.models import Workspace


@dataclass(frozen=True)
class Table:
    type: str  # its lines' name in the file, which stays when a model is renamed
    label: str
    path: str = "workspace"  # from a row to its workspace
    omit: dict[str, str] = field(default_factory=dict)  # columns that are left out, and why
    ids_inside: tuple[str, ...] = ()  # text or JSON columns that hold other rows' ids
    when_present: Literal["refuse", "keep", "replace"] = "refuse"  # rows of the workspace that is loaded into

    @cached_property
    def model(self) -> Any:
        return apps.get_model(self.label)

    @cached_property
    def columns(self) -> dict[str, "models.Field[Any, Any]"]:
        return {
            column.attname: column
            for column in self.model._meta.concrete_fields
            if column.name not in (*self.omit, "workspace") and not isinstance(column, models.AutoField)
        }

    def rows(self, workspace: Workspace) -> "models.QuerySet[Any]":
        return self.model._default_manager.filter(**{self.path: workspace.pk})


def _since(reason: str, *columns: str) -> dict[str, str]:
    return dict.fromkeys(columns, reason)


WORKSPACE = Table(
    "workspace",
    "records.Workspace",
    "pk",
    omit=_since("the workspace that is loaded into keeps its own", "id", "slug", "audit_sequence", "audit_digest"),
)
KEYS = Table("key", "records.ApiKey", when_present="keep")
RECORDS = Table(
    "record", "records.Record", omit=_since("a load works it out", "content_digest", "slot"), ids_inside=("also_said",)
)
VECTORS = Table(
    "vector",
    "records.IndexEntry",
    "record__workspace",
    omit=_since("a load works it out", "terms_version", "terms", "folded", "digits"),
)
AUDIT = Table("audit_event", "records.AuditEvent", ids_inside=("details",), when_present="keep")

# In the order of the file: a row comes after those that a load needs to make it.
CARRIED = (
    WORKSPACE,
    KEYS,
    Table("field", "records.Field"),
    Table("policy", "retention.Policy"),
    Table("sweep_schedule", "retention.SweepSchedule", when_present="replace"),
    Table("customer", "records.Customer", omit=_since("a load works it out", "name_keys")),
    Table("merge", "records.Merge", ids_inside=("settled",)),
    Table("erased_customer", "records.ErasedCustomer"),
    Table("closed_case", "records.ClosedCase", "customer__workspace"),
    Table("purpose", "records.Purpose"),
    Table("consent", "records.Consent", "purpose__workspace"),
    Table("restriction", "records.Restriction", "customer__workspace"),
    Table("published_source", "records.PublishedSource"),
    Table("tombstone", "records.Tombstone"),
    Table("quarantine", "records.Quarantine"),
    Table(
        "import",
        "records.ImportJob",
        omit=_since("it goes with the upload", "has_upload", "lease", "options", "findings", "error"),
        when_present="keep",
    ),
    RECORDS,
    VECTORS,
    Table("derivation", "records.Derivation", "derived__workspace"),
    Table("spot_check", "records.SpotCheck"),
    Table("pair", "records.Pair"),
    Table("comparison", "records.Comparison", "record__workspace"),
    Table("disposition", "retention.Disposition"),
    Table("hold", "retention.Hold"),
    Table("run", "records.Run"),
    Table("run_step", "records.RunStep", "run__workspace", ids_inside=("record_ids",)),
    Table("run_link", "records.RunLink", "run__workspace"),
    Table("run_tally", "records.RunTally", when_present="replace"),
    Table("transcript", "records.Transcript", ids_inside=("record_ids",)),
    Table(
        "erasure_request",
        "retention.ErasureRequest",
        ids_inside=(
            *("approvals", "proposal", "decisions", "ticked", "seen", "other_people"),
            *("to_redact", "to_delete", "blocking_holds"),
        ),
    ),
    Table("request_subject", "retention.RequestSubject", "request__workspace"),
    Table("copy_erasure", "retention.CopyErasure"),
    Table("access_request", "retention.AccessRequest"),
    Table("withholding", "retention.Withholding", "request__workspace"),
    Table("forget_request", "retention.ForgetRequest"),
    Table("sweep_run", "retention.SweepRun", when_present="keep"),
    Table("write_tally", "records.WriteTally", when_present="replace"),
    Table("verdict_tally", "records.VerdictTally", when_present="replace"),
    Table("review_plan", "records.ReviewPlan", when_present="replace"),
    Table("access", "records.Access", ids_inside=("record_ids",), when_present="keep"),
    Table("read", "records.Read", ids_inside=("record_ids",), when_present="keep"),
    AUDIT,
)
BY_TYPE = {table.type: table for table in CARRIED}

LEFT_OUT = {
    "records.Token": "lives for minutes; applications ask for another",
    "records.IdempotentReply": "answers a retry of a request to this installation",
    "records.Announcement": "waits for this installation's webhooks",
    "records.RefusalTally": "is in the audit log within two minutes",
    "records.RefusedRow": "is kept for a day, for a download",
    "records.Judge": "lets text go to this installation's chat model",
    "records.SecretCheck": "is about this installation's secrets",
    "retention.BulkFix": "is a job of this installation; the audit log has what it did",
    "retention.BulkItem": "is a part of such a job",
    "retention.PortalLink": "is signed with this installation's secret",
    "retention.Recipient": "waits for this installation's mail",
    "retention.ConnectorHealth": "is about this installation's connectors",
    "records.AppliedEntry": "is about this installation's ledger",
    "retention.Restore": "is about this installation's ledger",
}
