"""Requests in several states, holds, and the sweeps of the last days."""

from django.utils import timezone
from django_celery_beat.models import PeriodicTask

from memory_admin.demo.clock import Story
from memory_admin.demo.company import Company
from records.customers.details import describe_customer
from retention.access.requests import open_access_request
from retention.erasure.approval import approve_erasure
from retention.erasure.intake import open_erasure, reject_erasure
from retention.erasure.job import run_erasures
from retention.erasure.preview import preview_erasure
from retention.expiry.schedule import SWEEP_TASK, set_schedule
from retention.expiry.sweep import sweep_on_schedule
from retention.forget import forget
from retention.holds import place_hold
from retention.models.erasure import ErasureRequest

LEAVERS = {
    "C-3001": "Daniel Achterberg",
    "C-3002": "Rosa Pellegrini",
    "C-3003": "Faisal Al-Mutairi",
    "C-3004": "Wendy Oyelaran",
    "C-3005": "Henrik Dahl",
}


def requests(company: Company) -> Story:
    officer = company.officer
    yield 70
    for customer, name in LEAVERS.items():
        email = f"{name.split()[0].lower()}@example.org"
        describe_customer(customer, name=name, emails=[email], actor=company.crm)
        company.write(customer, "preference", "customer", key="delivery", value="locker")
        company.write(customer, "observation", "tool", f"Sent the parcel's tracking link to {email}")
    disputed = company.write("C-3002", "observation", "staff", "Disputes the charge for order 5512")
    # Faisal's request has others to decide on: his guest checkout, and his brother, who orders with his number.
    describe_customer("C-3003", aliases=["guest-4471"], phones=["+966 55 010 4471"], actor=company.crm)
    company.write("guest-4471", "observation", "customer", "Has diabetes, and asks for sugar-free samples")
    describe_customer("C-3006", name="Omar Al-Mutairi", phones=["+966 55 010 4471"], actor=company.crm)
    company.write("C-3006", "preference", "customer", key="delivery", value="locker")
    company.write("C-3006", "observation", "staff", "Faisal Al-Mutairi is in hospital until May")
    yield 41
    completed = open_erasure(["C-3001"], "gdpr", identity_verified=True, actor=officer)
    place_hold("Chargeback dispute over order 5512", record_id=disputed.id, actor=officer)
    yield 39
    _carry_out(company, completed)
    yield 26
    open_erasure(["C-3003"], "pdpl", identity_verified=True, actor=officer)
    yield 18
    held = open_erasure(["C-3002"], "gdpr", identity_verified=True, actor=officer)
    rejected = open_erasure(["C-3005"], "gdpr", actor=company.agent)
    yield 16
    _carry_out(company, held)
    reject_erasure(rejected.id, "The sender could not show that the account is theirs", actor=officer)
    yield 9
    open_erasure(["C-3004"], "ccpa", actor=company.agent)
    yield 4
    open_access_request("C-3005", "gdpr", identity_verified=True, actor=officer)


def second_thoughts(company: Company, customer: str) -> Story:
    """An agent forgets a record, which an operator can still restore."""
    yield 0.9
    record = company.write(customer, "observation", "customer", "Is planning a surprise party for their partner")
    yield 0.5
    forget(record.id, actor=company.agent)


def nightly_sweeps(company: Company) -> Story:
    """The last one is most of a day ago, so "Run now" finds work."""
    yield 7.8
    set_schedule("daily", at=timezone.now().time(), actor=company.admin)
    for days_ago in range(7, -1, -1):
        yield days_ago + 0.7999
        sweep_on_schedule(company.workspace)
    # As beat would have noted. Otherwise it makes up for the whole week as soon as it starts.
    PeriodicTask.objects.filter(task=SWEEP_TASK).update(last_run_at=timezone.now())


def notes_about_to_expire(company: Company, customers: list[str]) -> Story:
    for number, customer in enumerate(customers):
        yield 90.6 - number * 0.2
        company.write(customer, "observation", "model", "Browsed garden furniture without buying")


def _carry_out(company: Company, request: ErasureRequest) -> None:
    approve_erasure(request.id, preview_erasure(request.id, actor=company.officer).digest, actor=company.officer)
    run_erasures()
