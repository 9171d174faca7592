"""A LangGraph store whose items are governed records."""

import asyncio
import json
import operator
import re
import unicodedata
import uuid
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, Self
from urllib.parse import quote, unquote

from langgraph.config import get_config
from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    validate_op_namespace,
)

from memory_admin_client import _slots
from memory_admin_client._client import Client
from memory_admin_client._models import Record
from memory_admin_client._steps import Caller, Steps, given

__all__ = ["MemoryAdminStore"]

_SOURCE_SYSTEM = "langgraph"
_ROOT = "langgraph/"
# The separator, the escape, and what the server would refuse or trim.
_UNSAFE = re.compile(r"[%/\x00-\x1f\x7f-\x9f\u2028\u2029]|\s\Z")
_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


class MemoryAdminStore(BaseStore):
    """Keeps each item as a `model` observation of one customer, whom the application names.

    `memory` is a client for that customer, or a function that returns one for the current run. `default_ttl` is in
    minutes. A `put` that is held for review raises `HeldForReview`, and the earlier item stays.
    """

    supports_ttl = True

    def __init__(self, memory: Client | Callable[[], Client], *, default_ttl: float | None = None) -> None:
        if not (isinstance(memory, Client) or callable(memory)):
            raise TypeError("The store takes a Client, also for an async graph.")
        self._memory = memory
        self.ttl_config = {"default_ttl": default_ttl, "refresh_on_read": False}

    @classmethod
    def per_run(cls, memory: Client, *, default_ttl: float | None = None) -> Self:
        """One store for all customers: each run names its `customer`, and any `purpose` and `case`, in its config."""

        def for_this_run() -> Client:
            named = get_config().get("configurable", {})
            if not named.get("customer"):
                raise ValueError('Name the customer of this run: config={"configurable": {"customer": ...}}.')
            return memory.for_customer(named["customer"], purpose=named.get("purpose"), case=named.get("case"))

        return cls(for_this_run, default_ttl=default_ttl)

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        memory = self._memory if isinstance(self._memory, Client) else self._memory()
        return memory._run(_batch(memory._caller, list(ops)))

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        # A thread, not an AsyncClient: one store then serves sync graphs and any number of event loops.
        return await asyncio.to_thread(self.batch, list(ops))


def _batch(caller: Caller, ops: list[Op]) -> Steps[list[Result]]:
    """As in LangGraph's own stores, the reads come first, and of two puts to one item the last counts."""
    for op in ops:
        validate_op_namespace(op)
    results: list[Result] = []
    puts: dict[str, PutOp] = {}
    for op in ops:
        if isinstance(op, GetOp):
            record = yield from _slots.current(caller, "observation", _record_key(op.namespace, op.key))
            results.append(Item(**_item_parts(record)) if record else None)
        elif isinstance(op, SearchOp):
            results.append((yield from _search(caller, op)))
        elif isinstance(op, ListNamespacesOp):
            results.append((yield from _list_namespaces(caller, op)))
        elif isinstance(op, PutOp):
            puts[_record_key(op.namespace, op.key)] = op
            results.append(None)
        else:
            raise TypeError(f"{type(op).__name__} is not an operation on a store.")
    for key, op in puts.items():
        if op.value is None:
            yield from _slots.remove(caller, key)
        else:
            yield from _put(caller, key, dict(op.value), op.ttl)
    return results


def _put(caller: Caller, key: str, value: dict[str, Any], ttl: float | None) -> Steps[None]:
    # LangMem's sentences are kept as sentences, for people to read and correct.
    content = value["content"] if value.keys() == {"content"} else None
    is_sentence = isinstance(content, str) and content.strip() and not content.startswith(_ROOT)
    yield from _slots.put(
        caller,
        content if is_sentence else None,
        value=None if is_sentence else value,
        category="observation",
        authority="model",
        source=(_SOURCE_SYSTEM, str(uuid.uuid4())),
        key=key,
        # With the TTL, or the same value put without one would be a duplicate, and would still expire.
        metadata=given(format=1, ttl_minutes=ttl),
        valid_until=None if ttl is None else datetime.now(UTC) + timedelta(minutes=ttl),
    )


