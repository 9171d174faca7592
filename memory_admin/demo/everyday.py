"""What an ordinary customer's agent writes and recalls."""

from contextlib import suppress
from random import Random

from memory_admin.demo.clock import Story, in_days
from memory_admin.demo.company import CHANNELS, DELIVERY_CHOICES, Company
from memory_admin.demo.people import Person
from records.customers.details import describe_customer
from records.errors import Refused
from records.models import Record
from records.recall.answer import recall
from records.recall.question import Question
from records.review.decisions import approve, reject
from records.writing.write import write_records

# The team has cleared the queue up to this many days ago.
BACKLOG_DAYS = 5
MODEL_NOTES = (
    "Seems to compare prices before each order",
    "Usually writes in the evening",
    "Has bought kitchenware three times this year",
    "Reads the assembly guide before buying",
)
STAFF_NOTES = ("Called back about a late parcel; no voucher wanted", "Walked through the returns form by phone")


def customer_life(company: Company, person: Person, random: Random) -> Story:
    first_visit = random.uniform(1, 112)
    yield first_visit
    _first_visit(company, person, random)
    # Skewed towards today, as a growing shop's traffic is.
    later_visits = [first_visit * random.random() ** 2.5 for _ in range(random.randint(1, 3))]
    for days_ago in sorted(later_visits, reverse=True):
        yield max(days_ago, 0.01)
        recall(Question(customer=person.id), actor=company.agent)
        candidate = _later_visit(company, person, random)
        if candidate and candidate.status == "candidate" and days_ago > BACKLOG_DAYS:
            yield days_ago - 0.02
            if random.random() < 0.15:
                reject(candidate.id, "Not supported by the source", actor=company.reviewer)
            else:
                approve(candidate.id, actor=company.reviewer)


def _first_visit(company: Company, person: Person, random: Random) -> None:
    describe_customer(person.id, name=person.name, emails=[person.email], phones=[person.phone], actor=company.crm)
    company.write(person.id, "fact", "system", key="loyalty_tier", value=random.choice(["basic", "basic", "silver"]))
    said = {
        "language": person.language.code,
        "delivery": random.choice(DELIVERY_CHOICES),
        "contact_channel": random.choice(CHANNELS),
    }
    drafts = [company.draft(person.id, "preference", "customer", key=key, value=value) for key, value in said.items()]
    drafts.append(company.draft(person.id, "observation", "model", random.choice(MODEL_NOTES), confidence=0.7))
    write_records(drafts, actor=company.agent)
    if random.random() < 0.25:
        company.write(person.id, "observation", "staff", random.choice(STAFF_NOTES))


def _later_visit(company: Company, person: Person, random: Random) -> Record | None:
    """Returns the record that may need a review."""
    write, language = company.write, person.language
    write(person.id, "observation", "customer", random.choice(language.remarks))
    match random.choices(["wish", "home", "delivery", "away", "status", ""], [3, 4, 3, 2, 2, 4])[0]:
        case "wish":
            wish = random.choice(language.wishes)
            with suppress(Refused):  # said again after a rejection
                return write(person.id, "preference", "customer", wish, source_excerpt=wish)
        case "home":
            home = language.home.format(random.choice(language.towns.split()))
            return write(person.id, "fact", "customer", home, key="home", source_excerpt=home)
        case "delivery":
            write(person.id, "preference", "customer", key="delivery", value=random.choice(DELIVERY_CHOICES))
        case "away":
            write(
                person.id, "instruction", "customer", key="away", value=True, valid_until=in_days(random.uniform(1, 9))
            )
        case "status":
            with suppress(Refused):
                write(person.id, "observation", "tool", key="order_status", value="in transit")
    return None
