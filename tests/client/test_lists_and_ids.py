import pytest
from pydantic import TypeAdapter, ValidationError

from memory_admin.api import urls
from memory_admin.api.customers import CustomerDetails
from memory_admin.api.inputs import Body, Query
from tests.client.in_process import client_of


def test_a_list_keeps_the_filters_in_its_path_on_every_page(api):
    operator = client_of(api.operator)
    for customer in "C#1", "C#1", "C#1", "C":
        api.agent.write(customer)
    for path in "/records?customer=C%231", "/records?customer=C#1&limit=2":
        assert [each["customer"] for each in operator.list_all(path, status="active")] == ["C#1"] * 3
    assert len(operator.request("GET", "/records?customer=C", query={"limit": 5})["results"]) == 1
    with pytest.raises(ValueError, match="customer is given twice"):
        operator.list_all("/records?customer=C", customer="C#1")


def test_every_body_takes_a_whole_number_for_a_customer():
    assert urls.urlpatterns  # importing them defines every body

    def kinds(body):
        return [body, *(each for child in body.__subclasses__() for each in kinds(child))]

    fields = [
        (name, TypeAdapter(field.rebuild_annotation()))
        for body in kinds(Body)
        for name, field in body.model_fields.items()
        if name in ("customer", "customers", "same_person", "into") and not issubclass(body, Query)
        if field.annotation != list[CustomerDetails]  # each of those is a body of its own
    ]
    assert len(fields) >= 12
    for name, field in fields:
        shaped = (lambda id: [id]) if name in ("customers", "same_person") else (lambda id: id)
        for number in 0, 417, -1001234567890123456789:
            assert field.validate_python(shaped(number)) == shaped(str(number))
        for other in True, 4.5, 1e21:
            with pytest.raises(ValidationError):
                field.validate_python(shaped(other))


def test_a_number_and_its_digits_are_one_customer(api):
    api.agent.write(417, text="Has a dog")
    memory = client_of(api.agent).for_customer(417)
    memory.write_many([{"text": "Has a cat", "category": "observation", "authority": "tool", "source": ("a", "b")}])
    assert [each["customer"] for each in api.agent.recall("417")] == ["417"] * 2
    assert len(memory.using(memory.issue_token()).recall().records) == 2


def test_blanks_among_a_customers_details_are_left_out(api):
    details = {"emails": ["", "ava@example.com", None], "phones": [" ", "+44 20 7946 0958"], "aliases": [""]}
    described = api.operator.put("/customers", {"customer": "C-1", **details})
    assert [described[part] for part in details] == [["ava@example.com"], ["+44 20 7946 0958"], []]
    api.operator.post("/erasures", {"customer": "C-1", "regime": "gdpr", "contacts": details["emails"]}, 201)
