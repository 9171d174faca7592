"""A customer whose agent writes sentences, and keeps them true."""

from uuid import UUID

from memory_admin.demo.clock import Story
from memory_admin.demo.company import Company
from records.actor import Actor
from records.change import change
from records.customers.details import describe_customer
from records.models import Record
from records.tidy.pairs import propose
from records.vocabulary import Verdict
from records.writing.outdate import outdate
from retention.forget import forget


def free_text(company: Company) -> Story:
    """C-2417 repeats himself, moves, and has a note forgotten that the next conversation brings up again."""
    customer, agent = "C-2417", company.agent

    def note(text: str, **parts: str) -> UUID:
        return company.write(customer, "observation", "model", text, **parts).id

    yield 58
    describe_customer(customer, name="Tomas Verbeek", emails=["tomas.verbeek@example.com"], actor=company.crm)
    home = note("User lives in Ghent, in a third-floor flat with no lift.")
    note("User prefers to get invoices by e-mail.")
    yield 51
    mornings = company.write(customer, "observation", "staff", "Only home in the mornings, deliver before 12").id
    yield 44
    note("The customer prefers to get invoices by e-mail")  # the same words, so no new record
    private = note("Customer mentioned he is going through a divorce.")
    yield 30
    note("Prefers to get invoices by e-mail rather than on paper")
    note("Asked again to get his invoices by e-mail, as a PDF")
    yield 26
    forget(private, actor=company.reviewer)
    yield 9
    outdate(home, note("User has moved to Porto and now lives in a house with a garden."), actor=agent)
    yield 2
    evenings = note("Started a new job, so is now only home in the evenings.")
    outdate(mornings, evenings, actor=agent)  # waits, since staff wrote the earlier note
    yield 1
    note("User mentioned he is going through a divorce", source_excerpt="sorry, the divorce is taking all my time")


def untidy_notes(company: Company) -> Story:
    """C-2418's agent never tidies up. The demo has no model, so the judge's verdicts are scripted, and one is wrong."""
    customer = "C-2418"

    def note(text: str, *verdicts: tuple[Record, Verdict]) -> Record:
        new = company.write(customer, "observation", "model", text)
        with change(Actor.system(company.workspace)) as tx:
            propose(tx, new, dict(verdicts))
        return new

    yield 47
    describe_customer(customer, name="Ines Baptista", emails=["ines.baptista@example.com"], actor=company.crm)
    neighbour = note("User wants parcels left with her neighbour at number 14 when she is out.")
    calls = note("User does not like phone calls, prefers text messages.")
    yield 33
    office = note("Works from the office on Tuesdays and Thursdays.")
    yield 6
    note("Asked us to text rather than ring.", (calls, Verdict.SAME))
    yield 4
    note("Her neighbour has moved away; parcels should go to the locker at the station.", (neighbour, Verdict.OUTDATED))
    yield 3
    note("Works from home on Fridays.", (office, Verdict.OUTDATED))
