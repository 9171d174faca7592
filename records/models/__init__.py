from records.models.activity import Access, Read, WriteTally
from records.models.announcement import Announcement
from records.models.audit import ActorKind, AuditEvent, RefusalTally
from records.models.credentials import ApiKey, IdempotentReply, Token
from records.models.customer import ClosedCase, Customer, ErasedCustomer, Merge
from records.models.field import Field
from records.models.index import IndexEntry
from records.models.installation import SecretCheck
from records.models.ledger import AppliedEntry
from records.models.privacy import Consent, Purpose, Restriction
from records.models.quarantine import Quarantine
from records.models.record import Derivation, Record, RecordQuerySet
from records.models.review import Occasion, ReviewPlan, SpotCheck, VerdictTally
from records.models.runs import Run, RunLink, RunStep, RunTally
from records.models.source import PublishedSource, Tombstone
from records.models.tidy import Comparison, Judge, Pair
from records.models.transcript import Transcript
from records.models.transfer import ImportJob
from records.models.workspace import Workspace

__all__ = [
    "Access",
    "ActorKind",
    "Announcement",
    "ApiKey",
    "AppliedEntry",
    "AuditEvent",
    "ClosedCase",
    "Comparison",
    "Consent",
    "Customer",
    "Derivation",
    "ErasedCustomer",
    "Field",
    "IdempotentReply",
    "ImportJob",
    "IndexEntry",
    "Judge",
    "Merge",
    "Occasion",
    "Pair",
    "PublishedSource",
    "Purpose",
    "Quarantine",
    "Read",
    "Record",
    "RecordQuerySet",
    "RefusalTally",
    "Restriction",
    "ReviewPlan",
    "Run",
    "RunLink",
    "RunStep",
    "RunTally",
    "SecretCheck",
    "SpotCheck",
    "Token",
    "Tombstone",
    "Transcript",
    "VerdictTally",
    "Workspace",
    "WriteTally",
]