def _search(caller: Caller, op: SearchOp) -> Steps[list[SearchItem]]:
    _check_window(op)
    conditions = op.filter or {}

    def wanted(record: Record) -> bool:
        value = _value_of(record)
        return all(_matches(value.get(name), condition) for name, condition in conditions.items())

    records = yield from _slots.under(
        caller,
        _record_key(op.namespace_prefix, ""),
        query=op.query,
        wanted=wanted if conditions else None,
        most=op.offset + op.limit,
    )
    return [SearchItem(**_item_parts(record)) for record in records[op.offset :]]


def _list_namespaces(caller: Caller, op: ListNamespacesOp) -> Steps[list[tuple[str, ...]]]:
    _check_window(op)
    conditions = op.match_conditions or ()
    prefix = next((tuple(each.path) for each in conditions if each.match_type == "prefix"), ())
    known = prefix[: prefix.index("*")] if "*" in prefix else prefix
    namespaces = {_address_of(record)[0] for record in (yield from _slots.under(caller, _record_key(known, "")))}
    fitting = {each[: op.max_depth] for each in namespaces if all(_fits(each, one) for one in conditions)}
    return sorted(fitting)[op.offset : op.offset + op.limit]


def _check_window(op: SearchOp | ListNamespacesOp) -> None:
    if min(op.limit, op.offset) < 0:
        raise ValueError("limit and offset must not be negative.")


def _record_key(namespace: tuple[str, ...], key: str) -> str:
    return _ROOT + "/".join(map(_escaped, (*namespace, key)))


def _escaped(label: str) -> str:
    """Readable where it can be. The server compares keys in NFC, so a label in another form is escaped whole."""
    escaped = _UNSAFE.sub(lambda unsafe: quote(unsafe[0], safe=""), label)
    return escaped if unicodedata.is_normalized("NFC", escaped) else quote(label, safe="")


def _address_of(record: Record) -> tuple[tuple[str, ...], str]:
    *namespace, key = map(unquote, str(record.key).removeprefix(_ROOT).split("/"))
    return tuple(namespace), key


def _value_of(record: Record) -> dict[str, Any]:
    """From the text, which is made from the value: a correction of the words alone leaves the wrong value behind."""
    words = record.text.removeprefix(f"{record.key}: ")
    if words != record.text:
        with suppress(ValueError):
            if isinstance(value := json.loads(words), dict):
                return value
    return {"content": words}


def _item_parts(record: Record) -> dict[str, Any]:
    namespace, key = _address_of(record)
    times = {"created_at": record.valid_from, "updated_at": record.created_at}
    return {"namespace": namespace, "key": key, "value": _value_of(record), **times}


def _fits(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    spare = len(namespace) - len(condition.path)
    labels = namespace[spare:] if condition.match_type == "suffix" else namespace
    return spare >= 0 and all(asked in ("*", label) for asked, label in zip(condition.path, labels, strict=False))


def _matches(value: Any, condition: Any) -> bool:
    if isinstance(condition, Mapping):
        if any(name.startswith("$") for name in condition):
            return all(_compares(value, name, operand) for name, operand in condition.items())
        return isinstance(value, dict) and all(_matches(value.get(name), part) for name, part in condition.items())
    if isinstance(condition, list | tuple):
        return isinstance(value, list) and len(value) == len(condition) and all(map(_matches, value, condition))
    return bool(value == condition)


def _compares(value: Any, name: str, operand: Any) -> bool:
    if name in ("$eq", "$ne"):
        return bool(value == operand) == (name == "$eq")
    if name not in _ORDERINGS:
        raise ValueError(f"{name} is not a filter operator. Use $eq, $ne, {', '.join(_ORDERINGS)}.")
    bound = float(operand)
    try:
        return bool(_ORDERINGS[name](float(value), bound))
    except (TypeError, ValueError, OverflowError):
        return False
