"""A client for one customer reaches no other, whatever its key could."""

import asyncio
import inspect
import uuid

import pytest

from memory_admin_client import ApiError, AsyncClient, Client
from tests.cast import marker

NOTE = {"category": "observation", "authority": "staff", "source": ("desk", "binding")}
ADDRESS = "someone@post.example"
BY_ID = [
    name
    for name, method in inspect.getmembers(Client, inspect.isfunction)
    if "id" in inspect.signature(method).parameters
]


@pytest.fixture
def other(operator):
    return operator.for_customer(f"Б {marker()}")


def refused(call):
    try:
        call()
    except ApiError as error:
        return error.status in (403, 404)
    return False


def test_no_method_that_takes_an_id_reaches_another_customer(server, operator, customer, other):
    record = other.write("Has a dog", **NOTE).id
    waiting = other.write("Has a cat", **NOTE | {"category": "fact"}).id
    erasure = other.request_erasure().id
    access = other.request_access(identity_verified=True).id
    later = other.write("Gave the dog away", **NOTE).id
    more = {"correct": ["Has no dog"], "approve_erasure": ["0" * 64], "reject": ["Wrong"]}
    more |= {"outdate": [later], "set_labels": [["health"]], "withhold": [record, "Privileged"]}
    more |= {"stop_withholding": [record], "notify_of_access": [ADDRESS], "notify_of_erasure": [ADDRESS]}

    async def awaited(name, *arguments):
        async with AsyncClient(server.installation.url, server.operator.secret) as client:
            await getattr(client.for_customer(customer), name)(*arguments)

    assert {"get", "forget", "approve"} <= set(BY_ID)
    for name in BY_ID:
        for each in (record, waiting, erasure, access):
            arguments = [each, *more.get(name, [])]
            assert refused(lambda: getattr(operator.for_customer(customer), name)(*arguments)), name  # noqa: B023
            assert refused(lambda: asyncio.run(awaited(name, *arguments))), name  # noqa: B023
    assert [other.get(record).status, other.get(waiting).status] == ["active", "candidate"]
    assert other.get_erasure(erasure).id == erasure


def test_nor_does_a_list_a_batch_a_source_or_a_plain_request(operator, customer, other):
    source = ("desk", str(uuid.uuid4()))
    theirs = other.get(other.write("Has a dog", **NOTE | {"source": source}).id)
    memory = operator.for_customer(customer)
    own = memory.write("Has a cat", **NOTE)

    assert [each["id"] for each in memory.list_all("/records")] == [own.id]
    assert refused(lambda: memory.request("POST", "/recall", {"customer": theirs.customer}))
    assert refused(lambda: memory.withdraw_source(*source))
    assert refused(lambda: memory.publish_source(*source, "2"))
    assert refused(lambda: memory.list_all("/audit"))
    assert memory.write_many([NOTE | {"text": "Planted", "customer": theirs.customer}])[0].status == 403
    assert [each.text for each in other.recall().records] == ["Has a dog"]


def test_nor_another_customers_token(agent, memory):
    token = agent.for_customer(marker()).issue_token()
    assert refused(lambda: memory.revoke_token(token.id))
    assert agent.using(token).recall().records == []
