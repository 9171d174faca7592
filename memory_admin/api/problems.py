"""Errors as RFC 9457 problem documents."""

import logging
import traceback
from http import HTTPStatus
from typing import Any

from django.db import InterfaceError, OperationalError
from django.http import HttpResponse
from pydantic import ConfigDict

from memory_admin.api.shapes import Reply, about, optional
from memory_admin.api.wire import encode
from records.db.health import note_failure
from records.db.waiting import Busy
from records.errors import Problem
from records.ledger.entry import LedgerUnavailable

logger = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"


class MethodNotAllowed(Problem):
    status, code = 405, "method_not_allowed"


class ServerError(Problem):
    status, code = 500, "server_error"


class Unavailable(Problem):
    status, code = 503, "unavailable"


class ProblemReply(Reply):
    """An RFC 9457 problem document. Some codes add members of their own."""

    model_config = ConfigDict(extra="allow")

    type: str
    title: str
    status: int
    code: str = about("Stable: branch on this.")
    detail: str = about("What went wrong, and what to do.")
    field: str = optional("The field at fault, such as `source.ref`.")


def problem_document(problem: Problem) -> dict[str, Any]:
    document = {
        "type": "about:blank",
        "title": HTTPStatus(problem.status).phrase,
        "status": problem.status,
        "code": problem.code,
        "detail": problem.detail,
    }
    if problem.field:
        document["field"] = problem.field
    return document | {name: value for name, value in problem.extra.items() if name not in document}


def problem_headers(problem: Problem) -> dict[str, str]:
    headers = {"Cache-Control": "no-store"}
    if problem.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    if "retry_after" in problem.extra:
        headers["Retry-After"] = str(problem.extra["retry_after"])
    return headers


def problem_response(problem: Problem) -> HttpResponse:
    body = encode(ProblemReply.render(problem_document(problem)))
    return HttpResponse(body, MEDIA_TYPE, problem.status, headers=problem_headers(problem))


def as_problem(error: Exception) -> Problem:
    """Logs an unexpected error by its type and place. Its message may quote content, so it goes nowhere."""
    if isinstance(error, Problem):
        return error
    if isinstance(error, Busy):
        return Unavailable(
            "Another change is taking long, so this one had no turn. Try again.", code="busy", retry_after=2
        )
    note_failure(error)
    if isinstance(error, LedgerUnavailable):
        logger.error("%s", error)
        detail = "The ledger, which keeps this change safe from a restore, is not ready. Nothing was changed."
        return Unavailable(detail, retry_after=5)
    logger.error("%s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    if isinstance(error, OperationalError | InterfaceError):
        return Unavailable("The database did not answer. Try again.", retry_after=1)
    return ServerError("The server failed, and its log says where.")
