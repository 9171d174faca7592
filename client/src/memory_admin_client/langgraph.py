"""A LangGraph store whose items are governed records."""

import asyncio
import copy
import re
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from types import FrameType
from typing import Any, Self

from langchain_core.runnables.config import RunnableConfig, ensure_config, var_child_runnable_config
from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    validate_op_namespace,
)

from memory_admin_client import _slots
from memory_admin_client._client import Client
from memory_admin_client._errors import Conflict, Erased, Forbidden, HeldForReview, NotFound, Refused
from memory_admin_client._graph_filters import fits, matches
from memory_admin_client._graph_items import (
    OTHER_RECORDS,
    ROOT,
    address_of,
    as_json,
    is_item,
    item_parts,
    record_key,
    sentence_and_shape,
    value_of,
)
from memory_admin_client._models import Record
from memory_admin_client._routes.records import correct, write
from memory_admin_client._steps import Caller, Steps, given

__all__ = ["OTHER_RECORDS", "MemoryAdminStore"]

_SOURCE_SYSTEM = "langgraph"
_IN_CONFIG = ("purpose", "case", "run", "baseline")
_LONGEST_QUERY = 64 * 1024  # bytes: the server's default limit
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_CALLS = frozenset({"get", "search", "put", "delete", "aget", "asearch", "aput", "adelete"})
_LEAST_EXTENSION = 0.01  # of the TTL. Each extension is a new version, so a busy item must not get one at every read


class MemoryAdminStore(BaseStore):
    """Keeps each item as a `model` observation of one customer, whom the application names.

    `memory` is a client for that customer, or a function that returns one for the current run. `default_ttl` is in
    minutes, and `refresh_on_read` is the default of `refresh_ttl`. A `put` that is held for review raises
    `HeldForReview`, unless it waits only for being a baseline run's, and the earlier item stays.
    """

    supports_ttl = True
    _memory_of_run: Callable[[RunnableConfig], Client] | None = None

    def __init__(
        self, memory: Client | Callable[[], Client], *, default_ttl: float | None = None, refresh_on_read: bool = False
    ) -> None:
        if not (isinstance(memory, Client) or callable(memory)):
            raise TypeError("The store takes a Client, also for an async graph.")
        self._memory = memory
        self.ttl_config = {"default_ttl": default_ttl, "refresh_on_read": refresh_on_read}

    @classmethod
    def per_run(cls, memory: Client, *, default_ttl: float | None = None, refresh_on_read: bool = False) -> Self:
        """One store for all customers: each run's config has its `customer`, and what else `for_customer` takes."""

        def memory_of_run(config: RunnableConfig) -> Client:
            named = config["configurable"]
            if named.get("customer") in (None, ""):
                raise ValueError(
                    'Name the customer of this run: config={"configurable": {"customer": ...}}. '
                    "To call the store yourself outside a graph, do so inside `with store.for_run(config):`."
                )
            return memory.for_customer(named["customer"], **{name: named.get(name) for name in _IN_CONFIG})

        store = cls(lambda: memory_of_run(ensure_config()), default_ttl=default_ttl, refresh_on_read=refresh_on_read)
        store._memory_of_run = memory_of_run
        return store

    def __getattribute__(self, name: str) -> Any:
        # At the look-up, not the call: LangMem hands the method to another thread or task, where its frame is gone.
        if name in _CALLS and self._memory_of_run and (config := _config_given_to_langmem(sys._getframe(1))):
            store = copy.copy(self)
            store._memory, store._memory_of_run = self._memory_of_run(config), None
            return getattr(store, name)
        return super().__getattribute__(name)

    @contextmanager
    def for_run(self, config: RunnableConfig) -> Iterator[Self]:
        """Makes `config` the current run's in this thread or task, as a graph does for its nodes."""
        before = var_child_runnable_config.set(ensure_config(config))
        try:
            yield self
        finally:
            var_child_runnable_config.reset(before)

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        memory = self._memory if isinstance(self._memory, Client) else self._memory()
        return memory._run(_batch(memory._caller, list(ops)))

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        # A thread, not an AsyncClient: one store then serves sync graphs and any number of event loops.
        return await asyncio.to_thread(self.batch, list(ops))


def _config_given_to_langmem(frame: FrameType | None) -> RunnableConfig | None:
    """The `config` argument of the manager's method that is using the store, if it names a customer.

    The manager neither passes it on nor makes it the current run's, so it can only be read from the caller's frame.
    """
    while frame and frame.f_globals.get("__name__") == "langmem.knowledge.extraction":
        config = frame.f_locals.get("config")
        if config and "customer" in (config.get("configurable") or {}):
            return ensure_config(config)
        frame = frame.f_back
    return None


def _batch(caller: Caller, ops: list[Op]) -> Steps[list[Result]]:
    """As in LangGraph's own stores, the reads come first, and of two puts to one item the last counts."""
    for op in ops:
        validate_op_namespace(op)
        if isinstance(op, PutOp) and op.namespace[:1] == OTHER_RECORDS:
            detail = f"The namespace {OTHER_RECORDS[0]} is read-only: it shows what others wrote."
            raise Forbidden({"status": 403, "code": "forbidden", "detail": detail})
    results: list[Result] = []
    puts: dict[str, PutOp] = {}
    for op in ops:
        if isinstance(op, GetOp):
            results.append((yield from _get(caller, op)))
        elif isinstance(op, SearchOp):
            results.append((yield from _search(caller, op)))
        elif isinstance(op, ListNamespacesOp):
            results.append((yield from _list_namespaces(caller, op)))
        elif isinstance(op, PutOp):
            puts[record_key(op.namespace, op.key)] = op
            results.append(None)
        else:
            raise TypeError(f"{type(op).__name__} is not an operation on a store.")
    for key, op in puts.items():
        if op.value is None:
            yield from _slots.remove(caller, key)
        else:
            yield from _put(caller, key, as_json(dict(op.value)), op.ttl)
    return results


