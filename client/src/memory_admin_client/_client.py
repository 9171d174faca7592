"""The two clients: the same operations, done by blocking or by awaiting."""

import asyncio
import copy
import functools
import os
import time
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import replace
from inspect import isawaitable, iscoroutine, iscoroutinefunction
from typing import Any, Concatenate, NamedTuple, ParamSpec, Self, TypeVar
from uuid import UUID

import httpx

from memory_admin_client import _audit, _comparing, _state, _steps
from memory_admin_client._models import Token
from memory_admin_client._routes import customers, privacy, records, review, runs
from memory_admin_client._steps import Call, Caller, Pause, Steps, id_as_text

P = ParamSpec("P")
T = TypeVar("T")
Operation = Callable[Concatenate[Caller, P], Steps[T]]


class _Raised(NamedTuple):
    error: Exception


class Scoped:
    def __init__(self, url: str | None, key: str | None, retries: int, *, owns_connections: bool) -> None:
        url = os.environ.get("MEMORY_ADMIN_URL", "") if url is None else url
        key = os.environ.get("MEMORY_ADMIN_KEY", "") if key is None else key
        self._caller = Caller(url.rstrip("/").removesuffix("/api/v1"), key.strip(), retries)
        self._owns_connections = owns_connections

    def for_customer(
        self,
        customer: str | int | UUID,
        *,
        purpose: str | None = None,
        case: str | None = None,
        run: str | int | UUID | None = None,
        baseline: bool | None = None,
    ) -> Self:
        """A client that reaches no other customer. It makes no request, and shares this one's connections.

        `run` names the conversation that its calls belong to. `baseline` chooses that run's arm, which is else drawn.
        """
        scope: dict[str, Any] = {
            "purpose": purpose,
            "case": case,
            "run": None if run is None else id_as_text(run, "run"),
        }
        return self._as(replace(self._caller, customer=id_as_text(customer), baseline=baseline, **scope))

    def using(self, token: Token) -> Self:
        """A client that calls with the token, so that the server holds it to one customer."""
        scope = token.model_dump(include={"customer", "purpose", "case", "run"})
        return self._as(replace(self._caller, secret=token.token, baseline=None, **scope))

    def _as(self, caller: Caller) -> Self:
        other = copy.copy(self)
        other._caller, other._owns_connections = caller, False
        return other


def _blocking(operation: Operation[P, T]) -> Callable[Concatenate["Client", P], T]:
    @functools.wraps(operation, assigned=("__name__", "__doc__"))
    def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._run(operation(self._caller, *args, **kwargs))

    return method


