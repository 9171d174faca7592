"""One small shredder for each kind of data that is kept about a customer.

The preview, the job and the check all walk `SHREDDERS`, so what is promised is what is deleted and then looked for.
A test fails when a model is neither here nor in `NO_CUSTOMER_DATA`.
"""

from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from django.db.models import Count, Model, Q, QuerySet

from records.change import Change, is_in_a_change
from records.db.scan import empty_tables
from records.importing.uploads import delete_stray_uploads, discard_files
from records.models import (
    Access,
    Announcement,
    ClosedCase,
    Comparison,
    Consent,
    Customer,
    Derivation,
    IdempotentReply,
    ImportJob,
    IndexEntry,
    Merge,
    Pair,
    Read,
    Record,
    Restriction,
    Run,
    RunLink,
    RunStep,
    SpotCheck,
    Token,
    Tombstone,
    Transcript,
)
from records.models.transfer import RefusedRow
from records.runs.tallies import delete_runs
from retention.connectors.announcements import announce_outcome
from retention.destroy import destroy_records
from retention.erasure.files import imports_naming
from retention.erasure.matching import find, needles_for
from retention.erasure.target import Target
from retention.models import Hold
from retention.models.bulk import BulkItem
from retention.models.erasure import AccessRequest, AccessStatus, ErasureRequest, PortalLink, RequestSubject
from retention.models.policy import Disposition
from retention.models.requester import ForgetRequest, Withholding

NOTHING = Q(pk__in=[])


class Tally(NamedTuple):
    erasable: int
    held: int = 0


class Shredder:
    """By default it deletes the rows of its first model that name the customer, but for a customer under a hold."""

    name: str
    label: str
    description: str
    models: tuple[type[Model], ...]
    needs_rows = True  # it has nothing to do while its first model's table is empty

    def rows(self, target: Target) -> QuerySet[Any]:
        return self.models[0]._default_manager.filter(customer_id__in=target.customers)

    def held(self, target: Target) -> Q:
        return Q(customer_id__in=target.held_customers)

    def counted(self, target: Target) -> QuerySet[Any]:
        return self.rows(target)

    def count(self, target: Target) -> Tally:
        if not target.holds:
            return Tally(self.counted(target).count())
        found = self.counted(target).aggregate(all=Count("pk"), held=Count("pk", filter=self.held(target)))
        return Tally(found["all"] - found["held"], found["held"])

    def erasable(self, target: Target) -> QuerySet[Any]:
        return self.rows(target).exclude(self.held(target))

    def delete(self, tx: Change, target: Target) -> None:
        self.erasable(target).delete()


class Records(Shredder):
    name, label = "records", "Records"
    models: tuple[type[Model], ...] = (Record, Derivation, SpotCheck, Comparison, Disposition, BulkItem)
    description = "In every status, with earlier versions and all that was derived from them."

    def held(self, target: Target) -> Q:
        return target.held_records

    def delete(self, tx: Change, target: Target) -> None:
        ids = list(self.rows(target).values_list("id", flat=True))
        Disposition.objects.filter(record__in=self.erasable(target)).delete()
        BulkItem.objects.filter(record_id__in=self.erasable(target).values("id")).delete()
        destroy_records(tx, ids, cause="erasure")


class PartOfRecords(Records):
    """Counted apart, for the receipt. It goes with its record."""

    models: tuple[type[Model], ...] = ()
    needs_rows = False  # it has no table of its own
    having: Q

    def rows(self, target: Target) -> QuerySet[Any]:
        return Record.objects.filter(self.having, customer__in=target.customers)

    def delete(self, tx: Change, target: Target) -> None:
        pass


class IndexRows(PartOfRecords):
    name, label, models = "index_rows", "Search index", (IndexEntry,)
    description = "Each record's keywords and vector."
    having = Q(index_entry__isnull=False)


class Excerpts(PartOfRecords):
    name, label = "excerpts", "Excerpts"
    description = "The words from a source that support a record."
    having = ~Q(source_excerpt="")


class Notes(PartOfRecords):
    name, label = "notes", "Reviewers' notes"
    description = "The reasons given for a rejection or a correction."
    having = ~Q(note="")


class Pairs(Shredder):
    name, label, models = "pairs", "Pairs to tidy", (Pair,)
    description = "Which of their records were thought to repeat or outdate each other, and what was decided."

    def rows(self, target: Target) -> QuerySet[Any]:
        return Pair.objects.filter(older__customer__in=target.customers)

    def held(self, target: Target) -> Q:
        return Q(older__customer__in=target.held_customers)


class ForgetRequests(Shredder):
    name, label = "forget_requests", "Requests to forget"
    models: tuple[type[Model], ...] = (ForgetRequest,)
    description = "Which records they asked to have forgotten, and why one was kept."

    def rows(self, target: Target) -> QuerySet[Any]:
        return self.models[0]._default_manager.filter(record__customer__in=target.customers)

    def held(self, target: Target) -> Q:
        return Q(record__customer__in=target.held_customers)


