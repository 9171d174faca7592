"""A workspace with a row in every table that an export carries, and what its agents recall."""

from datetime import UTC, datetime

from django.utils import timezone

from records.actor import Actor
from records.customers.cases import close_case
from records.models import Comparison, IndexEntry, Transcript
from records.purposes import declare_purpose
from records.reads import log_read
from records.recall.answer import Question, answer, recall
from records.recall.profile import build_profile
from records.review.decisions import approve, reject
from records.review.plan import set_plan
from records.review.quarantine import Criteria, open_quarantine
from records.runs.outcomes import report_outcome
from records.runs.share import set_share
from records.tidy.pairs import settle
from records.tracing import in_run
from records.visibility import Scope
from records.writing.correct import Correction, correct
from records.writing.fields import declare_field
from records.writing.sources import publish_source
from retention.access.forget_requests import ask_to_forget, decline
from retention.access.withholding import withhold
from retention.consent import record_answer
from retention.expiry.policies import PolicyDraft, save_policy
from retention.expiry.schedule import set_schedule
from retention.expiry.sweep import sweep
from retention.forget import forget
from retention.holds import place_hold
from retention.merging.merge import merge_customers
from retention.models.connector import CopyErasure
from retention.models.erasure import AccessRequest
from retention.restrictions import place_restriction
from tests.cast import days
from tests.dashboard.memories import asked_about
from tests.erasing import describe, erase, verified
from tests.records.importing.files import bring
from tests.records.tidy.proposed import moved

ODD_TEXT = 'يفضل التوصيل مساءً\u2028 "快递" 🚚\r\n=1+1'


def month(number):
    return datetime(timezone.now().year - 1, number, 15, 9, 30, 0, 123456, UTC)


def live_in(scene):
    workspace, operator, reviewer = scene.workspace, scene.operator, scene.actor("reviewer")
    workspace.time_zone, workspace.screened_terms, workspace.ended_days = "Asia/Tashkent", ["diagnosis"], 3000
    workspace.save(update_fields=["time_zone", "screened_terms", "ended_days"])
    declare_field("delivery", {"enum": ["locker", "courier"]}, "low", actor=operator)
    save_policy(PolicyDraft(name="Ask", category="task_state", max_age_days=1, action="review"), actor=operator)
    set_schedule("daily", actor=operator)
    describe(scene)

    for number, value in ((2, "locker"), (6, "courier"), (10, "locker")):
        scene.write(category="preference", authority="customer", key="delivery", value=value, valid_from=month(number))
    gate = scene.write(text="The side gate sticks", valid_from=month(3), metadata={"z": 1.5, "a": [None]})
    odd = scene.write(text=ODD_TEXT, authority="staff", valid_from=month(4), valid_until=month(8), purpose="delivery")
    scene.write(text="Gate and parcels", category="summary", derived_from=(gate.id,))
    wrong = scene.write(text="Lives at number 12", valid_from=month(1))
    correct(wrong.id, Correction(text="Lives at number 21", reason="Misheard"), actor=reviewer)
    approve(scene.write(category="fact", text="Trade customer", valid_from=month(5)).id, actor=reviewer)
    reject(scene.write(category="fact", text="Owns the street").id, "Untrue", actor=reviewer)
    scene.write(category="fact", text="Waiting for review")
    asked_about(scene, gate)
    set_share(0.25, actor=operator)
    recall(Question(customer="C-1"), actor=in_run(scene.agent, "C-1", "chat-1", baseline=False))
    report_outcome("C-1", "chat-1", "failure", wrong=[gate.id], actor=scene.agent)
    set_plan(sample_percent=2.5, actor=operator)
    scene.write(None, text="Parcels leave at noon", authority="system", valid_from=month(1))
    scene.write(text="Parcel photo is due", case="T-1", valid_from=month(9))
    close_case("C-1", "T-1", actor=scene.agent)
    Comparison.objects.create(record=moved(scene, "C-2").newer)
    settle(moved(scene, "C-2", "Has a cat", "Has a dog").id, "both", actor=reviewer)
    contract = {"authority": "system", "source_system": "crm", "source_ref": "terms", "source_version": "1"}
    scene.write(text="Window is nine to noon", valid_from=month(1), **contract)
    publish_source("crm", "terms", "2", actor=scene.source)
    forget(scene.write(text="Hidden by the agent").id, actor=scene.agent)
    forget(scene.write(text="Forgotten", source_ref="call-9").id, actor=operator)
    scene.write("guest-1", category="preference", authority="customer", key="delivery", value="courier")
    merge_customers("guest-1", "C-1", actor=scene.agent)
    place_hold("Dispute", record_id=odd.id, actor=operator)

    poisoned = bring(scene, "customer,text\nC-2,Parcels go next door\n")
    open_quarantine(Criteria(import_id=poisoned.id), "Suspect", actor=reviewer)
    bring(scene, f"customer,category,text,created\nC-2,task_state,Parcel half traced,{days(-5):%Y-%m-%d}\n")
    scene.write("C-3", text="Gone soon")
    erased = erase(scene, "C-3")
    scene.write("C-4", text="Restricted parcel")
    verified(scene, "C-4")
    scene.write("C-2", text="Parcel offers are welcome", purpose="delivery")
    declare_purpose("delivery", "consent", "Planning deliveries", actor=operator)
    record_answer("C-1", "delivery", True, "checkout", actor=scene.agent)
    scene.write("C-5", text="Contested parcel")
    place_restriction("C-5", "Contested", actor=operator)
    sweep(workspace)
    recall(Question(customer="C-1"), actor=scene.agent)
    log_read("record", {gate.id: gate.customer_id}, actor=reviewer)

    customer = scene.customer()
    IndexEntry.objects.filter(record=gate).update(vector=b"\x00\x7f\xff", vector_model="small")
    Transcript.objects.create(workspace=workspace, customer=customer, key_id=scene.agent.id, record_ids=[str(gate.id)])
    CopyErasure.objects.create(workspace=workspace, request_id=erased.id, connector="crm", status="done")
    request = AccessRequest.objects.create(
        workspace=workspace, customer=customer, regime="gdpr", received_at=days(0), due_on=days(30).date()
    )
    withhold(request.id, gate.id, "Names a neighbour", actor=operator)
    ask_to_forget(gate.id, "gdpr", actor=operator), decline(gate.id, "Needed", actor=operator)


def recalls(workspace):
    """Every answer, in order and without ids, over customers, purposes, cases, dates and queries."""
    actor, answers = Actor.system(workspace), []
    for customer in ("C-1", "C-2", "C-3", "C-4", "C-5"):
        for purpose, case in (("", ""), ("delivery", "T-1")):
            answers.append(build_profile(Scope.of(actor, customer, purpose, case), 2000).text)
            for as_of in (None, *map(month, (1, 3, 5, 7, 9, 11))):
                for query in ("", "parcel gate", "快递"):
                    asked = Question(customer=customer, purpose=purpose, case=case, as_of=as_of, query=query, limit=50)
                    found = answer(asked, actor).records
                    answers.append([[each.text, each.authority, each.verified, str(each.valid_from)] for each in found])
    return answers
