from collections.abc import Mapping
from datetime import datetime
from typing import Any

from memory_admin_client._models import Written


class MemoryAdminError(Exception):
    """Every failure of a call. Each keeps its arguments in `args`, so that task queues can pickle it."""


class Unreachable(MemoryAdminError):
    """No reply came. A change may have been made: sending it again under `idempotency_key` is safe."""

    def __init__(self, cause: str, idempotency_key: str | None) -> None:
        super().__init__(cause, idempotency_key)
        self.idempotency_key = idempotency_key

    def __str__(self) -> str:
        return f"Memory Admin did not answer: {self.args[0]}"


class BrokenChain(MemoryAdminError):
    """An audit event does not fit its digest, or the event before it."""


class ApiError(MemoryAdminError):
    """A problem document. Branch on the class or on `code`; `detail` says what to do."""

    def __init__(self, problem: Mapping[str, Any], idempotency_key: str | None = None) -> None:
        super().__init__(problem, idempotency_key)
        self.problem = problem
        self.idempotency_key = idempotency_key
        self.status: int = problem["status"]
        self.code: str = problem["code"]
        self.detail: str = problem["detail"]
        self.field: str | None = problem.get("field")
        self.retry_after: float | None = problem.get("retry_after")

    def __str__(self) -> str:
        return f"{self.detail} ({self.status} {self.code})"


class Invalid(ApiError):
    """400: malformed, or against its schema."""


class Unauthenticated(ApiError):
    """401: the key or token is unknown, expired or revoked."""


class Forbidden(ApiError):
    """403: the credential may not do or claim this."""


class NotFound(ApiError):
    """404: not there, or out of the credential's reach."""


class Conflict(ApiError):
    """409: it conflicts with what has happened since."""


class Erased(ApiError):
    """410: the customer was erased."""


class TooLarge(ApiError):
    """413: past a limit on size."""


class Refused(ApiError):
    """422: refused by the write policy or by screening."""


class RateLimited(ApiError):
    """429: past the rate limit, for `retry_after` seconds."""


class ServerError(ApiError):
    """5xx. Sending the change again under `idempotency_key` is safe."""


_BY_STATUS: dict[int, type[ApiError]] = {
    400: Invalid,
    401: Unauthenticated,
    403: Forbidden,
    404: NotFound,
    409: Conflict,
    410: Erased,
    413: TooLarge,
    422: Refused,
    429: RateLimited,
}


def error_for(problem: Mapping[str, Any], idempotency_key: str | None = None) -> ApiError:
    kind = ServerError if problem["status"] >= 500 else _BY_STATUS.get(problem["status"], ApiError)
    return kind(problem, idempotency_key)


class HeldForReview(MemoryAdminError):
    """A write that had to take effect at once waits for a reviewer instead. The earlier content stays."""

    def __init__(self, written: Written) -> None:
        super().__init__(written)
        self.written = written

    def __str__(self) -> str:
        why = [reason.message for reason in self.written.reasons[:1]]
        return " ".join(["Not saved yet: it waits for staff to review it, and any earlier content stays.", *why])


class UnfinishedCall(MemoryAdminError):
    """The call began and left no result: it is running, it failed, or its process died. It is not run again."""

    def __init__(self, call_id: str, began_at: datetime | None) -> None:
        super().__init__(call_id, began_at)
        self.call_id = call_id
        self.began_at = began_at

    def __str__(self) -> str:
        return f"The call {self.call_id!r} began and has no result. Find out what it did, then use settle_call."


class ResultNotRecorded(MemoryAdminError):
    """The side effect ran and returned `result`, which could not be stored. `__cause__` says why."""

    def __init__(self, call_id: str, result: Any) -> None:
        super().__init__(call_id, result)
        self.call_id = call_id
        self.result = result

    def __str__(self) -> str:
        return f"The call {self.call_id!r} ran, but its result was not stored. Use settle_call."
