"""All that is held about one customer, as they get it in answer to an access request."""

from collections import Counter
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from django.db.models import Prefetch, Q
from django.utils import timezone
from django.utils.translation import gettext_noop

from records.customers.merged import account_of, former_rows
from records.models import (
    Access,
    ActorKind,
    ApiKey,
    ClosedCase,
    Consent,
    Customer,
    Pair,
    Record,
    Restriction,
    Run,
    RunLink,
    RunStep,
    Tombstone,
)
from records.reads import of_customer, reads_in
from records.runs.trace import ids_in
from records.tidy import judge
from records.tracing import purpose_digest
from records.vocabulary import Ruling
from records.writing.statements import other_statements
from retention.connectors.status import declared_copies
from retention.expiry.deletion_date import deletion_dates_of
from retention.expiry.rulebook import Rulebook
from retention.models.erasure import AccessRequest, ErasureRequest
from retention.requests.notices import recipient_of
from retention.withheld import Withheld, withheld_from

FORMAT = "memory-admin.access-report"
VERSION = 1
JUDGE = gettext_noop("A language model that compares notes")


def access_report_of(customer: Customer, request_id: UUID | None = None) -> dict[str, Any]:
    """By either id of a merged customer, it is about both."""
    customer = account_of(customer)
    workspace, now, former = customer.workspace, timezone.now(), former_rows(customer)
    rows = [customer, *former]
    withheld = withheld_from(customer, request_id)
    theirs = customer.records.select_related("forget_request").prefetch_related("spot_checks", "input_links")
    records = [each for each in theirs.order_by("-created_at", "-id") if each.id not in withheld.records]
    cases = customer.records.values_list("id", "case")
    withheld_cases = {case for each, case in cases if each in withheld.records} - {each.case for each in records}
    deletion_dates = deletion_dates_of(records, Rulebook.of(workspace))
    keys = dict(ApiKey.objects.filter(workspace=workspace).values_list("id", "name"))
    accesses = Access.objects.filter(customer_id__in=[each.id for each in rows]).order_by("-at")
    answers, transcripts = Consent.objects.filter(customer__in=rows), customer.transcripts.all()
    of_purposes, of_declared = Q(purpose__in=withheld.purposes), Q(purpose__withheld=True)
    left_out = (accesses.filter(of_purposes), transcripts.filter(of_purposes), answers.filter(of_declared))
    runs, hides_a_step = _runs(rows, withheld)
    pairs = Pair.objects.filter(older__customer=customer).order_by("created_at", "id")
    requests: tuple[ErasureRequest | AccessRequest, ...] = (
        *ErasureRequest.objects.filter(subjects__customer__in=rows).distinct(),
        *AccessRequest.objects.filter(customer__in=rows),
    )
    report = {
        "format": FORMAT,
        "version": VERSION,
        "held_by": workspace.name,
        "made_at": now,
        "customer": _details(customer),
        "merged_ids": list(map(_details, former)),
        "withheld": bool(withheld.records) or hides_a_step or any(each.exists() for each in left_out),
        "records": [
            # A hold is not disclosed: the law behind it may forbid that. A held record just has no date.
            _record(each, now, withheld.records)
            | {"deleted_after": None if deletion_dates[each.id].held else deletion_dates[each.id].goes_at}
            for each in records
        ],
        "ruled_out": _ruled_out(rows),
        "pairs": [
            each
            for each in pairs.values("older", "newer", "verdict", "created_at", "kept", "decided_at")
            if withheld.records.isdisjoint((each["older"], each["newer"]))
        ],
        "consents": [
            {"purpose": each.purpose.name, "stands": each.stands and each.customer_id == customer.id}
            | _parts(each, "given source answered_at recorded_at")
            for each in answers.exclude(of_declared).select_related("purpose").order_by("answered_at", "id")
        ],
        "restrictions": list(
            Restriction.objects.filter(customer__in=rows)
            .order_by("placed_at")
            .values("reason", "placed_at", "lifted_at")
        ),
        "closed_cases": list(
            ClosedCase.objects.filter(customer__in=rows)
            .exclude(name__in=withheld_cases)
            .order_by("closed_at")
            .values("name", "closed_at")
        ),
        "conversations": list(
            transcripts.exclude(of_purposes).order_by("created_at").values("created_at", "said_at", "case", "messages")
        ),
        "accesses": [
            {"at": each.at, "by": _reader(each, keys), "purpose": each.purpose}
            | {"records": [one for one in each.records if one not in withheld.records]}
            for each in accesses.exclude(of_purposes)
        ],
        "runs": runs,
        # That a member of staff looked is the customer's data. Which one is that person's own.
        "reads": [
            {"by": "key" if each.actor_kind == ActorKind.KEY else "staff"}
            | _parts(each, "at way")
            | {"records": [one for one in each.records if one not in withheld.records]}
            for each in reads_in(workspace).filter(of_customer(customer))
        ],
        "requests": [
            {"kind": each.KIND, "received_at": each.received}
            | _parts(each, "status due_on closed_at rejection_reason")
            | {"reference": each.external_reference}
            | {"notices_to": recipient.address if (recipient := recipient_of(each)) else None}
            for each in sorted(requests, key=lambda request: request.received_at)
        ],
        "other_systems": [each.label for each in declared_copies(workspace)],
    }
    return _as_json(report)


