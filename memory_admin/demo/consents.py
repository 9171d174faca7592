"""Declared purposes, customers who said yes and no, and one who is restricted."""

from memory_admin.demo.clock import Story
from memory_admin.demo.company import Company
from records.customers.details import describe_customer
from records.purposes import declare_purpose
from records.vocabulary import Basis
from retention.consent import record_answer
from retention.restrictions import place_restriction

SUBSCRIBERS = {
    "C-4001": ("Ingrid Solheim", "Is furnishing a holiday cabin"),
    "C-4002": ("Tomasz Wrona", "Opens every mail about power tools"),
    "C-4003": ("Amara Nwosu", "Asked when the outdoor sale begins"),
}


def offers(company: Company) -> Story:
    officer = company.officer
    yield 110
    declare_purpose("general", Basis.CONTRACT, "Delivering your orders and answering your questions.", actor=officer)
    declare_purpose("marketing", Basis.CONSENT, "Choosing offers that suit what you have told us.", actor=officer)
    declare_purpose("research", Basis.LEGITIMATE_INTEREST, "Learning what to improve in our service.", actor=officer)
    declare_purpose("fraud", Basis.LEGAL_OBLIGATION, "Checking payments for fraud.", withheld=True, actor=officer)
    for number, (customer, (name, note)) in enumerate(SUBSCRIBERS.items()):
        yield 60 - 9 * number
        describe_customer(customer, name=name, emails=[f"{name.split()[0].lower()}@example.org"], actor=company.crm)
        company.write(customer, "preference", "customer", key="delivery", value="courier")
        record_answer(customer, "marketing", True, "Checkout form, version 4", actor=company.crm)
        company.write(customer, "observation", "customer", note, purpose="marketing")
        company.write(customer, "observation", "customer", "Found the returns form confusing", purpose="research")
    company.write("C-4001", "fact", "system", "Paid with three different cards in one week", purpose="fraud")
    yield 12
    record_answer("C-4002", "marketing", False, "Unsubscribe link in a newsletter", actor=company.crm)
    yield 6
    record_answer("C-4003", "research", False, "Letter, ticket 88412", actor=officer)


def contested_record(company: Company) -> Story:
    yield 33
    describe_customer("C-4004", name="Lucía Ferrer", emails=["lucia@example.org"], actor=company.crm)
    company.write("C-4004", "preference", "customer", key="delivery", value="locker")
    company.write("C-4004", "observation", "staff", "Returned three orders damaged, so ask for a photo first")
    yield 3
    place_restriction(
        "C-4004", "Contests the note on damaged returns. The warehouse is checking.", actor=company.officer
    )