def _put(caller: Caller, key: str, value: dict[str, Any], ttl: float | None) -> Steps[None]:
    sentence, shape = sentence_and_shape(value)
    written = yield from write(
        caller,
        sentence,
        value=None if sentence else value,
        category="observation",
        authority="model",
        source=(_SOURCE_SYSTEM, str(uuid.uuid4())),
        key=key,
        # With the TTL, or the same value put without one would be a duplicate, and would still expire.
        metadata=given(format=1, ttl_minutes=ttl, shape=shape),
        valid_until=None if ttl is None else datetime.now(UTC) + timedelta(minutes=ttl),
    )
    # A baseline run cannot know that the item is there. To raise would fail the run, and flatter memory.
    if written.is_held and {reason.code for reason in written.reasons} != {"not_shown", "change_pending"}:
        raise HeldForReview(written)


def _get(caller: Caller, op: GetOp) -> Steps[Item | None]:
    if tuple(op.namespace) == OTHER_RECORDS:
        record = yield from _other_record(caller, op.key)
    else:
        record = yield from _slots.current(caller, None, record_key(op.namespace, op.key))
    if record and op.refresh_ttl:
        yield from _extend(caller, record)
    return Item(**item_parts(record)) if record else None


def _other_record(caller: Caller, key: str) -> Steps[Record | None]:
    if not key.strip() or key.startswith(ROOT):
        return None
    record = yield from _slots.current(caller, None, key)
    if record is None and re.fullmatch("[0-9a-f-]{36}", key):
        # Not `GET /records/{id}`, which knows nothing of the purpose and case of a client with a key.
        found = yield from _slots.read(caller, outside=ROOT, wanted=lambda each: each.id == key, most=1)
        return next(iter(found), None)
    return record


def _search(caller: Caller, op: SearchOp) -> Steps[list[SearchItem]]:
    _check_window(op)
    conditions, prefix = as_json(op.filter or {}), tuple(op.namespace_prefix)

    def wanted(record: Record) -> bool:
        value = value_of(record)
        return all(matches(value.get(name), condition) for name, condition in conditions.items())

    found = yield from _slots.read(
        caller,
        under=None if prefix in ((), OTHER_RECORDS) else record_key(prefix, ""),
        outside=ROOT if prefix == OTHER_RECORDS else None,
        query=_fit_to_send(op.query or ""),
        wanted=wanted if conditions else None,
        most=op.offset + op.limit,
    )
    records = found[op.offset :]
    for record in records if op.refresh_ttl else ():
        yield from _extend(caller, record)
    return [SearchItem(**item_parts(record), score=record.score) for record in records]


def _fit_to_send(query: str) -> str:
    """LangMem asks with whole conversations. A long one loses its repeated words first, and then its middle."""
    query = _NOT_TEXT.sub(" ", query).strip()
    if len(query.encode()) > _LONGEST_QUERY:
        query = " ".join(dict.fromkeys(query.split()))
    if len(octets := query.encode()) > _LONGEST_QUERY:
        half = _LONGEST_QUERY // 2 - 1
        query = b" ".join([octets[:half], octets[-half:]]).decode(errors="ignore")
    return query


def _extend(caller: Caller, record: Record) -> Steps[None]:
    """By a correction of its end, which keeps the record's source and its age. A new write would outlive retention."""
    if not is_item(record) or record.valid_until is None or record.authority != "model" or record.verified:
        return
    try:
        ttl = timedelta(minutes=float(record.metadata["ttl_minutes"]))
        end = datetime.now(UTC) + ttl
    except (KeyError, TypeError, ValueError, OverflowError):
        return
    if end - record.valid_until > ttl * _LEAST_EXTENSION and not record.change_pending:
        with suppress(Conflict, Erased, Forbidden, NotFound, Refused):  # it changed meanwhile, or is not ours to change
            yield from correct(
                caller, record.id, valid_until=end, reason="A read extended its time to live.", authority="model"
            )


def _list_namespaces(caller: Caller, op: ListNamespacesOp) -> Steps[list[tuple[str, ...]]]:
    _check_window(op)
    conditions = op.match_conditions or ()
    prefix = next((tuple(each.path) for each in conditions if each.match_type == "prefix"), ())
    known = prefix[: prefix.index("*")] if "*" in prefix else prefix
    records = yield from _slots.read(caller, under=record_key(known, ""))
    if all(fits(OTHER_RECORDS, *one) for one in conditions):
        records += yield from _slots.read(caller, outside=ROOT, most=1)
    namespaces = {address_of(record)[0] for record in records}
    fitting = {each[: op.max_depth] for each in namespaces if all(fits(each, *one) for one in conditions)}
    return sorted(fitting)[op.offset : op.offset + op.limit]


def _check_window(op: SearchOp | ListNamespacesOp) -> None:
    if min(op.limit, op.offset) < 0:
        raise ValueError("limit and offset must not be negative.")
