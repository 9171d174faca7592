"""The two columns by which a customer is found. When either rule changes, a migration has to `index_again`."""

from typing import Any

import phonenumbers
from django.db import connection
from django.db.models import QuerySet

from records.customers.names import name_keys
from records.db.batches import chunks
from records.models import Customer
from records.spelling import fold, spelling_key

BATCH_SIZE = 500
CONTACTS = ("emails", "phones")


def index(customer: Customer) -> None:
    """Sets the columns, and does not save. The text has a line for each spelling key, name, address and number."""
    names = [customer.external_id, customer.name, *customer.aliases]
    # The model that an early migration hands in has no former contacts.
    emails, phones = (getattr(customer, part) + getattr(customer, f"former_{part}", []) for part in CONTACTS)
    literal = [fold(each) for each in (*names, *emails)]
    numbers = map(phonenumbers.normalize_digits_only, phones)
    customer.search_text = "\n".join(dict.fromkeys(filter(None, [*map(spelling_key, names), *literal, *numbers])))
    customer.name_keys = name_keys(names)


def index_again(customers: QuerySet[Any]) -> None:
    for ids in chunks(list(customers.values_list("pk", flat=True)), BATCH_SIZE):
        rows = []
        for customer in customers.model.objects.filter(pk__in=ids):
            index(customer)
            rows.append((customer.search_text, customer.name_keys, customer.pk.hex))
        with connection.cursor() as cursor:  # `bulk_update` takes several times as long
            cursor.executemany("UPDATE records_customer SET search_text = %s, name_keys = %s WHERE id = %s", rows)
