"""For an operator: what an agent would get, and why it would not get the rest. It does not count as use."""

from dataclasses import dataclass
from datetime import datetime

from records.actor import Actor
from records.errors import NotFound
from records.models import Customer, Record
from records.queries.profile import Profile, build_profile
from records.queries.recall import MAX_LIMIT, Question, Recalled, answer
from records.queries.scope import Scope
from records.rules.permissions import Permission
from records.rules.vocabulary import GENERAL_PURPOSE, EndedBy, State

MAX_LEFT_OUT = 200
REASONS = {
    "restricted": "The customer is restricted while a request is handled.",
    "hidden": "It was forgotten.",
    "quarantined": "It is in quarantine.",
    "candidate": "It waits for review.",
    "rejected": "A reviewer rejected it.",
    "corrected": "It was corrected, so it was never true.",
    "other_purpose": "It was stored for another purpose.",
    "other_case": "It belongs to another case.",
    "replaced": "A newer value had replaced it by then.",
    "case_closed": "Its case was closed by then.",
    "ended": "Its validity had ended by then.",
    "not_yet_valid": "It was not valid yet.",
    "stale": "It is stale, and waits to be confirmed or replaced.",
    "not_among_the_best": "The agent may get it, but it is not among the results for this question.",
}


@dataclass(frozen=True)
class LeftOut:
    record: Record
    code: str

    @property
    def reason(self) -> str:
        return REASONS[self.code]


@dataclass(frozen=True)
class Explanation:
    recalled: Recalled
    profile: Profile
    left_out: list[LeftOut]  # the customer's own, newest first, then the shared ones
    more_left_out: bool


def explain(
    actor: Actor, customer: Customer, purpose: str = "", case: str = "", as_of: datetime | None = None, query: str = ""
) -> Explanation:
    actor.require(Permission.INSPECT)
    if customer.workspace_id != actor.workspace.id:
        raise NotFound("There is no such customer.")
    question = Question(
        customer=customer.external_id, purpose=purpose, case=case, as_of=as_of, query=query, limit=MAX_LIMIT
    )
    recalled = answer(question, actor)
    others = Record.objects.exclude(id__in=[record.id for record in recalled.records]).order_by("-valid_from", "-id")
    if actor.purposes:
        others = others.filter(purpose__in=[*actor.purposes, GENERAL_PURPOSE])
    rest = [
        *others.filter(customer=customer)[: MAX_LEFT_OUT + 1],
        *others.filter(customer=None, workspace=actor.workspace)[: MAX_LEFT_OUT + 1],
    ]
    left_out = [LeftOut(record, _why_not(record, recalled.scope, customer)) for record in rest[:MAX_LEFT_OUT]]
    return Explanation(recalled, build_profile(recalled.scope), left_out, len(rest) > MAX_LEFT_OUT)


def _why_not(record: Record, scope: Scope, customer: Customer) -> str:
    at = scope.as_of or scope.now
    ended = record.has_ended(at)
    causes = {
        "restricted": customer.restricted_at and record.customer_id,
        "hidden": record.hidden_at,
        "quarantined": record.quarantine_id,
        "candidate": record.state == State.CANDIDATE,
        "rejected": record.state == State.REJECTED,
        "corrected": record.state == State.CORRECTED,
        "other_purpose": record.purpose not in (scope.purpose, GENERAL_PURPOSE),
        "other_case": record.case not in (scope.case, ""),
        "replaced": ended and record.ended_by == EndedBy.CHANGE,
        "case_closed": ended and record.ended_by == EndedBy.CASE,
        "ended": ended,
        "not_yet_valid": at < record.valid_from,
        "stale": record.is_stale_at(max(at, scope.now)),
    }
    return next((code for code, holds in causes.items() if holds), "not_among_the_best")
