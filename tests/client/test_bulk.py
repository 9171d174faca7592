import time

import pytest

from memory_admin_client import Invalid

pytestmark = pytest.mark.process


def test_a_phrase_is_replaced_by_the_real_worker(operator, memory, customer):
    memory.write("Lives in Elder Street", category="observation", authority="tool", source=("chat", "m-1"))
    choice = {"filter": {"customer": customer}, "find": "Elder", "replace": "Alder"}
    preview = operator.preview_bulk("correct", **choice)
    job = operator.start_bulk("correct", digest=preview.digest, **choice)
    deadline = time.monotonic() + 60
    while operator.get_bulk(job.id).status != "completed" and time.monotonic() < deadline:
        time.sleep(0.1)
    assert (preview.records, [each.text for each in memory.recall().records]) == (1, ["Lives in Alder Street"])


def test_customers_are_described_in_a_batch(operator, customer):
    good, bad = operator.describe_customers([{"customer": customer, "name": "Ann"}, {"customer": "x", "emails": ["x"]}])
    assert (good, type(bad)) == ("created", Invalid)
