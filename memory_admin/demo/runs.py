"""A month in which Northwind measures what memory does. Every outcome is made up, and the runs' ids say so."""

from random import Random

from memory_admin.demo.clock import Story
from memory_admin.demo.company import Company
from records.customers.details import describe_customer
from records.recall.answer import recall
from records.recall.question import Question
from records.runs.outcomes import report_outcome
from records.runs.share import set_share
from records.tracing import in_run

RUNS, SHARE = 140, 0.4
SUCCESS_WITH_MEMORY, SUCCESS_WITHOUT, REPORTED = 0.87, 0.58, 0.93


def measured_month(company: Company, customers: list[str]) -> Story:
    random = Random(0)
    yield 31
    _draw(company, SHARE)
    known = company.workspace.customers.filter(external_id__in=customers)
    customers = sorted(known.values_list("external_id", flat=True))
    for number, days_ago in enumerate(sorted((random.uniform(1.2, 31) for _ in range(RUNS)), reverse=True)):
        yield days_ago
        customer, run = random.choice(customers), f"invented-{1001 + number}"
        agent = in_run(company.agent, customer, run)
        recall(Question(customer=customer), actor=agent)
        chance = SUCCESS_WITHOUT if agent.run and agent.run.baseline else SUCCESS_WITH_MEMORY
        if random.random() < REPORTED:
            report_outcome(customer, run, "success" if random.random() < chance else "failure", actor=company.agent)
    yield 1.1
    _draw(company, 0)  # so that a visitor's own runs get their memory


def _draw(company: Company, share: float) -> None:
    set_share(share, actor=company.admin)
    company.agent.workspace.refresh_from_db()  # as its next request would


def misled(company: Company) -> Story:
    """The model takes a remark about one parcel for a standing wish, and a later parcel goes to the wrong door."""
    customer = "C-3307"

    def converse(run: str, note: str) -> None:
        agent = in_run(company.agent, customer, run)
        recall(Question(customer=customer), actor=agent)
        company.write(customer, "observation", "tool", note, actor=agent)

    yield 40
    describe_customer(customer, name="Priya Raman", emails=["priya.raman@example.com"], actor=company.crm)
    company.write(customer, "fact", "system", key="loyalty_tier", value="gold")
    company.write(customer, "preference", "customer", key="delivery", value="courier")
    yield 1
    first = in_run(company.agent, customer, "invented-birthday-gift")
    recall(Question(customer=customer), actor=first)
    wrong = company.write(
        customer,
        "observation",
        "model",
        "Wants parcels left with the neighbour at number 12",
        source_excerpt="Just this one to number 12 please, it's a surprise for my husband",
        actor=first,
    )
    report_outcome(customer, "invented-birthday-gift", "success", actor=company.agent)
    yield 0.5
    converse("invented-new-order", "Ordered a desk lamp, to be left at number 12")
    yield 0.02
    converse("invented-missing-parcel", "The blender was handed in at number 12, where nobody expected it")
    report_outcome(customer, "invented-missing-parcel", "failure", wrong=[wrong.id], actor=company.agent)
