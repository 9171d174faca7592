"""Anthropic's SDK is imported inside the tests, since only the `peers` extra has it."""

import asyncio
from datetime import timedelta

import httpx
import pytest

from memory_admin_client import AsyncClient, Client
from tests.cast import marker
from tests.client.staff import ORDER, erase, only_record, records_of, wait_for_expiry

pytestmark = [pytest.mark.process, pytest.mark.peers]
NOTES = "/memories/notes.md"


def commands_of(memory):
    from anthropic.tools import ToolError

    from memory_admin_client.anthropic import MemoryAdminTool

    def command(name, path=NOTES, **arguments):
        try:
            return MemoryAdminTool(memory).call({"command": name, "path": path, "old_path": path, **arguments})
        except ToolError as error:
            return f"ERROR {error}"

    return command


@pytest.fixture
def command(memory):
    return commands_of(memory)


def files_of(operator, customer):
    return {record["key"]: record["text"] for record in records_of(operator, customer)}


@pytest.fixture(params=["sync", "async"])
def run(request, server, agent, model, customer):
    """One run of the SDK's tool runner, with one command. Returns what the model was told."""
    from anthropic import Anthropic, AsyncAnthropic

    from memory_admin_client.anthropic import AsyncMemoryAdminTool, MemoryAdminTool

    asked = {"model": "claude-sonnet-5-6", "max_tokens": 100, "messages": [{"role": "user", "content": "Hello"}]}
    endpoint = {"base_url": model.url, "api_key": "unused"}

    def blocking(customer, ttl):
        with Anthropic(**endpoint) as claude:
            tool = MemoryAdminTool(agent.for_customer(customer), ttl=ttl)
            return claude.beta.messages.tool_runner(tools=[tool], **asked).until_done()

    async def awaited(customer, ttl):
        async with (
            AsyncAnthropic(**endpoint) as claude,
            AsyncClient(server.installation.url, server.agent.secret) as app,
        ):
            tool = AsyncMemoryAdminTool(app.for_customer(customer), ttl=ttl)
            return await claude.beta.messages.tool_runner(tools=[tool], **asked).until_done()

    def run(command, path=NOTES, *, customer=customer, ttl=None, **arguments):
        model.will(("memory", {"command": command, "path": path, **arguments}))
        message = blocking(customer, ttl) if request.param == "sync" else asyncio.run(awaited(customer, ttl))
        assert model.requests[0]["tools"] == [{"type": "memory_20250818", "name": "memory"}]
        return message.content[0].text

    return run


def test_claude_remembers_across_runs_until_a_correction_an_expiry_and_an_erasure(run, operator, customer):
    run("create", file_text="Parcels go to the side gate")
    assert run("view").endswith("1\tParcels go to the side gate")
    assert "does not exist" in run("view", customer=f"C-{marker()}")

    operator.correct(only_record(operator, customer)["id"], "Parcels go to the neighbour")
    assert run("view").endswith("numbers:\n     1\tParcels go to the neighbour")

    run("create", away := "/memories/away.md", file_text="Away this week", ttl=timedelta(hours=1))
    assert "Away this week" in run("view", away)
    run("str_replace", away, old_str="this week", new_str="today", ttl=timedelta(seconds=2))
    wait_for_expiry(operator, customer)
    assert run("view", away).startswith("ERROR")
    assert run("view", "/memories").splitlines()[1:] == ["27B\t/memories", f"27B\t{NOTES}"]

    erase(operator, customer)
    assert run("view", "/memories").splitlines()[1:] == ["0B\t/memories"]
    assert run("create", file_text="Parcels go to the side gate").startswith("ERROR The customer was erased")


def test_edits_give_the_files_that_the_sdks_own_backend_gives(memory, tmp_path):
    from anthropic.tools.memory import BetaLocalFilesystemMemoryTool

    from memory_admin_client.anthropic import MemoryAdminTool

    ours, theirs = MemoryAdminTool(memory), BetaLocalFilesystemMemoryTool(str(tmp_path))
    for edit in [
        {"command": "create", "file_text": ""},
        {"command": "insert", "insert_line": 0, "insert_text": "  one\r\n快递\n"},
        {"command": "insert", "insert_line": 2, "insert_text": "three"},
        {"command": "str_replace", "old_str": "three", "new_str": "Three"},
        {"command": "str_replace", "old_str": "  one", "new_str": " one"},
        {"command": "str_replace", "old_str": " one\r\n快递\nThree", "new_str": " "},
        {"command": "delete"},
        {"command": "create", "file_text": "a\nb\nc"},
    ]:
        for tool in ours, theirs:
            tool.call({"path": NOTES, **edit})
        if edit["command"] != "delete":
            assert ours.call(view := {"command": "view", "path": NOTES}) == theirs.call(view)
    for lines in [2, 2], [2, -1], [0, 9]:
        assert ours.call(view | {"view_range": lines}) == theirs.call(view | {"view_range": lines})