def _awaited(operation: Operation[P, T]) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, T]]:
    @functools.wraps(operation, assigned=("__name__", "__doc__"))
    async def method(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._run(operation(self._caller, *args, **kwargs))

    return method


class Client(Scoped):
    """Calls Memory Admin with a key or a token. Make one and share it: it is safe across threads.

    `url` and `key` default to MEMORY_ADMIN_URL and MEMORY_ADMIN_KEY. Give `http` for your own proxy, TLS or timeout
    settings; it then stays yours to close.
    """

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        retries: int = 3,
        timeout: float = 30,
        http: httpx.Client | None = None,
    ) -> None:
        super().__init__(url, key, retries, owns_connections=http is None)
        self._http = http or httpx.Client(timeout=timeout)

    write = _blocking(records.write)
    write_many = _blocking(records.write_many)
    get = _blocking(records.get)
    correct = _blocking(records.correct)
    outdate = _blocking(records.outdate)
    forget = _blocking(records.forget)
    undo = _blocking(records.undo)
    preview_bulk = _blocking(review.preview_bulk)
    start_bulk = _blocking(review.start_bulk)
    get_bulk = _blocking(review.get_bulk)
    stop_bulk = _blocking(review.stop_bulk)
    recall = _blocking(records.recall)
    profile = _blocking(records.profile)
    issue_token = _blocking(customers.issue_token)
    revoke_token = _blocking(customers.revoke_token)
    describe_customer = _blocking(customers.describe_customer)
    merge_customer = _blocking(customers.merge_customer)
    preview_merge = _blocking(customers.preview_merge)
    unmerge_customer = _blocking(customers.unmerge_customer)
    preview_unmerge = _blocking(customers.preview_unmerge)
    likely_duplicates = _blocking(customers.likely_duplicates)
    describe_customers = _blocking(customers.describe_customers)
    close_case = _blocking(customers.close_case)
    record_consent = _blocking(privacy.record_consent)
    list_consents = _blocking(privacy.list_consents)
    list_reads = _blocking(privacy.list_reads)
    declare_purpose = _blocking(privacy.declare_purpose)
    list_purposes = _blocking(privacy.list_purposes)
    restrict = _blocking(privacy.restrict)
    lift_restriction = _blocking(privacy.lift_restriction)
    request_erasure = _blocking(privacy.request_erasure)
    get_erasure = _blocking(privacy.get_erasure)
    verify_erasure = _blocking(privacy.verify_erasure)
    get_receipt = _blocking(privacy.get_receipt)
    request_access = _blocking(privacy.request_access)
    verify_access = _blocking(privacy.verify_access)
    get_access_report = _blocking(privacy.get_access_report)
    complete_access = _blocking(privacy.complete_access)
    withhold = _blocking(privacy.withhold)
    stop_withholding = _blocking(privacy.stop_withholding)
    get_withheld = _blocking(privacy.get_withheld)
    notify_of_access = _blocking(privacy.notify_of_access)
    notify_of_erasure = _blocking(privacy.notify_of_erasure)
    preview_erasure = _blocking(privacy.preview_erasure)
    approve_erasure = _blocking(privacy.approve_erasure)
    extract = _blocking(records.extract)
    get_extraction = _blocking(records.get_extraction)
    publish_source = _blocking(records.publish_source)
    withdraw_source = _blocking(records.withdraw_source)
    declare_field = _blocking(review.declare_field)
    list_fields = _blocking(review.list_fields)
    approve = _blocking(review.approve)
    reject = _blocking(review.reject)
    set_labels = _blocking(review.set_labels)
    set_sensitive_action = _blocking(review.set_sensitive_action)
    sensitive_actions = _blocking(review.sensitive_actions)
    report_outcome = _blocking(runs.report_outcome)
    list_runs = _blocking(runs.list_runs)
    get_baseline = _blocking(runs.get_baseline)
    set_baseline = _blocking(runs.set_baseline)
    compare = _blocking(_comparing.compare)
    audit_feed = _blocking(_audit.audit_feed)
    list_all = _blocking(_steps.list_all)
    request = _blocking(_steps.request)
    read_state = _blocking(_state.read_state)
    write_state = _blocking(_state.write_state)
    update_state = _blocking(_state.update_state)
    settle_call = _blocking(_state.settle_call)

    def run_once(self, call_id: str, effect: Callable[[], Any]) -> Any:
        """Runs a side effect at most once for this id, and returns its JSON result, now and on every repeat.

        If an earlier run began and left no result, raises `UnfinishedCall` and does not run it.
        """
        if not callable(effect) or iscoroutinefunction(effect):
            raise TypeError("effect is a function without arguments. For an async one, use AsyncClient.")
        if finished := self._run(_state.begin_call(self._caller, call_id)):
            return finished["result"]
        result = effect()
        self._run(_state.finish_call(self._caller, call_id, result))
        return result

    def close(self) -> None:
        if self._owns_connections:
            self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, steps: Steps[T]) -> T:
        answer: Any = None
        while True:
            try:
                step = steps.throw(answer.error) if isinstance(answer, _Raised) else steps.send(answer)
            except StopIteration as done:
                return done.value
            if isinstance(step, Pause):
                time.sleep(step.seconds)
            elif isinstance(step, Call):
                answer = self._call(step)
            else:
                try:
                    answer = self._http.request(**step._asdict())
                except httpx.RequestError as error:
                    answer = error

    def _call(self, step: Call) -> Any:
        try:
            result = step.function(self._as(step.caller), step.argument)
        except Exception as error:
            return _Raised(error)
        if iscoroutine(result):
            result.close()
            raise TypeError("For an async function, use AsyncClient.")
        return result


