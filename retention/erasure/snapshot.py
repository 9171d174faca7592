"""An erasure request as the ledger keeps it."""

from typing import Any

from retention.models.erasure import ErasureRequest

# All of a request but what could name the person. The ledger keeps it, so that a restore cannot lose the request.
# `held` is left out: it counts stored rows, and a backup has other ones, which the replayed erasure counts itself.
IMPERSONAL_COLUMNS = (
    *("id", "status", "regime", "days", "received_at", "due_on", "extended_at", "opened_by_kind", "opened_by"),
    *("verified_at", "verified_by", "approvals", "approved_at", "ticked", "to_redact", "counts"),
    *("blocking_holds", "last_check", "closed_at", "decisions", "seen", "other_people", "to_delete"),
)


def snapshot(request: ErasureRequest) -> dict[str, Any]:
    return {
        "request": {column: getattr(request, column) for column in IMPERSONAL_COLUMNS},
        "subjects": list(request.subjects.values("kind", "fingerprint", "customer_id", "matched")),
    }
