"""What needs no credential: the schema, a page that shows it, and the answer to an unknown path."""

from functools import cache

from csp.utils import build_policy
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import get_resolver
from django.views.decorators.csrf import csrf_exempt

from memory_admin.api.problems import MethodNotAllowed, problem_response
from memory_admin.api.schema import openapi_document
from memory_admin.api.wire import encode
from records.errors import NotFound


@cache
def _document() -> bytes:
    return encode(openapi_document(get_resolver("memory_admin.api.urls").url_patterns))


@login_not_required
@csrf_exempt
def schema(request: HttpRequest) -> HttpResponse:
    if request.method in ("GET", "HEAD"):
        return HttpResponse(_document(), "application/json")
    refusal = problem_response(MethodNotAllowed("This route takes GET."))
    refusal["Allow"] = "GET, HEAD"
    return refusal


@login_not_required
def page(request: HttpRequest) -> HttpResponse:
    response = render(request, "api/reference.html")
    response["Content-Security-Policy"] = build_policy()  # people type keys here, and the API skips pages' middleware
    return response


@login_not_required
@csrf_exempt
def unknown(request: HttpRequest) -> HttpResponse:
    detail = "There is nothing at this path. Routes have no trailing slash, and /api/v1/docs lists them."
    return problem_response(NotFound(detail))
