"""Runs for the pages to show."""

from django.utils import timezone

from records.models import Customer, Run
from records.recall.answer import recall
from records.recall.question import Question
from records.runs.outcomes import report_outcome
from records.runs.tallies import recount
from records.tracing import in_run


def converse(scene, customer, name, outcome=None, *, wrong=(), baseline=None, writes=None, **question):
    agent = in_run(scene.agent, customer, name, baseline)
    recall(Question(customer=customer, **question), actor=agent)
    if writes:
        scene.write(customer, text=writes, actor=agent)
    if outcome:
        report_outcome(customer, name, outcome, wrong=[each.id for each in wrong], actor=scene.agent)
    return Run.objects.get(workspace=scene.workspace, customer__external_id=customer, name=name)


def many_runs(scene, *, success=0, failure=0, unreported=0, started_at=None, **parts):
    customer, _ = Customer.objects.get_or_create(workspace=scene.workspace, external_id="C-many")
    outcomes, taken = ["success"] * success + ["failure"] * failure + [""] * unreported, Run.objects.count()
    parts = {"baseline": False, "chosen": False, "started_at": started_at or timezone.now()} | parts
    Run.objects.bulk_create(
        Run(workspace=scene.workspace, customer=customer, name=f"run-{number}", outcome=outcome, **parts)
        for number, outcome in enumerate(outcomes, taken)
    )
    recount(scene.workspace)
