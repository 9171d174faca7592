"""Notes that are sensitive, labelled in each of the ways."""

from memory_admin.demo.clock import Story
from memory_admin.demo.company import Company
from records.customers.details import describe_customer
from records.sensitive.relabel import set_labels


def sensitive_notes(company: Company) -> Story:
    """C-2452 tells the agent more than a shop needs."""
    customer = "C-2452"
    yield 40
    describe_customer(customer, name="Hanna Sobczak", emails=["hanna.sobczak@example.com"], actor=company.crm)
    company.write(customer, "observation", "customer", "Has a severe latex allergy, so fitters must wear other gloves.")
    company.write(customer, "observation", "model", "Likes the oak finish better than the walnut.")
    yield 22
    company.write(
        customer, "observation", "model", "No deliveries from Friday sunset to Saturday night.", sensitive=("religion",)
    )
    yield 12
    missed = company.write(customer, "observation", "model", "Is at the renal unit on Monday and Thursday mornings.")
    yield 11
    set_labels(missed.id, ["health"], actor=company.reviewer)  # screening did not know the words
    yield 1
    company.write(customer, "observation", "customer", "Wants the refund paid to GB82 WEST 1234 5698 7654 32.")