def test_directories(command, operator, customer):
    for path in "/memories/a/b/c.md", "/memories/a/d.md", "/memories/ab.md":
        command("create", path, file_text="12345")
    listed = [
        "15B\t/memories",
        "10B\t/memories/a/",
        "5B\t/memories/a/b/",
        "5B\t/memories/a/d.md",
        "5B\t/memories/ab.md",
    ]
    assert command("view", "/memories/").splitlines()[1:] == listed
    assert command("rename", "/memories/a", new_path="/memories/z").startswith("Successfully")
    assert files_of(operator, customer).keys() == {"/memories/z/b/c.md", "/memories/z/d.md", "/memories/ab.md"}
    command("rename", "/memories/z", new_path="/memories/a")
    command("delete", "/memories/a")
    assert files_of(operator, customer) == {"/memories/ab.md": "12345"}


def test_a_bad_command_says_why_and_changes_nothing(command, operator, customer):
    files = {NOTES: "aaa\nb", "/memories/folder/other.md": "c"}
    for path, text in files.items():
        command("create", path, file_text=text)
    outside = ["/memoriesX/a", "memories/a", "/memories/../a", "/memories/%2e%2e/a", "/memories/%252e%252e%252fa"]
    outside += [
        "/memories/..\\a",
        "/memories/．．/a",
        "/memories/a\nb",
        "/memories/a\0",
        f"{NOTES} ",
        "/memories/\ud800",
    ]
    for reply, why in [
        *((command("create", path, file_text="x"), "path") for path in outside),
        (command("rename", new_path="/memories/../a"), "must stay under"),
        (command("create", "/memories" + "/a" * 10, file_text="x"), "10 levels"),
        (command("create", file_text="x"), "already exists"),
        (command("create", "/memories/folder", file_text="x"), "already exists"),
        (command("create", f"{NOTES}/a", file_text="x"), "is a file"),
        (command("create", "/memories/new"), "file_text"),
        (command("create", "/memories/new", file_text="x" * 70_000), "limit"),
        (command("create", "/memories/new", file_text="4111 1111 1111 1111"), "card number"),
        (command("rename", new_path="/memories/folder/other.md"), "already exists"),
        (command("rename", "/memories/folder", new_path="/memories/folder/in"), "into itself"),
        (command("rename", "/memories/none", new_path="/memories/new"), "does not exist"),
        (command("str_replace", old_str="aa", new_str="x"), "more than once"),
        (command("str_replace", old_str="z", new_str="x"), "does not appear"),
        (command("str_replace", old_str="", new_str="x"), "old_str"),
        (command("insert", insert_line=3, insert_text="x"), "[0, 2]"),
        (command("insert", insert_line="last", insert_text="x"), "insert_line"),
        (command("view", view_range=[5, 6]), "[1, 2]"),
        (command("view", 7), "path"),
        (command("delete", "/memories"), "cannot be deleted"),
        (command("format"), "format"),
    ]:
        assert (reply.startswith("ERROR"), why in reply) == (True, True), reply
    assert files_of(operator, customer) == files


def test_a_held_edit_leaves_the_file_and_what_was_approved_cannot_be_moved_away(command, memory, operator, customer):
    from memory_admin_client.anthropic import MemoryAdminTool

    command("create", file_text="Side gate")
    assert command("insert", insert_line=1, insert_text=ORDER).startswith("ERROR Not saved yet")
    assert command("view").endswith("1\tSide gate\nA change to this file waits for staff to review it.")
    operator.approve(only_record(operator, customer, "candidate")["id"])
    assert "staff vouched" in command("delete")

    command("str_replace", old_str=ORDER, new_str="Dog")  # now only an earlier version is vouched for
    assert "vouched" in command("rename", new_path="/memories/moved.md")
    command("create", "/memories/other.md", file_text="x")
    assert MemoryAdminTool(memory).clear_all_memory().endswith("vouched for: 1")
    assert files_of(operator, customer) == {NOTES: "Side gate\nDog\n"}


@pytest.mark.parametrize("late", [{"name": "insert"}, {"name": "rename"}], ids=["edit", "rename"])
def test_an_edit_by_another_run_is_not_lost(server, command, operator, customer, late):
    command("create", file_text="one")
    edits = [lambda: command("str_replace", old_str="one", new_str="two")]

    def edit_first(request):
        if request.url.path.endswith("/records") and edits:
            edits.pop()()

    with httpx.Client(event_hooks={"request": [edit_first]}, timeout=60) as http:
        slower = commands_of(Client(server.installation.url, server.agent.secret, http=http).for_customer(customer))
        assert "Read it again" in slower(**late, insert_line=0, insert_text="x", new_path="/memories/moved.md")
    assert files_of(operator, customer) == {NOTES: "two"}


def test_the_sdks_typed_commands_work_and_a_tool_needs_a_customer(agent, memory):
    from anthropic.types.beta import BetaMemoryTool20250818CreateCommand as Create

    from memory_admin_client.anthropic import AsyncMemoryAdminTool, MemoryAdminTool

    assert "created" in MemoryAdminTool(memory).create(Create(command="create", path=NOTES, file_text="x"))
    with pytest.raises(ValueError, match="whose memory"):
        MemoryAdminTool(agent)
    with pytest.raises(TypeError, match="AsyncClient"):
        AsyncMemoryAdminTool(memory)
