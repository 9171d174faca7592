"""Task state, and side effects that run once."""

import uuid
from collections.abc import Callable
from typing import Any

from memory_admin_client import _slots
from memory_admin_client._errors import (
    Conflict,
    MemoryAdminError,
    NotFound,
    Refused,
    ResultNotRecorded,
    UnfinishedCall,
)
from memory_admin_client._models import Authority, Record, TaskState
from memory_admin_client._steps import Caller, Pause, Steps, backoff

SOURCE_SYSTEM = "task-state"
_LOST_THE_RACE = ("not_current", "already_exists")


def read_state(caller: Caller, key: str) -> Steps[TaskState | None]:
    """The current state under a key, with the version that a write has to expect."""
    record = yield from _slots.current(caller, "task_state", key)
    if record is None:
        return None
    return TaskState(key=key, value=record.value, version=record.id, schema_version=record.schema_version)


def write_state(
    caller: Caller,
    key: str,
    value: Any,
    *,
    expected: TaskState | None,
    schema_version: int | None = None,
    authority: Authority = "tool",
) -> Steps[TaskState]:
    """Writes if the state is still `expected`, or for None, if there is none. Otherwise raises `Conflict`."""
    if expected and expected.key != key:
        raise ValueError(f"`expected` is the state of {expected.key!r}, not of {key!r}.")
    try:
        written = yield from _slots.swap(
            caller,
            expected.version if expected else None,
            category="task_state",
            authority=authority,
            source=(SOURCE_SYSTEM, str(uuid.uuid4())),
            key=key,
            value=value,
            schema_version=schema_version,
        )
    except NotFound as error:
        if error.field != "replaces":
            raise
        raise Conflict({**error.problem, "status": 409, "code": "not_current"}) from error
    return TaskState(key=key, value=value, version=written.id, schema_version=written.schema_version)


def update_state(
    caller: Caller,
    key: str,
    change: Callable[[Any], Any],
    *,
    schema_version: int | None = None,
    authority: Authority = "tool",
    attempts: int = 10,
) -> Steps[TaskState]:
    """Writes `change(value)`, where the value is None at first. After a conflict it reads and calls it again."""
    attempt = 1
    while True:
        state = yield from read_state(caller, key)
        value = change(state.value if state else None)
        try:
            return (
                yield from write_state(
                    caller, key, value, expected=state, schema_version=schema_version, authority=authority
                )
            )
        except Conflict as conflict:
            if conflict.code not in _LOST_THE_RACE or attempt >= attempts:
                raise
        yield Pause(backoff(attempt, first=0.01))
        attempt += 1


def begin_call(caller: Caller, call_id: str) -> Steps[dict[str, Any] | None]:
    """None if this caller is the one to run it. Otherwise the finished call, which holds its `result`."""
    record = yield from _slots.current(caller, "task_state", _key_of(call_id))
    if record is None:
        try:
            yield from _note_call(caller, call_id, None, status="began")
            return None
        except (Conflict, Refused) as error:
            if error.code not in ("already_exists", "forgotten"):
                raise
        record = yield from _slots.current(caller, "task_state", _key_of(call_id))
    if record and _is_finished(record):
        return dict(record.value)
    raise UnfinishedCall(call_id, record.valid_from if record else None)


def finish_call(caller: Caller, call_id: str, result: Any) -> Steps[None]:
    try:
        yield from settle_call(caller, call_id, result)
    except (MemoryAdminError, TypeError, ValueError) as error:
        raise ResultNotRecorded(call_id, result) from error


def settle_call(caller: Caller, call_id: str, result: Any) -> Steps[None]:
    """Records the result of an unfinished call, once you have found it out. `run_once` returns it from then on."""
    record = yield from _slots.current(caller, "task_state", _key_of(call_id))
    if record is None:
        raise NotFound({"status": 404, "code": "not_found", "detail": "No call with that id has begun."})
    if _is_finished(record):
        raise Conflict({"status": 409, "code": "already_exists", "detail": "That call already has a result."})
    yield from _note_call(caller, call_id, record.id, status="finished", result=result)


def _note_call(caller: Caller, call_id: str, expected: str | None, **value: Any) -> Steps[None]:
    key = _key_of(call_id)
    # Always the same ref: the server then refuses to begin a call again whose record was forgotten.
    yield from _slots.swap(
        caller,
        expected,
        category="task_state",
        authority="tool",
        source=(SOURCE_SYSTEM, key),
        key=key,
        value={"format": 1, **value},
    )


def _key_of(call_id: str) -> str:
    if not call_id.strip():
        raise ValueError("The call id must not be empty.")
    return f"call/{call_id}"


def _is_finished(record: Record) -> bool:
    return isinstance(record.value, dict) and record.value.get("status") == "finished" and "result" in record.value
