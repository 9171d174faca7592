import asyncio
from datetime import UTC, date, datetime, timedelta

import httpx
import pytest

from memory_admin_client import (
    ApiError,
    AsyncClient,
    Client,
    Conflict,
    Forbidden,
    Invalid,
    Record,
    Refused,
    Source,
    Unauthenticated,
)
from tests.cast import marker
from tests.client.staff import only_record, records_of
from tests.installation import wait_for

pytestmark = pytest.mark.process
NOTE = {"category": "observation", "authority": "tool", "source": ("chat", "message-1")}


def test_a_record_from_writing_to_forgetting(memory, operator, customer):
    end = datetime.now(UTC) + timedelta(days=3)
    source = Source("chat", "message-1", "v2", "I am away")
    written = memory.write("Ava 不在家", **NOTE | {"source": source}, valid_from=date(2024, 1, 1), valid_until=end)
    (record,) = memory.recall("不在家").records
    assert (record.id, record.customer, record.valid_until) == (written.id, customer, end)
    assert (record.source, operator.get(record.id).source) == (source._replace(excerpt=None), source)
    assert memory.recall(as_of="2023-12-31").records == []

    reworded = memory.correct(written.id, "Ava is away", authority="tool")
    assert memory.get(reworded.id).valid_until == end
    endless = memory.correct(reworded.id, valid_until=None, authority="tool")
    assert memory.get(endless.id).valid_until is None
    assert operator.undo(memory.correct(endless.id, "Ava is in", authority="tool").id).restored == [endless.id]
    assert memory.forget(endless.id).hidden == 3
    assert not isinstance(hidden := memory.get(endless.id), Record)
    assert hidden.status == "hidden"


def test_review_fields_and_conflicts(server, memory, operator, customer):
    key = f"window/{marker()} ?#"
    assert operator.declare_field(key, {"type": "string"}, description="When to come") in memory.list_fields()
    asked, other = (memory.write(**NOTE | {"category": "fact"}, key=key, value=each) for each in ("14:00", "15:00"))
    assert asked.is_held
    assert operator.reject(other.id, "Misheard").status == "rejected"
    assert operator.approve(asked.id).verified
    assert memory.profile().record_ids == [asked.id]

    with Client(server.installation.url, server.source.secret) as system:
        agreement = Source("contracts", marker(), "1")
        agreed = system.for_customer(customer).write(
            category="preference", authority="system", source=agreement, key=key, value="09:00"
        )
        found = memory.recall(category="fact")
        assert found.overruled_by(found.records[0]).id == agreed.id
        assert system.publish_source(*agreement[:2], "2") == 1
        assert system.withdraw_source(*agreement[:2]).deleted == 1
    assert operator.request("DELETE", f"/fields/{key.replace('?#', '%3F%23')}") is None


def test_a_batch_gives_each_outcome_and_a_list_gives_every_page(memory, operator, customer):
    notes = [NOTE | {"text": f"Note {number}"} for number in range(5)]
    *results, refused, bad = memory.write_many([*notes, NOTE | {"text": "4111 1111 1111 1111"}, NOTE])
    assert (type(refused), refused.code, type(bad), bad.field) == (Refused, "card_number", Invalid, "text")
    listed = operator.list_all("/records", customer=customer, limit=2, shared=False)
    assert sorted(each["id"] for each in listed) == sorted(each.id for each in results)


def test_a_write_with_no_customer_is_shared_only_when_it_says_so(agent, memory, operator):
    with pytest.raises(Invalid, match="customer"):
        agent.write("Closed on Sundays", **NOTE)
    shared = memory.write(f"Closed on Sundays {marker()}", **NOTE, shared=True)
    assert operator.get(shared.id).customer is None
    operator.forget(shared.id)


