"""For an operator: what an agent would get, and why it would not get the rest. It does not count as use."""

from dataclasses import dataclass, replace
from datetime import datetime

from records import visibility
from records.actor import Actor
from records.errors import NotFound
from records.models import Customer, Record
from records.permissions import Permission
from records.recall.answer import Recalled, answer
from records.recall.profile import Profile, build_profile, text_of
from records.recall.question import MAX_LIMIT, Question
from records.sight import may_search_sensitive, showing
from records.visibility import unmet_conditions
from records.vocabulary import GENERAL_PURPOSE

MAX_LEFT_OUT = 200
NOT_AMONG_THE_BEST = "The agent may get it, but it is not among the results for this question."
NOT_SEARCHED = "The agent may get it. It is sensitive, so your question was not compared with it."


@dataclass(frozen=True)
class LeftOut:
    record: Record
    code: str
    reason: str


@dataclass(frozen=True)
class Explanation:
    recalled: Recalled
    profile: Profile
    left_out: list[LeftOut]  # by reason; then the customer's own before the shared ones, newest first
    more_left_out: bool


def explain(
    actor: Actor, customer: Customer, purpose: str = "", case: str = "", as_of: datetime | None = None, query: str = ""
) -> Explanation:
    actor.require(Permission.INSPECT)
    if customer.workspace_id != actor.workspace.id:
        raise NotFound("There is no such customer.")
    is_blind = bool(query.strip()) and not may_search_sensitive()
    question = Question(
        customer=customer.external_id,
        purpose=purpose,
        case=case,
        as_of=as_of,
        query=query,
        limit=MAX_LIMIT,
        without_sensitive=is_blind,
    )
    recalled = answer(question, actor)
    given = [record.id for record in (*recalled.records, *recalled.newer)]
    others = Record.objects.exclude(id__in=given).order_by("-valid_from", "-id")
    if actor.purposes:
        others = others.filter(purpose__in=[*actor.purposes, GENERAL_PURPOSE])
    rest = [
        *others.filter(customer=customer)[: MAX_LEFT_OUT + 1],
        *others.filter(customer=None, workspace=actor.workspace)[: MAX_LEFT_OUT + 1],
    ]
    unmet = unmet_conditions(rest, recalled.scope)
    left_out = [
        LeftOut(record, condition.name, condition.reason_for(record))
        if (condition := unmet.get(record.id))
        else LeftOut(
            record, "not_among_the_best", NOT_SEARCHED if is_blind and record.sensitive else NOT_AMONG_THE_BEST
        )
        for record in rest[:MAX_LEFT_OUT]
    ]
    order = [*(each.name for each in visibility.CONDITIONS), "not_among_the_best"]
    left_out.sort(key=lambda each: (order.index(each.code), each.reason))
    profile = build_profile(recalled.scope)
    with showing():
        profile = replace(profile, text=text_of(profile, recalled.scope))
    return Explanation(recalled, profile, left_out, len(rest) > MAX_LEFT_OUT)
