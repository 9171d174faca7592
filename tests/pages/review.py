import json

from django.utils import timezone

from records.models import Record
from records.permissions import Permission
from records.review.spot_checks import settle
from records.runs.outcomes import report_outcome
from records.tracing import in_run
from tests.dashboard.memories import (
    EVERY_TEXT,
    asked_about,
    candidate,
    marked_customer,
    recalled,
    stale_summary,
    write_many,
)
from tests.pages import ARABIC, MARKUP, Visit


def visits(scene):
    marked_customer(scene)
    scene.write(MARKUP, category="fact", authority="system", text=f"{ARABIC} {MARKUP}", **EVERY_TEXT)
    scene.write(MARKUP, text=f"{MARKUP} and less")
    waiting = candidate(scene, f"{MARKUP} and more\u200b", MARKUP, value=MARKUP, metadata={MARKUP: 1}, **EVERY_TEXT)
    candidate(scene, ARABIC)
    stale_summary(scene, MARKUP, f"{ARABIC} {MARKUP}", MARKUP)
    decisions = json.dumps([{"id": str(waiting.id), "decision": "approve"}])
    candidate(scene, f"{ARABIC} {MARKUP} again\u200b", MARKUP, source_system=MARKUP, source_ref=MARKUP)
    checked, wrong = (
        scene.write(MARKUP, text=f"{MARKUP} {n}", source_ref=MARKUP, metadata={MARKUP: 1}) for n in (1, 2)
    )
    asked_about(scene, checked, wrong)
    recalled(scene, MARKUP, actor=in_run(scene.agent, MARKUP, "chat-1"), query=checked.text)
    report_outcome(MARKUP, "chat-1", "failure", wrong=[checked.id], actor=scene.agent)
    settle(wrong.id, "wrong", actor=scene.reviewer)
    group = json.dumps([{f"row-{waiting.id}": "", "decision": "reject"}])
    verdicts = json.dumps([{"id": str(checked.id), "decision": "right"}])
    return [
        Visit("review:groups"),
        Visit("review:group_context", query=f"ids={waiting.id}", is_page=False),
        Visit("review:decide_groups", permission=Permission.REVIEW, post={"decisions": group}),
        Visit("review:spot_checks"),
        Visit("review:spot_check_context", {"id": checked.id}, is_page=False),
        Visit("review:decide_spot_checks", permission=Permission.REVIEW, post={"decisions": verdicts}),
        Visit("review:index"),
        Visit("review:stale"),
        Visit("review:context", {"id": waiting.id}, is_page=False),
        Visit("review:index_all", permission=Permission.REVIEW, query="decision=reject"),
        Visit(
            "review:stale_all", permission=Permission.REVIEW, query="decision=let_go", post={"seen_at": timezone.now()}
        ),
        Visit("review:decide", permission=Permission.REVIEW, post={"decisions": decisions}),
        Visit("review:selection", permission=Permission.REVIEW, post={"ids": waiting.id, "decision": "approve"}),
    ]


def grow(scene, count):
    write_many(scene, count // 2, category="fact")
    asked_about(scene, *write_many(scene, count // 10))
    going_stale = [each.id for each in write_many(scene, count // 2)]
    Record.objects.filter(id__in=going_stale).update(stale_at=timezone.now(), stale_reason="unconfirmed")