class AsyncClient(Scoped):
    """`Client` for asyncio: the same methods, awaited. Use one within one event loop."""

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        retries: int = 3,
        timeout: float = 30,
        http: httpx.AsyncClient | None = None,
    ) -> None:
        super().__init__(url, key, retries, owns_connections=http is None)
        self._http = http or httpx.AsyncClient(timeout=timeout)

    write = _awaited(records.write)
    write_many = _awaited(records.write_many)
    get = _awaited(records.get)
    correct = _awaited(records.correct)
    outdate = _awaited(records.outdate)
    forget = _awaited(records.forget)
    undo = _awaited(records.undo)
    preview_bulk = _awaited(review.preview_bulk)
    start_bulk = _awaited(review.start_bulk)
    get_bulk = _awaited(review.get_bulk)
    stop_bulk = _awaited(review.stop_bulk)
    recall = _awaited(records.recall)
    profile = _awaited(records.profile)
    issue_token = _awaited(customers.issue_token)
    revoke_token = _awaited(customers.revoke_token)
    describe_customer = _awaited(customers.describe_customer)
    merge_customer = _awaited(customers.merge_customer)
    preview_merge = _awaited(customers.preview_merge)
    unmerge_customer = _awaited(customers.unmerge_customer)
    preview_unmerge = _awaited(customers.preview_unmerge)
    likely_duplicates = _awaited(customers.likely_duplicates)
    describe_customers = _awaited(customers.describe_customers)
    close_case = _awaited(customers.close_case)
    record_consent = _awaited(privacy.record_consent)
    list_consents = _awaited(privacy.list_consents)
    list_reads = _awaited(privacy.list_reads)
    declare_purpose = _awaited(privacy.declare_purpose)
    list_purposes = _awaited(privacy.list_purposes)
    restrict = _awaited(privacy.restrict)
    lift_restriction = _awaited(privacy.lift_restriction)
    request_erasure = _awaited(privacy.request_erasure)
    get_erasure = _awaited(privacy.get_erasure)
    verify_erasure = _awaited(privacy.verify_erasure)
    get_receipt = _awaited(privacy.get_receipt)
    request_access = _awaited(privacy.request_access)
    verify_access = _awaited(privacy.verify_access)
    get_access_report = _awaited(privacy.get_access_report)
    complete_access = _awaited(privacy.complete_access)
    withhold = _awaited(privacy.withhold)
    stop_withholding = _awaited(privacy.stop_withholding)
    get_withheld = _awaited(privacy.get_withheld)
    notify_of_access = _awaited(privacy.notify_of_access)
    notify_of_erasure = _awaited(privacy.notify_of_erasure)
    preview_erasure = _awaited(privacy.preview_erasure)
    approve_erasure = _awaited(privacy.approve_erasure)
    extract = _awaited(records.extract)
    get_extraction = _awaited(records.get_extraction)
    publish_source = _awaited(records.publish_source)
    withdraw_source = _awaited(records.withdraw_source)
    declare_field = _awaited(review.declare_field)
    list_fields = _awaited(review.list_fields)
    approve = _awaited(review.approve)
    reject = _awaited(review.reject)
    set_labels = _awaited(review.set_labels)
    set_sensitive_action = _awaited(review.set_sensitive_action)
    sensitive_actions = _awaited(review.sensitive_actions)
    report_outcome = _awaited(runs.report_outcome)
    list_runs = _awaited(runs.list_runs)
    get_baseline = _awaited(runs.get_baseline)
    set_baseline = _awaited(runs.set_baseline)
    compare = _awaited(_comparing.compare)
    audit_feed = _awaited(_audit.audit_feed)
    list_all = _awaited(_steps.list_all)
    request = _awaited(_steps.request)
    read_state = _awaited(_state.read_state)
    write_state = _awaited(_state.write_state)
    update_state = _awaited(_state.update_state)
    settle_call = _awaited(_state.settle_call)

    async def run_once(self, call_id: str, effect: Callable[[], Awaitable[Any] | Any]) -> Any:
        """Runs a side effect at most once for this id, and returns its JSON result, now and on every repeat.

        If an earlier run began and left no result, raises `UnfinishedCall` and does not run it.
        """
        if not callable(effect):
            raise TypeError("effect is a function without arguments, such as `lambda: refund(order)`.")
        if finished := await self._run(_state.begin_call(self._caller, call_id)):
            return finished["result"]
        result = effect()
        if isawaitable(result):
            result = await result
        await self._run(_state.finish_call(self._caller, call_id, result))
        return result

    async def close(self) -> None:
        if self._owns_connections:
            await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _run(self, steps: Steps[T]) -> T:
        answer: Any = None
        while True:
            try:
                step = steps.throw(answer.error) if isinstance(answer, _Raised) else steps.send(answer)
            except StopIteration as done:
                return done.value
            if isinstance(step, Pause):
                await asyncio.sleep(step.seconds)
            elif isinstance(step, Call):
                answer = await self._call(step)
            else:
                try:
                    answer = await self._http.request(**step._asdict())
                except httpx.RequestError as error:
                    answer = error

    async def _call(self, step: Call) -> Any:
        try:
            result = step.function(self._as(step.caller), step.argument)
            return await result if isawaitable(result) else result
        except Exception as error:
            return _Raised(error)
