"""The steps of an erasure that work in the database.

Each runs in one transaction with the note of which step is next, so a crash repeats a step and never splits one.
"""

from collections import Counter
from typing import Any
from uuid import UUID

from records.change import Change
from records.db.dialect import id_list
from records.models import ErasedCustomer, Record
from records.vocabulary import HiddenReason
from retention.erasure.intake import audit
from retention.erasure.redaction import redact_mentions
from retention.erasure.shredders import SHREDDERS, Records, count_all, delete_all
from retention.erasure.snapshot import snapshot
from retention.erasure.survey import Survey
from retention.erasure.target import Target
from retention.erasure.verdicts import Verdict, Verdicts
from retention.forget import forget_records
from retention.holds import Holds
from retention.models.erasure import ErasureRequest, ErasureStatus, Step


def redact(tx: Change, request: ErasureRequest) -> None:
    if request.to_delete:
        _delete_mentioning_records(tx, request)
    verdicts = Verdicts(tx.workspace, request)
    due = list(filter(verdicts.is_due, Target.of(tx.workspace, request).mentions(only=request.to_redact)))
    kept = redact_mentions(tx, due, {str(each.id) for each in due if verdicts.on(each) == Verdict.REDACT})
    request.refresh_from_db(fields=["external_reference"])  # it may have been one of the mentions
    request.counts["mentions"] = request.counts.get("mentions", 0) + len(due) - len(kept)
    request.to_redact = [str(each.id) for each in kept]
    request.step = Step.STORES


def shred(tx: Change, request: ErasureRequest) -> None:
    target = Target.of(tx.workspace, request)
    tallies = count_all(target)
    tx.ledger("erasure", **snapshot(request))
    theirs = Records().rows(target).values_list("id", flat=True)
    stored = set(theirs.all())
    delete_all(tx, target)
    for fingerprint in target.customer_by_fingerprint:
        mark = {"erased_at": tx.now, "reinstated_at": None}
        ErasedCustomer.objects.update_or_create(workspace=tx.workspace, fingerprint=fingerprint, defaults=mark)

    left = {each.name: sum(each.count(target)) if any(tallies[each.name]) else 0 for each in SHREDDERS}
    # Releasing a hold deletes what it hid, perhaps before this step comes round again. That counts as erased too.
    erased = {name: max(sum(tally), request.held.get(name, 0)) - left[name] for name, tally in tallies.items()}
    request.counts |= {name: request.counts.get(name, 0) + count for name, count in erased.items()}
    request.held = {name: tally.held for name, tally in tallies.items() if tally.held}
    request.step = Step.COPIES
    audit(tx, "shredded", request, erased=+Counter(erased), held=request.held, records=sorted(stored - set(theirs)))


def check(tx: Change, request: ErasureRequest, survey: Survey) -> None:
    """Looks in every store again, from nothing but the identifiers.

    What is to be erased sends the job round again, and what is doubtful waits for an operator.
    """
    target = Target.of(tx.workspace, request)
    findings = survey.findings(tx, target)
    tallies, mentions = count_all(target), findings.mentions
    verdicts = Verdicts(tx.workspace, request)
    due, by_verdict = list(filter(verdicts.is_due, mentions)), Counter(map(verdicts.on, mentions))
    to_delete = _records(request.to_delete)
    held_whole = Holds.active(tx.workspace).among(each.id for each in to_delete)
    overlooked = [each for each in due if not (each.is_held and str(each.id) in request.to_redact)]
    found = {name: tally.erasable for name, tally in tallies.items()} | {"mentions": len(overlooked)}
    found["mentioning_records"] = len(request.to_delete) - len(held_whole)
    still_held = {name: tally.held for name, tally in tallies.items() if tally.held}

    request.to_redact = [str(each.id) for each in due]
    request.last_check = {
        "at": tx.now.isoformat(),
        "found": found,
        "searched_by": {name: len(getattr(target.person, name)) for name in ("ids", "emails", "phones", "names")},
        "id_lost": request.has_lost_id,
        "mentions_kept": by_verdict[Verdict.KEEP],
        "undecided": by_verdict[Verdict.UNDECIDED] + len(findings.others),
    }
    passed = not any(found.values()) and still_held == request.held
    request.blocking_holds = _blocking_holds(target, [*(each.row for each in due if each.is_held), *to_delete])
    if not passed:
        request.step = Step.MENTIONS
    elif request.last_check["undecided"]:
        request.status, request.step = ErasureStatus.WAITING, Step.DECISION
    else:
        request.step = Step.PURGE
        if not request.blocking_holds:
            request.identifiers, request.seen = {}, []
    audit(tx, "checked", request, passed=passed, found=+Counter(found), undecided=request.last_check["undecided"])


def _delete_mentioning_records(tx: Change, request: ErasureRequest) -> None:
    """As an operator's forgetting would. What a hold keeps of them stays in `to_delete`."""
    records = _records(request.to_delete)
    begun = {each.id for each in records if each.hidden_reason == HiddenReason.HOLD}
    new = forget_records(tx, [each.id for each in records if each.id not in begun])
    resumed = forget_records(tx, begun - new.deleted, with_versions=False, is_due=True)
    held = new.held | resumed.held
    # A hold's release deletes what it hid, perhaps before this step comes round again. That counts too.
    gone = {*map(UUID, request.to_delete), *new.deleted, *resumed.deleted} - held
    request.counts["mentioning_records"] = request.counts.get("mentioning_records", 0) + len(gone)
    request.to_delete = sorted(map(str, held))
    if along := (new.deleted | resumed.deleted) - {each.id for each in records if each.id not in begun}:
        customers = sorted({*new.for_audit.get("customers", ()), *resumed.for_audit.get("customers", ())})
        tx.audit("mention.deleted", records=sorted(along), customers=customers, request=request.id)
    for record in records:
        if record.id not in begun:
            tx.audit("mention.deleted", record=record.id, customer=record.customer_id, request=request.id)


def _records(ids: list[str]) -> list[Record]:
    return list(Record.objects.filter(id__in=id_list([UUID(each) for each in ids]))) if ids else []


def _blocking_holds(target: Target, held: list[Any]) -> list[str]:
    keeping = Holds.active(target.workspace).keeping([each.customer_id for each in held], [each.pk for each in held])
    return sorted({str(hold.id) for hold in (*target.holds, *keeping)})
