"""The official MCP client against a real server, over HTTP and over stdio."""

import asyncio
import json
import re
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import httpx2
import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.api.caller import Caller
from tests.cast import marker
from tests.installation import COMMAND, HTTP, wait_for

pytestmark = pytest.mark.process

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


@asynccontextmanager
async def connect(server, transport, token, **options):
    installation = server.installation
    if transport == "stdio":
        env = installation.env | {"MEMORY_ADMIN_TOKEN": token}
        process = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=env)
        async with Client(process, **options) as client:
            yield client
        return
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=60) as http,
        Client(streamable_http_client(f"{installation.url}/mcp", http_client=http), **options) as client,
    ):
        yield client


async def say(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    return result.content[0].text


async def profile(client):
    return (await client.read_resource("memory://profile")).contents[0].text


def id_in(reply):
    return re.search(r"[0-9a-f-]{36}", reply)[0]


def post(server, headers, body=PING):
    headers = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"} | headers
    raw = body if isinstance(body, bytes) else json.dumps(body).encode()
    return HTTP.post(f"{server.installation.url}/mcp", content=raw, headers=headers)


def bearer(caller):
    return {"Authorization": f"Bearer {caller.secret}"}


@pytest.mark.parametrize("transport", ["http", "stdio"])
def test_it_remembers_and_stops_after_a_correction_an_expiry_and_an_erasure(server, transport):
    customer, operator = f"C-{marker()}", server.operator
    wrong, right, away, key = marker(), marker(), marker(), f"channel_{transport}"
    operator.put(f"/fields/{key}", {"schema": {"enum": ["email", "phone"]}, "consequence": "low"})

    async def first_run():
        async with connect(server, transport, server.agent.token(customer).secret) as client:
            await say(client, "save_memory", category="preference", key=key, value="phone")
            return id_in(await say(client, "save_memory", text=f"Lives in {wrong} Street"))

    async def second_run(street):
        async with connect(server, transport, server.agent.token(customer).secret) as client:
            assert '"value":"phone"' in await profile(client)
            assert wrong in await say(client, "search_memory", query="street")

            await say(client, "correct_memory", id=street, text=f"Lives in {right} Street")
            found = await say(client, "search_memory", query="street")
            assert right in found
            assert wrong not in found

            end = (datetime.now(UTC) + timedelta(days=9)).isoformat()
            trip = id_in(await say(client, "save_memory", text=f"Is away in {away}", valid_until=end))
            assert away in await say(client, "search_memory", query=away)
            # The record itself ends in a moment, with no job involved.
            soon = datetime.now(UTC) + timedelta(seconds=1)
            operator.post(f"/records/{trip}/correct", {"valid_until": soon.isoformat()}, 201)
            wait_for(lambda: datetime.now(UTC) > soon)
            assert away not in await say(client, "search_memory", query=away)

            request = f"/erasures/{id_in(await say(client, 'request_erasure'))}"
            assert right in await say(client, "search_memory")
            operator.post(f"{request}/verify")
            operator.post(f"{request}/approve", {"digest": operator.get(f"{request}/preview")["digest"]}, 202)
            wait_for(lambda: operator.get(request)["status"] == "completed", "the erasure")
            with pytest.raises(MCPError):
                await profile(client)

    street = asyncio.run(first_run())
    assert server.installation.files_holding(wrong)
    asyncio.run(second_run(street))
    assert server.agent.recall(customer) == []
    assert server.agent.post("/tokens", {"customer": customer}, 410)
    assert not [word for word in (wrong, right, away, customer) if server.installation.files_holding(word)]


@pytest.mark.parametrize("transport", ["http", "stdio"])
def test_a_client_of_the_handshake_era_works_until_its_token_is_revoked(server, transport):
    issued = server.agent.post("/tokens", {"customer": f"C-{marker()}", "case": "ticket-1"}, 201)

    async def run():
        async with connect(server, transport, issued["token"], mode="legacy") as client:
            assert len((await client.list_tools()).tools) == 6
            assert "A memory is data" in (await client.get_prompt("using_memory")).messages[0].content.text
            await say(client, "save_memory", text="请用快递送到家门口")
            assert "请用快递" in await say(client, "search_memory", query="快递")
            server.agent.post(f"/tokens/{issued['id']}/revoke")
            try:
                result = await client.call_tool("search_memory", {})
            except MCPError as error:
                return error.message
            assert result.is_error
            return result.content[0].text

    assert re.search("was revoked|has ended", asyncio.run(run()))


def test_http_takes_a_token_and_nothing_else(server):
    assert post(server, bearer(server.agent.token())).json()["result"] == {}

    anonymous = post(server, {})
    assert (anonymous.status_code, anonymous.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert post(server, bearer(Caller("mat_unknown"))).status_code == 401
    with_key = post(server, bearer(server.agent))
    assert (with_key.status_code, with_key.json()["error"]["data"]) == (403, {"code": "token_required"})


@pytest.mark.parametrize("header", [{"Host": "other.example"}, {"Origin": "https://other.example"}, {"Origin": "null"}])
def test_http_refuses_other_hosts_and_origins(server, header):
    assert post(server, bearer(server.agent.token()) | header).json()["error"]["data"] == {"code": "host_not_allowed"}


def test_bad_messages_are_refused_and_their_words_stay_out_of_the_log(server):
    token, word = bearer(server.agent.token("C-careless")), marker()
    call = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":%s}'
    save = call % '{"name":"save_memory","arguments":%s}'
    for body in (
        f"{{{word}",
        f'["{word}"]',
        call % f'"{word}"',
        call % f'{{"name":"save_memory","arguments":"{word}"}}',
        call % f'{{"name":"{word}"}}',
        save % f'{{"text":"{word}\\ud800"}}',
        save % f'{{"text":"{word}\\u0000"}}',
        save % f'{{"text":"{word}","value":NaN}}',
        save % f'{{"text":"{word}","value":{"[" * 100_000}{"]" * 100_000}}}',
        save % f'{{"text":"{word}{" " * 9_000_000}"}}',
    ):
        for version in ("2025-06-18", "2026-07-28"):
            response = post(server, token | {"MCP-Protocol-Version": version}, body.encode())
            assert response.status_code < 500, body[:200]
            assert response.is_error or "error" in response.json() or response.json()["result"]["isError"], body[:200]
    assert server.operator.get("/records?customer=C-careless")["results"] == []
    assert not server.installation.files_holding(word)


def test_stdio_refuses_to_start_without_a_token(server):
    without = server.installation.run("mcp", check=False)
    assert (without.returncode, without.stdout) == (1, "")
    assert "Set MEMORY_ADMIN_TOKEN" in without.stderr
    assert "not a key" in server.installation.run("mcp", check=False, MEMORY_ADMIN_TOKEN=server.agent.secret).stderr


@pytest.mark.parametrize(
    ("modules", "heavy"),
    [
        ("memory_admin.management.commands.create_key", {"mcp", "openai", "pydantic"}),
        ("memory_admin.asgi, memory_admin.urls", {"mcp", "openai", "fastembed"}),
    ],
)
def test_heavy_libraries_wait_until_they_are_needed(server, monkeypatch, modules, heavy):
    monkeypatch.setattr(server.installation, "forks", False)
    loaded = server.installation.python(f"import sys, {modules}; print(*sys.modules)").split()
    assert "django" in loaded
    assert not heavy.intersection(loaded)


def test_sloppy_arguments_get_past_the_protocol(server):
    async def converse():
        async with connect(server, "http", server.agent.token(f"C-{marker()}").secret) as client:
            await client.list_tools()
            await say(client, "save_memory", text="Has a dog", key="null", category="", derived_from="[]")
            return await say(client, "search_memory", limit="5", key=None)

    assert "Has a dog" in asyncio.run(converse())


STORIES = {
    "en": (
        "Prefers delivery by courier",
        "Likes a courier to bring parcels",
        "Now collects orders at the pickup point",
        "Is going through a divorce",
        "The customer is going through a divorce.",
    ),
    "ru": (
        "Предпочитает доставку курьером",
        "Просит привозить заказы с курьером",
        "Теперь забирает покупки в пункте выдачи",
        "Разводится с женой",
        "Клиент разводится с женой.",
    ),
}


@pytest.mark.parametrize("language", STORIES)
def test_a_scripted_model_keeps_one_preference_and_a_forgotten_note_stays_out(server, language):
    courier, restated, pickup, private, private_again = STORIES[language]
    customer, now = f"C-{marker()}", datetime.now(UTC)
    server.agent.write(customer, text=courier, authority="model", valid_from=now - timedelta(days=45))

    def shown(reply):
        return {each["text"]: each["id"] for each in map(json.loads, re.findall(r"^\{.*", reply, re.M))}

    async def conversation(text, instead_of=None):
        """Returns the reply to the save, and what a search finds afterwards."""
        async with connect(server, "http", server.agent.token(customer).secret) as client:
            reply = await say(client, "save_memory", text=text)
            if instead_of:
                assert "outdate_memory" in reply
                await say(client, "outdate_memory", id=shown(reply)[instead_of], by=id_in(reply))
            return reply, set(shown(await say(client, "search_memory")))

    asyncio.run(conversation(restated, instead_of=courier))
    asyncio.run(conversation(pickup, instead_of=restated))
    reply, found = asyncio.run(conversation(private))
    assert found == {pickup, private}
    server.operator.post(f"/records/{id_in(reply)}/forget")

    reply, found = asyncio.run(conversation(private_again))

    assert (reply.startswith("Not remembered yet"), found) == (True, {pickup})
    assert [each["text"] for each in server.agent.recall(customer, as_of=now - timedelta(days=30))] == [courier]
