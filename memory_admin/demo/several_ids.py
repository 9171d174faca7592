"""People who came under more than one id."""

from memory_admin.demo.clock import Story
from memory_admin.demo.company import Company
from records.customers.details import describe_customer
from retention.merging.merge import merge_customers


def guest_signs_in(company: Company) -> Story:
    """C-2431 chats as a guest, and signs in when the talk comes to her order."""
    customer, guest, write = "C-2431", "guest-81f3", company.write
    yield 40
    describe_customer(customer, name="Noor Haddad", emails=["noor.haddad@example.com"], actor=company.crm)
    write(customer, "fact", "system", key="loyalty_tier", value="silver")
    write(customer, "preference", "customer", "The pickup point is fine", key="delivery", value="PUDO-17")
    yield 5.02
    write(guest, "preference", "customer", "I have no car now, so a courier please", key="delivery", value="courier")
    write(guest, "observation", "model", "User is looking for a cot that fits a 120 cm alcove.")
    yield 5
    merge_customers(guest, customer, actor=company.agent)
    yield 4.99
    write(customer, "observation", "tool", "Ordered the Linden cot, 118 cm")


def two_accounts(company: Company) -> Story:
    """Jonas Weber lost his password and registered again. Merging the two is left to the visitor."""
    first, second, write = "C-2432", "C-2433", company.write
    yield 90
    contacts = {"emails": ["jonas.weber@example.com"], "phones": ["+44 7700 902432"]}
    describe_customer(first, name="Jonas Weber", **contacts, actor=company.crm)
    write(first, "fact", "system", key="loyalty_tier", value="silver")
    write(first, "preference", "customer", key="language", value="en")
    write(first, "preference", "customer", "Send it to the pickup point", key="delivery", value="PUDO-17")
    write(first, "observation", "model", "User has a dog that barks at couriers.")
    write(first, "observation", "tool", "Returned a kettle with a cracked lid")
    yield 8
    describe_customer(second, name="J. Weber", emails=["Jonas.Weber+shop@example.com"], actor=company.crm)
    write(second, "preference", "customer", key="language", value="en")
    write(second, "preference", "customer", "A courier would be easier now", key="delivery", value="courier")
    write(second, "observation", "model", "User could not sign in, and made a new account.")
