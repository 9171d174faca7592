"""Carries what is shown once, such as a new key, from a form to the page that it redirects to.

It waits in a sealed note. The key to that is a cookie, which the page deletes. A double click's second request gets the
cookie again, so the result is not lost with a first page that the browser never showed.
"""

import secrets
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase

from memory_admin.accounts import notes
from memory_admin.redirects import go_to

COOKIE = "result"
LIFETIME = timedelta(minutes=2)


def go_to_result(request: HttpRequest, path: str, **result: Any) -> HttpResponse:
    """Redirects to a `Page`, which gets these values as its `result`, once."""
    ticket, response = secrets.token_urlsafe(), go_to(request, path)
    key = _key(request, path, ticket)
    notes.reserve(key, LIFETIME)
    notes.fill(key, result)
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(COOKIE, ticket, LIFETIME, path=path, secure=secure, httponly=True, samesite="Lax")
    return response


def result_of(request: HttpRequest) -> dict[str, Any]:
    ticket = request.COOKIES.get(COOKIE)
    return notes.read(_key(request, request.path, ticket)) if ticket and request.method == "GET" else {}


def discard_result(request: HttpRequest, response: HttpResponseBase) -> None:
    response.delete_cookie(COOKIE, path=request.path, samesite="Lax")


def _key(request: HttpRequest, path: str, ticket: str) -> str:
    return f"{request.session.session_key} {path} {ticket}"
