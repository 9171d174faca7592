import asyncio
import json
import os
import subprocess
import sys
from functools import partial

import pytest

from memory_admin_client import (
    AsyncClient,
    Conflict,
    HeldForReview,
    Invalid,
    MemoryAdminError,
    NotFound,
    Refused,
    ResultNotRecorded,
    TaskState,
    UnfinishedCall,
    load_state_file,
    save_state_file,
)
from tests.api.caller import at_once
from tests.cast import marker
from tests.client.staff import ORDER, only_record
from tests.snippets import environment

process = pytest.mark.process


def outcome(call, *arguments, **options):
    try:
        return call(*arguments, **options)
    except MemoryAdminError as error:
        return error


@process
def test_of_two_racing_writers_one_wins_and_the_other_gets_a_conflict(memory):
    key, state = marker(), None
    for turn in range(5):
        writers = [partial(outcome, memory.write_state, key, [turn, name], expected=state) for name in "ab"]
        lost, state = sorted(at_once(*writers), key=lambda result: isinstance(result, TaskState))
        assert (type(lost), lost.code) == (Conflict, "not_current" if turn else "already_exists")
        assert memory.read_state(key) == state


@process
def test_racing_updates_all_count(memory):
    key = marker()
    at_once(*[lambda: memory.update_state(key, lambda count: (count or 0) + 1)] * 5)
    assert memory.read_state(key).value == 5


@process
def test_a_write_that_does_not_take_effect_raises_and_leaves_the_state(memory, operator):
    operator.declare_field(key := marker(), {"required": ["step"]})
    state = memory.write_state(key, {"step": 1}, expected=None, schema_version=1)
    for error, value, version in (Invalid, {}, 1), (Refused, {"step": 2}, 2), (HeldForReview, {"step": ORDER}, 1):
        with pytest.raises(error):
            memory.write_state(key, value, expected=state, schema_version=version)
    assert memory.read_state(key) == state
    operator.forget(state.version)
    with pytest.raises(Conflict, match="not_current"):
        memory.write_state(key, {"step": 2}, expected=state)


@process
def test_a_case_takes_up_wider_state_without_changing_it(agent, memory, customer):
    wider = memory.write_state(key := marker(), 1, expected=None)
    case = agent.for_customer(customer, case="return-1")
    assert [case.update_state(key, lambda count: count + 1).value for _ in range(2)] == [2, 3]
    with pytest.raises(Conflict):
        case.write_state(key, 9, expected=wider)
    assert memory.read_state(key) == wider


@process
def test_racing_calls_run_the_effect_once(memory):
    ran = []
    results = at_once(*[partial(outcome, memory.run_once, "refund", lambda: ran.append(1))] * 4)
    assert all(result is None or isinstance(result, UnfinishedCall) for result in results)
    assert memory.run_once("refund", lambda: ran.append(1)) is None
    assert ran == [1]


@process
def test_a_call_whose_process_died_is_reported_until_it_is_settled(server, memory, customer):
    code = "import os, memory_admin_client as m; m.Client().for_customer(%r).run_once('pay', lambda: os._exit(7))"
    variables = {"MEMORY_ADMIN_URL": server.installation.url, "MEMORY_ADMIN_KEY": server.agent.secret}
    died = subprocess.run([sys.executable, "-c", code % customer], env=environment(server.installation) | variables)
    assert died.returncode == 7
    with pytest.raises(UnfinishedCall) as raised:
        memory.run_once("pay", pytest.fail)
    assert raised.value.began_at
    memory.settle_call("pay", {"paid": True})
    assert memory.run_once("pay", pytest.fail) == {"paid": True}
    assert isinstance(outcome(memory.settle_call, "pay", "again"), Conflict)
    assert isinstance(outcome(memory.settle_call, "never begun", 1), NotFound)


@process
@pytest.mark.parametrize("result", [ORDER, "4111 1111 1111 1111", {1, 2}], ids=["held", "refused", "not JSON"])
def test_a_result_that_cannot_be_stored_is_handed_back(memory, result):
    assert outcome(memory.run_once, "pay", lambda: result).result == result
    assert isinstance(outcome(memory.run_once, "pay", pytest.fail), UnfinishedCall)
    assert isinstance(outcome(memory.run_once, "other", lambda: result), ResultNotRecorded)


@process
def test_forgetting_a_call_does_not_let_it_run_again(memory, operator, customer):
    memory.run_once("pay", lambda: "paid")
    operator.forget(only_record(operator, customer)["id"])
    assert isinstance(outcome(memory.run_once, "pay", pytest.fail), UnfinishedCall)


@process
def test_an_async_effect_runs_once(server, memory, customer):
    ran = []

    async def pay():
        ran.append(1)
        return "paid"

    async def twice():
        async with AsyncClient(server.installation.url, server.agent.secret) as client:
            return [await client.for_customer(customer).run_once("pay", pay) for _ in range(2)]

    with pytest.raises(TypeError, match="AsyncClient"):
        memory.run_once("pay", pay)
    assert (asyncio.run(twice()), ran) == (["paid", "paid"], [1])


def state_of(value):
    return TaskState(key="return", value=value, version="v", schema_version=None)


def test_a_state_file_is_whole_whenever_it_is_read(tmp_path):
    path, states = tmp_path / "new" / "state.json", [state_of([word] * 3000) for word in ("é", "快递")]
    save_state_file(path, states[0])
    path.chmod(0o640)
    writers = [lambda state=state: [save_state_file(path, state) for _ in range(10)] for state in states]
    read, *_ = at_once(lambda: [load_state_file(path) for _ in range(100)], *writers)
    assert all(state in states for state in read)
    assert (list(path.parent.iterdir()), path.stat().st_mode & 0o777) == ([path], 0o640)


def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    save_state_file(path := tmp_path / "state.json", state_of(1))

    def full_disk(_):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        save_state_file(path, state_of(2))
    assert (load_state_file(path), list(tmp_path.iterdir())) == (state_of(1), [path])


@pytest.mark.parametrize(
    "text", ["<<<<<<< HEAD", "[]", '{"format": 1}', json.dumps({"format": 2, **dict(state_of(1))})]
)
def test_another_file_is_refused_by_name(tmp_path, text):
    (path := tmp_path / "state.json").write_text(text)
    with pytest.raises(ValueError, match=r"state\.json is not a task state file"):
        load_state_file(path)