def _runs(rows: list[Customer], withheld: Withheld) -> tuple[list[dict[str, Any]], bool]:
    """And whether a call for a withheld purpose was left out. A run that made only such calls is left out whole."""
    hidden = {purpose_digest(rows[0].workspace, each) for each in withheld.purposes}
    in_order, reports = RunStep.objects.order_by("at", "id"), RunLink.objects.filter(kind=RunLink.Kind.WRONG)
    theirs = Run.objects.filter(customer__in=rows).order_by("-started_at", "-id")
    listed, hides_a_step = [], False
    for run in theirs.prefetch_related(Prefetch("steps", in_order), Prefetch("links", reports)):
        steps = [step for step in run.steps.all() if step.purpose_digest not in hidden]
        hides_a_step |= len(steps) < len(run.steps.all())
        if steps or not run.steps.all():
            got, wrote = ([each for each in ids if each not in withheld.records] for ids in ids_in(steps))
            wrong = [link.record_id for link in run.links.all() if link.record_id in got]
            parts = _parts(run, "started_at baseline reported_at") | {"got": got, "wrote": wrote, "wrong": wrong}
            listed.append({"run": run.name, "outcome": run.outcome or None} | parts)
    return listed, hides_a_step


def _reader(access: Access, keys: dict[UUID, str]) -> str | None:
    if access.route == judge.ROUTE:
        return JUDGE
    return keys.get(access.actor_id or UUID(int=0))


def _details(customer: Customer) -> dict[str, Any]:
    return {"id": customer.external_id} | _parts(
        customer, "name aliases emails phones former_emails former_phones created_at"
    )


def _ruled_out(rows: list[Customer]) -> dict[str, int]:
    """Counts, since a fingerprint cannot be turned back into words."""
    workspace = rows[0].workspace
    owners = [workspace.customer_fingerprint(each.external_id) for each in rows]
    marks = Counter(
        Tombstone.objects.filter(workspace=workspace, customer_fingerprint__in=owners).values_list("ruling", flat=True)
    )
    return {ruling.name.lower(): marks[ruling] for ruling in Ruling}


def _record(record: Record, now: datetime, withheld: frozenset[UUID]) -> dict[str, Any]:
    asked = getattr(record, "forget_request", None)
    return {
        "id": record.id,
        "status": record.status_at(now),
        **_parts(record, "category authority verified case purpose key text value metadata confidence"),
        "first_stored_under": record.first_customer,
        "source": _source(record),
        "also_said_by": [
            {"source": _source(each.said)} | _parts(each.said, "authority text value metadata created_at")
            for each in other_statements(record)
        ],
        **_parts(record, "note valid_from valid_until stored_at last_recalled_at"),
        "spot_checks": [_parts(each, "occasion asked_at verdict decided_at") for each in record.spot_checks.all()],
        "quarantined": record.quarantine_id is not None,
        "replaced_by": None if record.replaced_by_id in withheld else record.replaced_by_id,
        "asked_to_forget": asked and _parts(asked, "asked_at due_on declined_at reason"),
        "derived_from": [link.input_id for link in record.input_links.all() if link.input_id not in withheld],
    }


def _source(record: Record) -> dict[str, str]:
    return {part: getattr(record, f"source_{part}") for part in ("system", "ref", "version", "excerpt")}


def _parts(row: object, names: str) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names.split()}


def _as_json(part: Any) -> Any:
    if isinstance(part, dict):
        return {name: _as_json(each) for name, each in part.items()}
    if isinstance(part, list):
        return [_as_json(each) for each in part]
    if isinstance(part, datetime):
        return part.astimezone(UTC).isoformat(timespec="seconds")
    return part if isinstance(part, int | float | None) else str(part)
