"""Where anyone may be named. Each text column is searched, or is excused here; a test fails on one that is neither."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Model, QuerySet

from records.models import (
    Access,
    ApiKey,
    ClosedCase,
    Consent,
    Field,
    PublishedSource,
    Purpose,
    Quarantine,
    Record,
    Restriction,
    Run,
    Token,
    Transcript,
    Workspace,
)
from records.validation import strings_in
from retention.destroy import REDACTABLE
from retention.models import BulkFix, Hold, Policy
from retention.models.erasure import AccessRequest, ErasureRequest
from retention.models.requester import ForgetRequest, Withholding


@dataclass(frozen=True)
class Place:
    """Columns of free text."""

    name: str
    label: str
    model: type[Model]
    columns: tuple[str, ...]
    workspace: str = "workspace"
    has_owner: bool = False  # a row with one of the person's own `customer_id`s is erased, not redacted
    can_be_held: bool = False

    def rows(self, workspace: Workspace) -> QuerySet[Any]:
        return self.model._default_manager.filter(**{self.workspace: workspace.pk})

    def texts(self, row: Model) -> Iterator[tuple[str, str]]:
        return ((column, text) for column in self.columns for text in strings_in(getattr(row, column)) if text)


_OWNED: dict[str, Any] = {"has_owner": True, "can_be_held": True}
_SOURCE = ("source_system", "source_ref")
_OF_A_REQUEST = ("rejection_reason", "external_reference")
RECORDS = Place("record", "Record", Record, REDACTABLE, **_OWNED)
PLACES = (
    RECORDS,
    Place("transcript", "Transcript", Transcript, ("messages", "case", "purpose", *_SOURCE), **_OWNED),
    Place("closed_case", "Closed case", ClosedCase, ("name",), "customer__workspace", **_OWNED),
    Place("token", "Token", Token, ("case", "purpose"), "key__workspace", has_owner=True),
    Place("access", "Access log", Access, ("purpose",), **_OWNED),
    Place("run", "Run", Run, ("name",), **_OWNED),
    Place("hold", "Legal hold", Hold, ("reason",), has_owner=True),
    Place("consent", "Consent", Consent, ("source",), "purpose__workspace", **_OWNED),
    Place("restriction", "Restriction", Restriction, ("reason",), "customer__workspace", **_OWNED),
    Place("purpose", "Purpose", Purpose, ("name", "description")),
    Place("quarantine", "Quarantine", Quarantine, ("note", *_SOURCE)),
    Place("bulk_fix", "Fix in bulk", BulkFix, ("find", "replace", "reason")),
    Place("field", "Field", Field, ("key", "description", "owner", "schema")),
    Place("policy", "Retention policy", Policy, ("name", "purpose", "key")),
    Place("source", "Published source", PublishedSource, ("version", "retired_versions")),
    Place("key", "API key", ApiKey, ("name", "purposes", "systems")),
    Place("workspace", "Workspace settings", Workspace, ("name", "screened_terms"), "pk"),
    Place("forget_request", "Request to forget", ForgetRequest, ("reason",)),
    Place("withholding", "Withheld record", Withholding, ("reason",), "request__workspace"),
    Place("erasure_request", "Erasure request", ErasureRequest, _OF_A_REQUEST),
    Place("access_request", "Access request", AccessRequest, _OF_A_REQUEST, has_owner=True),
)

# {why they are not searched: {model: its columns}}. A column with fixed choices needs no excuse.
EXCUSED = {
    "a customer's own details, which stay theirs even where they are the same as the person's": {
        "records.Customer": "external_id name aliases emails phones search_text name_keys "
        "former_emails former_phones said_by_agents",
        "records.ClosedCase": "first_customer",
        "records.Record": "first_customer",
        "records.Run": "first_customer",
        "records.Transcript": "first_customer",
        "retention.ErasureRequest": "identifiers",
    },
    "where a requester's notices go, deleted when the last is sent": {
        "retention.Recipient": "address language sent",
    },
    "made from a record's columns, and made again when it is redacted": {
        "records.IndexEntry": "terms folded digits vector vector_model",
    },
    "searched with the import's file, and deleted with it": {
        "records.ImportJob": "file_name options findings error",
        "records.RefusedRow": "cause cells",
    },
    "hashes and random secrets": {
        "records.ApiKey": "digest hint",
        "records.AuditEvent": "digest",
        "records.ErasedCustomer": "fingerprint",
        "records.IdempotentReply": "key_digest request_digest",
        "records.PublishedSource": "fingerprint",
        "records.Record": "content_digest",
        "records.RunStep": "purpose_digest",
        "records.SecretCheck": "name digest",
        "records.Token": "digest",
        "records.Tombstone": "fingerprint customer_fingerprint",
        "records.Workspace": "fingerprint_key audit_digest",
        "retention.BulkFix": "digest",
        "retention.BulkItem": "seen",
        "retention.CopyErasure": "subject_digest",
        "retention.ErasureRequest": "approved_digest seen",
        "retention.RequestSubject": "fingerprint",
    },
    "internal ids, codes and counts, which no caller words": {
        "records.Access": "route record_ids",
        "records.Announcement": "details",
        "records.AppliedEntry": "kind",
        "records.AuditEvent": "action details",
        "records.Field": "sensitive",
        "records.IdempotentReply": "outcome customer_ids",
        "records.Judge": "error",
        "records.Merge": "settled",
        "records.Read": "record_ids",
        "records.Record": "reasons also_said sensitive",
        "records.RefusalTally": "code",
        "records.RunStep": "record_ids outcomes",
        "records.Transcript": "error counts record_ids",
        "records.Workspace": "time_zone write_policy sensitive_actions phone_region",
        "retention.BulkFix": "skipped",
        "retention.CopyErasure": "kind counts caveat",
        "retention.ErasureRequest": "approvals ticked to_redact counts held blocking_holds last_check error receipt "
        "proposal decisions other_people to_delete",
        "retention.Restore": "replayed",
        "retention.SweepRun": "cleared error forecast",
    },
    "names from connectors.toml and in the installation's addresses, which only its administrator can change": {
        "records.Announcement": "delivered_to",
        "records.Workspace": "slug",
        "retention.ConnectorHealth": "connector",
        "retention.CopyErasure": "connector label instructions",
    },
}
