"""The steps of an erasure that work in the database.

Each runs in one transaction with the note of which step is next, so a crash repeats a step and never splits one.
"""

from collections import Counter
from typing import Any

from records.change import Change
from records.models import ErasedCustomer
from retention.erasure.intake import audit
from retention.erasure.mentions import Mention
from retention.erasure.redaction import redact_mentions
from retention.erasure.shredders import SHREDDERS, count_all
from retention.erasure.target import Target
from retention.holds import Holds
from retention.models.erasure import ErasureRequest, Step

# All of a request but what could name the person. The ledger keeps it, so that a restore cannot lose the request.
IMPERSONAL_COLUMNS = (
    *("id", "status", "regime", "days", "received_at", "due_on", "extended_at", "opened_by_kind", "opened_by"),
    *("verified_at", "verified_by", "approvals", "approved_at", "ticked", "to_redact", "counts", "held"),
    *("blocking_holds", "last_check", "closed_at"),
)


def snapshot(request: ErasureRequest) -> dict[str, Any]:
    return {
        "request": {column: getattr(request, column) for column in IMPERSONAL_COLUMNS},
        "subjects": list(request.subjects.values("kind", "fingerprint", "customer_id", "matched")),
    }


def redact(tx: Change, request: ErasureRequest) -> None:
    mentions = Target.of(tx.workspace, request).mentions(only=request.to_redact)
    due = [each for each in mentions if _is_due(request, each)]
    kept = redact_mentions(tx, due, request.ticked)
    request.counts["mentions"] = request.counts.get("mentions", 0) + len(due) - len(kept)
    request.to_redact = [str(each.id) for each in kept]
    request.step = Step.STORES


def shred(tx: Change, request: ErasureRequest) -> None:
    target = Target.of(tx.workspace, request)
    tallies = count_all(target)
    tx.ledger("erasure", **snapshot(request))
    for shredder in SHREDDERS:
        shredder.delete(tx, target)
    for fingerprint in target.customer_by_fingerprint:
        mark = {"erased_at": tx.now, "reinstated_at": None}
        ErasedCustomer.objects.update_or_create(workspace=tx.workspace, fingerprint=fingerprint, defaults=mark)

    left = {each.name: sum(each.count(target)) if any(tallies[each.name]) else 0 for each in SHREDDERS}
    # Releasing a hold deletes what it hid, perhaps before this step comes round again. That counts as erased too.
    erased = {name: max(sum(tally), request.held.get(name, 0)) - left[name] for name, tally in tallies.items()}
    request.counts |= {name: request.counts.get(name, 0) + count for name, count in erased.items()}
    request.held = {name: tally.held for name, tally in tallies.items() if tally.held}
    request.step = Step.COPIES
    audit(tx, "shredded", request, erased=+Counter(erased), held=request.held)


def check(tx: Change, request: ErasureRequest) -> None:
    """Looks in every store again, from nothing but the identifiers. Whatever it finds sends the job round again."""
    target = Target.of(tx.workspace, request)
    tallies, mentions = count_all(target), target.mentions()
    due = [each for each in mentions if _is_due(request, each)]
    overlooked = [each for each in due if not (each.is_held and str(each.id) in request.to_redact)]
    found = {name: tally.erasable for name, tally in tallies.items()} | {"mentions": len(overlooked)}
    still_held = {name: tally.held for name, tally in tallies.items() if tally.held}

    request.to_redact = [str(each.id) for each in due]
    request.last_check = {
        "at": tx.now.isoformat(),
        "found": found,
        "searched_by": {name: len(getattr(target.person, name)) for name in ("ids", "emails", "phones", "names")},
        "mentions_kept": sum(bool(each.doubts) and str(each.id) not in request.ticked for each in mentions),
    }
    passed = not any(found.values()) and still_held == request.held
    request.step = Step.PURGE if passed else Step.MENTIONS
    request.blocking_holds = _blocking_holds(target, due)
    if passed and not request.blocking_holds:
        request.identifiers = {}
    audit(tx, "checked", request, passed=passed, found=+Counter(found))


def _is_due(request: ErasureRequest, mention: Mention) -> bool:
    return bool(mention.certain) or str(mention.id) in request.ticked


def _blocking_holds(target: Target, mentions: list[Mention]) -> list[str]:
    held = [each for each in mentions if each.is_held]
    keeping = Holds.active(target.workspace).keeping(
        [each.row.customer_id for each in held], [each.id for each in held]
    )
    return sorted({str(hold.id) for hold in (*target.holds, *keeping)})
