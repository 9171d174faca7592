import asyncio
import json

import pytest
from jsonschema import Draft202012Validator

from memory_admin.api.schema import json_schema_of
from memory_admin.mcp.tools import TOOLS as MCP_TOOLS
from memory_admin_client import AsyncClient, AsyncMemoryTools, Client, MemoryTools
from tests.cast import marker
from tests.client.staff import ORDER, only_record, records_of

process = pytest.mark.process


@pytest.fixture
def tools(memory):
    return MemoryTools(memory.using(memory.issue_token()))


def found(tools, **arguments):
    result = tools.call("search_memory", arguments)
    assert not result.is_error
    return [json.loads(line) for line in result.text.splitlines() if line.startswith("{")]


def test_the_definitions_are_json_schema_with_the_arguments_of_the_mcp_tools():
    with Client("http://127.0.0.1:1", "mat_unused") as memory:
        tools = MemoryTools(memory)
    assert [each["name"] for each in tools.definitions()] == list(MCP_TOOLS)
    for plain, openai, anthropic in zip(*map(tools.definitions, ["plain", "openai", "anthropic"]), strict=True):
        Draft202012Validator.check_schema(schema := plain["parameters"])
        theirs = json_schema_of(MCP_TOOLS[plain["name"]].arguments)
        assert schema["properties"].keys() == theirs["properties"].keys()
        assert schema.get("required", []) == theirs.get("required", [])
        assert (openai["function"], anthropic["input_schema"]) == (plain, schema)


def test_the_tools_refuse_a_key():
    with Client("http://127.0.0.1:1", "mak_unused") as memory, pytest.raises(ValueError, match="need a token"):
        MemoryTools(memory.for_customer("C-1"))


@process
def test_save_search_correct_and_forget(tools, operator, customer):
    assert tools.call("save_memory", '{"text": "Has a side\\u2028gate", "category": null}').text.startswith("Saved")
    assert only_record(operator, customer)["authority"] == "model"
    (saved,) = found(tools, query="gate")
    assert tools.call("correct_memory", {"id": saved["id"], "text": "Has a back gate"}).text.startswith("Corrected")
    (corrected,) = found(tools)
    assert corrected["text"] == "Has a back gate"
    assert tools.call("forget_memory", {"id": corrected["id"]}).text.startswith("Forgotten, with 1 more")
    assert "Do not save it again" in tools.call("save_memory", {"text": "Has a back gate"}).text
    assert "waits for staff" in tools.call("save_memory", {"text": ORDER}).text
    assert found(tools) == []
    assert "Nothing is erased yet" in tools.call("request_erasure", "").text


@process
def test_a_bad_call_is_a_result_and_changes_nothing(tools, agent, operator, customer):
    other = agent.for_customer(f"C-{marker()}").write("Hi", category="observation", authority="tool", source=("a", "b"))
    for name, arguments, advice in [
        ("save_memory", '{"text": ', "Invalid JSON"),
        ("save_memory", "[]", "should be an object"),
        ("save_memory", {"text": "Hi", "customer": "C-2"}, "customer: Extra"),
        ("save_memory", {"text": "Hi", "authority": "system"}, "authority: Extra"),
        ("save_memory", {"value": 1, "key": "call/pay", "category": "task_state"}, "category"),
        ("save_memory", {"text": "Hi", "valid_until": "soon"}, "valid_until"),
        ("save_memory", {"text": "a\0b"}, "NUL"),
        ("save_memory", {}, "needs `text` or `value`"),
        ("search_memory", {"limit": 51}, "limit"),
        ("forget_memory", {"id": "../holds"}, "UUID"),
        ("forget_memory", {"id": other.id}, "not there"),
        ("drop_memory", {}, "no such tool"),
    ]:
        result = tools.call(name, arguments)
        assert (result.is_error, advice in result.text) == (True, True), result
    assert (records_of(operator, customer), operator.get(other.id).status) == ([], "active")


@process
def test_search_leaves_out_task_state_and_shows_what_prevails(tools, memory, operator, customer):
    key = marker()
    entered = {"category": "preference", "authority": "staff", "source": ("desk", "1")}
    agreed = operator.for_customer(customer).write(**entered, key=key, value="09:00")
    tools.call("save_memory", {"key": key, "value": "14:00"})
    for number in range(2):
        memory.run_once(f"pay/{number}", lambda: "paid")
    lines = found(tools, limit=1)
    assert [(each["value"], each.get("overruled_by")) for each in lines] == [("14:00", agreed.id), ("09:00", None)]


@process
def test_a_long_reply_ends_between_records(tools):
    for word in "one", "two", "six":
        tools.call("save_memory", {"text": f"{word} " * 1200})
    assert [len(each["text"]) for each in found(tools)] == [4800, 4800]
    assert "There are more" in tools.call("search_memory").text


@process
def test_async_tools_offer_only_what_is_asked_and_stop_with_their_token(server, memory, operator):
    field = operator.declare_field(marker(), {"enum": ["sms", "email"]})
    token = memory.issue_token()

    async def converse():
        async with AsyncClient(server.installation.url, token.token) as client:
            tools = AsyncMemoryTools(client, only=["save_memory"], fields=[field])
            (definition,) = tools.definitions()
            assert f'{field.key}: {{"enum":["sms","email"]}}' in definition["description"]
            assert "request_erasure" not in tools
            assert (await tools.call("request_erasure")).is_error
            preference = {"category": "preference", "key": field.key, "value": "sms"}
            assert (await tools.call("save_memory", preference)).text.startswith("Saved")
            await client.revoke_token(token.id)
            assert "Go on without memory" in (await tools.call("save_memory", preference)).text

    asyncio.run(converse())


@process
def test_a_save_lists_related_memories_and_one_is_outdated(tools):
    tools.call("save_memory", {"text": "Lives in Ghent"})
    saved, advice, related = tools.call("save_memory", {"text": "Has moved to Porto"}).text.splitlines()
    assert "outdate_memory" in advice
    pair = {"id": json.loads(related)["id"], "by": saved.removeprefix("Saved as ").rstrip(".")}
    assert tools.call("outdate_memory", pair).text.startswith("Outdated")
    assert [each["text"] for each in found(tools)] == ["Has moved to Porto"]