class Withholdings(ForgetRequests):
    name, label, models = "withholdings", "Withheld records", (Withholding,)
    description = "Which records were left out of their copies, and why."


class Transcripts(Shredder):
    name, label, models = "transcripts", "Transcripts", (Transcript,)
    description = "Conversations that were handed in for extraction."


class AccessLog(Shredder):
    name, label, models = "access_log", "Access log", (Access,)
    description = "Which key recalled which of their records."


class ReadLog(Shredder):
    name, label, models = "read_log", "Read log", (Read,)
    description = "Which person or operator key looked at them."


class Runs(Shredder):
    name, label, models = "runs", "Runs", (Run, RunStep, RunLink)
    description = "The ids of their conversations and tasks, what each got and wrote, and how it ended."

    def delete(self, tx: Change, target: Target) -> None:
        delete_runs(tx, self.erasable(target))


class Replies(Shredder):
    name, label, models = "idempotent_replies", "Stored replies", (IdempotentReply,)
    description = "Outcomes kept so that a repeated API request gets the same answer."

    def rows(self, target: Target) -> QuerySet[Any]:
        return IdempotentReply.objects.filter(self._touching(target.customers), workspace=target.workspace)

    def held(self, target: Target) -> Q:
        return self._touching(target.held_customers)

    def _touching(self, customers: list[Any]) -> Q:
        return reduce(or_, (Q(customer_ids__contains=each.hex) for each in customers), NOTHING)


class Tokens(Shredder):
    name, label, models = "tokens", "Tokens", (Token,)
    description = "Credentials that were issued to agents for this customer."


class Links(Shredder):
    name, label, models = "portal_links", "Links to their page", (PortalLink,)
    description = "Signed links to the customer's own page."


class Cases(Shredder):
    name, label, models = "closed_cases", "Closed cases", (ClosedCase,)
    description = "The names of their cases that were closed."


class Tombstones(Shredder):
    name, label, models = "tombstones", "Marks of forgotten content", (Tombstone,)
    description = "Fingerprints that kept rejected, forgotten or expired content from coming back."

    def rows(self, target: Target) -> QuerySet[Any]:
        theirs = list(target.customer_by_fingerprint)
        return Tombstone.objects.filter(workspace=target.workspace, customer_fingerprint__in=theirs)

    def held(self, target: Target) -> Q:
        return Q(customer_fingerprint__in=target.held_fingerprints)


class Announcements(Shredder):
    name, label, models = "announcements", "Unsent webhooks", (Announcement,)
    description = "News of corrected or forgotten records that had not gone out."


class ImportFiles(Shredder):
    name, label, models = "import_files", "Import files", (ImportJob, RefusedRow)
    description = "Uploads and reports of refused rows that name them. Each goes whole; its import stops."
    needs_rows = False  # an upload may have lost its job

    def count(self, target: Target) -> Tally:
        """One that is still unread counts, so that the check sends the job round again."""
        found = sum(map(len, imports_naming(target, read_large=not is_in_a_change())))
        return Tally(0, found) if target.held_customers else Tally(found)

    def delete(self, tx: Change, target: Target) -> None:
        if not target.held_customers:
            discard_files(tx, imports_naming(target, read_large=False).holding)
            delete_stray_uploads()


class HoldReasons(Shredder):
    name, label, models = "hold_reasons", "Reasons for past holds", (Hold,)
    description = "What was written about legal holds on them that have been released."

    def rows(self, target: Target) -> QuerySet[Any]:
        return super().rows(target).exclude(reason="")

    def held(self, target: Target) -> Q:
        return Q(id__in=[hold.id for hold in target.holds]) | super().held(target)

    def delete(self, tx: Change, target: Target) -> None:
        self.erasable(target).update(reason="")


class RejectionReasons(Shredder):
    name, label, models = "rejection_reasons", "Reasons for rejected requests", (ErasureRequest, RequestSubject)
    description = "What was written about their earlier erasure requests. The dates stay."

    def rows(self, target: Target) -> QuerySet[Any]:
        theirs = RequestSubject.objects.filter(fingerprint__in=list(target.customer_by_fingerprint)).values("request")
        return ErasureRequest.objects.filter(workspace=target.workspace, id__in=theirs).exclude(rejection_reason="")

    def held(self, target: Target) -> Q:
        return Q(id__in=RequestSubject.objects.filter(fingerprint__in=target.held_fingerprints).values("request"))

    def delete(self, tx: Change, target: Target) -> None:
        self.erasable(target).update(rejection_reason="")