def test_a_change_whose_reply_is_lost_is_made_once(server, operator, customer):
    replies = []

    class LosesTheFirstReply(httpx.HTTPTransport):
        def handle_request(self, request):
            replies.append(super().handle_request(request))
            if len(replies) == 1:
                replies[0].close()
                raise httpx.ReadError("lost")
            return replies[-1]

    with httpx.Client(transport=LosesTheFirstReply(), timeout=60) as http:
        memory = Client(server.installation.url, server.agent.secret, http=http).for_customer(customer)
        state = memory.write_state(marker(), {"step": 1}, expected=None)
    assert replies[1].headers["Idempotent-Replayed"] == "true"
    assert only_record(operator, customer)["id"] == state.version


def test_an_idempotency_key_of_ones_own(memory):
    key = marker()
    assert memory.write("One", **NOTE, idempotency_key=key) == memory.write("One", **NOTE, idempotency_key=key)
    with pytest.raises(Conflict, match="idempotency_key_reused"):
        memory.write("Two", **NOTE, idempotency_key=key)


def test_a_token_keeps_to_its_customer_and_fails_at_the_call_after_it_is_revoked(agent, operator, customer):
    token = agent.for_customer(customer, case="return-1").issue_token()
    assert token.token not in repr(token)
    with agent.using(token) as task:
        state = task.write_state(key := marker(), {"step": 1}, expected=None)
        with pytest.raises(Forbidden, match="customer_not_allowed"):
            task.for_customer("C-other").recall()
    agent.revoke_token(token.id)
    ran = []
    for call in (
        lambda: task.write_state(key, {"step": 2}, expected=state),
        lambda: task.run_once("refund", lambda: ran.append(1)),
        task.recall,
    ):
        with pytest.raises(Unauthenticated, match="credential_revoked"):
            call()
    assert (only_record(operator, customer)["value"], ran) == ({"step": 1}, [])


def test_the_async_client_serves_a_case(server, operator, customer):
    async def serve():
        async with AsyncClient(f"{server.installation.url}/api/v1/", server.agent.secret) as client:
            case = client.for_customer(customer, purpose="support", case="visit-1")
            await case.describe_customer(name="Ava Nguyen", emails=["ava@example.com"])
            await asyncio.gather(*(case.write(f"Note {number}", **NOTE) for number in range(3)))
            assert len((await case.recall()).records) == 3
            assert (await client.for_customer(customer).recall()).records == []
            with pytest.raises(ApiError, match="model"):  # this server has none, and says so for a well-formed request
                await case.extract([{"role": "user", "content": "Hello"}], source=("chat", "1"))
            assert await case.close_case() == 3
            return await case.request_erasure("ccpa")

    erasure = asyncio.run(serve())
    assert (erasure.status, erasure.regime, type(erasure.due_on)) == ("received", "ccpa", date)
    assert operator.list_all("/customers", customer=customer)[0]["name"] == "Ava Nguyen"
    assert records_of(operator, customer) == []


def test_a_guest_is_merged_and_parted_again(agent, memory, operator, customer):
    guest, address = marker(), f"{marker()}@post.example"
    for each in (customer, guest):
        agent.for_customer(each).describe_customer(emails=[address])
    written = agent.for_customer(guest).write("Has a dog", **NOTE)
    assert [each.customers for each in operator.likely_duplicates() if address in each.contacts] == [[guest, customer]]
    assert operator.preview_merge(guest, into=customer).clashes == []
    with pytest.raises(Forbidden):
        memory.merge_customer(guest, into=customer)
    assert agent.merge_customer(guest, into=customer).moved == 1
    assert [each.id for each in memory.recall().records] == [written.id]
    assert operator.preview_unmerge(guest) == operator.unmerge_customer(guest)
    assert memory.recall().records == []


def test_an_operator_lists_who_looked(memory, operator, customer):
    theirs = operator.for_customer(customer)
    memory.describe_customer(name="Ava")
    assert theirs.list_reads() == []
    theirs.list_consents()
    assert [(each.way, each.actor_kind, each.everyone) for each in wait_for(theirs.list_reads)] == [
        ("api", "key", False)
    ]
