"""Errors as RFC 9457 problem documents."""

from http import HTTPStatus
from typing import Any

from django.http import HttpResponse
from rest_framework import serializers

from memory_admin.api.wire import encode
from records.errors import Problem

MEDIA_TYPE = "application/problem+json"


class MethodNotAllowed(Problem):
    status, code = 405, "method_not_allowed"


class ServerError(Problem):
    status, code = 500, "server_error"


class Unavailable(Problem):
    status, code = 503, "unavailable"


class ProblemSerializer(serializers.Serializer):
    """An RFC 9457 problem document. Some codes add members of their own."""

    type = serializers.CharField()
    title = serializers.CharField()
    status = serializers.IntegerField()
    code = serializers.CharField(help_text="Stable: branch on this.")
    detail = serializers.CharField(help_text="What went wrong, and what to do.")
    field = serializers.CharField(required=False, help_text="The field at fault, such as `source.ref`.")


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


def problem_response(problem: Problem) -> HttpResponse:
    response = HttpResponse(encode(problem_document(problem)), MEDIA_TYPE, problem.status)
    response["Cache-Control"] = "no-store"
    if problem.status == 401:
        response["WWW-Authenticate"] = "Bearer"
    if "retry_after" in problem.extra:
        response["Retry-After"] = problem.extra["retry_after"]
    return response