class AccessRequests(Shredder):
    name, label, models = "access_requests", "Access requests", (AccessRequest,)
    description = "Their requests to see what is held. The dates stay, and name nobody."

    def delete(self, tx: Change, target: Target) -> None:
        for request in self.erasable(target):
            if request.closed_at is None:
                request.status, request.closed_at = AccessStatus.REJECTED, tx.now
                announce_outcome(tx, request)
            if find(request.external_reference, needles_for(target.person, tx.workspace.phone_region)):
                request.external_reference = ""
            request.save()
        self.erasable(target).update(customer=None, rejection_reason="")


class Consents(Shredder):
    name, label, models = "consents", "Consents and objections", (Consent,)
    description = "Their answers for each purpose, with sources and dates."


class Restrictions(Shredder):
    name, label, models = "restrictions", "Restrictions", (Restriction,)
    description = "Restrictions on the use of their records, with the reasons."
    needs_rows = False  # it clears the customer's mark too

    def delete(self, tx: Change, target: Target) -> None:
        super().delete(tx, target)
        Customer.objects.filter(id__in=target.customers, restrictions=None).update(paused_at=None)


class CustomerRows(Shredder):
    name, label, models = "customers", "Customer", (Customer, Merge)
    description = "Their id, name, aliases, e-mail addresses and phone numbers, earlier ones included."

    def rows(self, target: Target) -> QuerySet[Any]:
        theirs = Q(id__in=target.customers) | Q(external_id__in=target.person.ids)
        return Customer.objects.filter(theirs, workspace=target.workspace)

    def counted(self, target: Target) -> QuerySet[Any]:
        """Not the row that verification made for an id that matches nobody, only to refuse writes."""
        stand_ins = target.request.subjects.filter(matched=False).exclude(customer=None)
        return self.rows(target).exclude(id__in=stand_ins.values("customer"))

    def held(self, target: Target) -> Q:
        accounts = [hold.customer_id for hold in target.holds]
        return Q(id__in=accounts) | Q(merged_into__isnull=False, merged_into__in=accounts)

    def delete(self, tx: Change, target: Target) -> None:
        super().delete(tx, target)
        # A held record needs its customer's row, but only the id.
        bare = self.rows(target).exclude(id__in=target.held_customers)
        bare.update(
            name="",
            aliases=[],
            emails=[],
            phones=[],
            search_text="",
            name_keys="",
            former_emails=[],
            former_phones=[],
            said_by_agents={},
        )


# In the order of deletion: the customer's row goes last, since the others refer to it.
SHREDDERS = (
    *(Records(), IndexRows(), Excerpts(), Notes(), Transcripts(), AccessLog(), Replies(), Tokens(), Links(), Cases()),
    *(Tombstones(), Announcements(), ImportFiles(), HoldReasons(), RejectionReasons(), AccessRequests()),
    Pairs(),
    ReadLog(),
    Runs(),
    *(ForgetRequests(), Withholdings()),
    *(Consents(), Restrictions()),
    CustomerRows(),
)
LABELS = {shredder.name: shredder.label for shredder in SHREDDERS} | {
    "mentions": "Mentions elsewhere",
    "mentioning_records": "Others' records about them",
}

# Why each other model needs no shredder. Those that have free text are searched for mentions.
NO_CUSTOMER_DATA = {
    "records.ApiKey": "the team's credentials",
    "records.AuditEvent": "internal ids, codes and counts",
    "records.ErasedCustomer": "the keyed fingerprint that refuses later writes",
    "records.Field": "a key's declaration",
    "records.Judge": "settings and a count",
    "records.PublishedSource": "a fingerprint and version labels",
    "records.Purpose": "a purpose's declaration",
    "records.Quarantine": "an incident's criteria",
    "records.RefusalTally": "counts",
    "records.ReviewPlan": "settings",
    "records.RunTally": "counts",
    "records.SecretCheck": "digests of the installation's secrets",
    "records.VerdictTally": "counts",
    "records.Workspace": "settings",
    "records.WriteTally": "counts",
    "records.AppliedEntry": "the ids of ledger entries",
    "retention.BulkFix": "counts, and a phrase for as long as it runs",
    "retention.ConnectorHealth": "codes and times",
    "retention.CopyErasure": "codes and counts",
    "retention.Policy": "settings",
    "retention.Recipient": "it must outlive the erasure to tell of it, and the receipt says so",
    "retention.Restore": "counts",
    "retention.SweepRun": "codes and counts",
    "retention.SweepSchedule": "settings",
}


def count_all(target: Target) -> dict[str, Tally]:
    idle = _with_empty_tables()
    return {each.name: Tally(0) if each in idle else each.count(target) for each in SHREDDERS}


def delete_all(tx: Change, target: Target) -> None:
    idle = _with_empty_tables()
    for shredder in SHREDDERS:
        if shredder not in idle:
            shredder.delete(tx, target)


def _with_empty_tables() -> set[Shredder]:
    """Most installations use few of the tables."""
    optional = [each for each in SHREDDERS if each.needs_rows]
    empty = empty_tables([each.models[0] for each in optional])
    return {each for each in optional if each.models[0] in empty}
