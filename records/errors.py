"""The one family of errors. Each way in maps it to its own kind of reply."""

from typing import Any


class Problem(Exception):
    """Something that the caller can act on. `detail` says how, and may quote their input, so it is never logged."""

    status = 400
    code = "invalid"

    def __init__(self, detail: str, *, code: str | None = None, field: str | None = None, **extra: Any) -> None:
        self.detail = detail
        self.code = code or self.code
        self.field = field
        self.extra = extra
        super().__init__(detail)


class Invalid(Problem):
    @classmethod
    def at(cls, field: str, cause: str, code: str | None = None) -> "Invalid":
        return cls(f"{field}: {cause}", field=field, code=code)


class Unauthenticated(Problem):
    status, code = 401, "unauthenticated"


class Forbidden(Problem):
    status, code = 403, "forbidden"


class NotFound(Problem):
    status, code = 404, "not_found"


class Conflict(Problem):
    status, code = 409, "conflict"


class Gone(Problem):
    status, code = 410, "customer_erased"


class TooLarge(Problem):
    status, code = 413, "too_large"


class Refused(Problem):
    status, code = 422, "refused"


class RateLimited(Problem):
    status, code = 429, "rate_limited"
