"""A review queue as agents fill it, and the spot checks of what they wrote unread."""

from random import Random

from memory_admin.demo.clock import Story
from memory_admin.demo.company import Company
from records.review import spot_checks
from records.review.plan import set_plan
from records.review.sampling import draw
from records.review.spot_checks import Verdict
from records.writing.correct import Correction
from records.writing.write import write_records

# What a model takes from a long chat, each with the endings that it comes in.
LEARNED = {
    "User lives in {}": ("a third-floor flat with no lift", "a terraced house", "a rented studio"),
    "Has {}": ("two cats", "a dog that barks at couriers", "a toddler, so asks about sharp corners"),
    "The customer is renovating {}.": ("the kitchen", "a loft", "their late mother's bungalow"),
    "Works {}": ("from home on Mondays and Fridays", "shifts at a hospital", "abroad one week a month"),
    "User owns {} (bought from us)": ("the 28 cm cast-iron pan", "the oak shelf in 120 cm", "the espresso grinder"),
    "Budget for the next order is {}": ("about £150", "under £400", "not fixed yet"),
    "Mentioned that their hob is {}": ("induction", "gas", "about to be replaced"),
    "Is looking for {}": ("a wedding present", "a desk that fits under a window", "spare lids"),
    "Customer said they {}": ("do not drive", "cannot lift more than 10 kg", "will assemble it themselves"),
}
SAID_BY_MANY = (
    "User wants order updates in English.",
    "wants order updates in English",
    "Wants order updates in English",
)
FROM_A_FOOTER = ("Is subscribed to the Homeware Weekly newsletter", "Receives Homeware Weekly", "Reads Homeware Weekly")


def long_chats(company: Company, customers: list[str]) -> Story:
    random = Random(1)
    for number, customer in enumerate(customers):
        yield 4.5 - number * 4.4 / len(customers)
        notes = [
            note.format(random.choice(LEARNED[note])) for note in random.sample(list(LEARNED), random.randint(5, 8))
        ]
        drafts = [company.draft(customer, "fact", "model", note, source_ref=f"chat-{7100 + number}") for note in notes]
        write_records(drafts, actor=company.agent)


def the_same_for_many(company: Company, customers: list[str]) -> Story:
    """One habit of the agent's, and one newsletter whose footer the mailbox agent took for news of each reader."""
    half = len(customers) // 2
    yield 3.4
    habit = [company.draft(each, "preference", "model", SAID_BY_MANY[n % 3]) for n, each in enumerate(customers[:half])]
    write_records(habit, actor=company.agent)
    yield 1.3
    source = {"source_system": "mailbox", "source_ref": "digest-week-12"}
    footer = [company.draft(c, "fact", "tool", FROM_A_FOOTER[n % 3], **source) for n, c in enumerate(customers[half:])]
    write_records(footer, actor=company.mail_agent)


def spot_checked(company: Company, customers: list[str]) -> Story:
    """For a morning every write is checked, which shows that the mailbox agent misreads the carrier's mails."""
    random = Random(2)
    yield 12.2
    draw(company.workspace, random)
    set_plan(sample_percent=100, actor=company.admin)
    notes = [f"Parcel {88_200 + 7 * number} was handed to the customer" for number in range(len(customers))]
    drafts = [company.draft(each, "observation", "tool", note) for each, note in zip(customers, notes, strict=True)]
    write_records(drafts, actor=company.mail_agent)
    draw(company.workspace, random)
    set_plan(sample_percent=25, actor=company.admin)
    yield 12
    for number, record in enumerate(spot_checks.waiting(company.workspace).order_by("id")):
        if record.text in notes and number % 5 < 2:
            correction = Correction(text=record.text.replace("handed to the customer", "left with a neighbour"))
            spot_checks.settle(record.id, Verdict.WRONG, actor=company.reviewer, correction=correction)
        else:
            spot_checks.settle(record.id, Verdict.RIGHT, actor=company.reviewer)
    for days_ago in (1, 0.005):
        yield days_ago
        draw(company.workspace, random)
