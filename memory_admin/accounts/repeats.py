"""A form that is sent twice acts once, and the second gets the first one's redirect.

Django masks the CSRF token anew for each page. So the same token with the same input is the same form sent again, and
a form that was opened anew is not. A reply other than a redirect, such as a form with its errors, is not kept.
"""

import hashlib
import json
import time
from datetime import timedelta
from functools import partial
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.messages.storage.cookie import CookieStorage
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext_noop

from memory_admin.accounts import notes
from memory_admin.accounts.middleware import Handler
from memory_admin.portal.failures import customers_page
from memory_admin.redirects import go_to
from records.db.noting import write_when_free
from records.db.waiting import Busy, Wait

REMEMBERED = timedelta(days=1)
COOKIE_SECONDS = 30  # they carry the message, and may carry a new session, which a late copy must not get
FORM_BYTES = 4096  # what an upload's request holds beside the file
POLL_SECONDS = 0.05
SENT_ALREADY = gettext_noop("That form had been sent already, so nothing was done this time.")


def act_once(get_response: Handler) -> Handler:
    """Middleware. It lies outside the session's, since the first request may end the session that both came with."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not (key := _key_of(request)):
            return get_response(request)
        if answer := _claim_or_await(request, key):
            return answer
        response = get_response(request)
        # Waiting for the lock here could turn the reply to a form that has acted into an error.
        write_when_free(
            partial(notes.fill, key, _note_of(response)) if _has_acted(response) else partial(notes.discard, key)
        )
        return response

    return middleware


def _key_of(request: HttpRequest) -> str | None:
    browser = request.COOKIES.get(settings.CSRF_COOKIE_NAME)
    if request.method != "POST" or not browser or _is_too_large(request) or "csrfmiddlewaretoken" not in request.POST:
        return None
    key = hashlib.sha256(json.dumps([browser, request.get_full_path(), sorted(request.POST.lists())]).encode())
    for _, files in request.FILES.lists():
        for file in files:
            for chunk in file.chunks():
                key.update(chunk)
            file.seek(0)
    return key.hexdigest()


def _is_too_large(request: HttpRequest) -> bool:
    """The upload's page refuses such a request without reading it."""
    length = request.headers.get("Content-Length", "")
    return length.isdecimal() and int(length) > settings.MAX_IMPORT_BYTES + FORM_BYTES


def _claim_or_await(request: HttpRequest, key: str) -> HttpResponse | None:
    """None if this request is the one to act."""
    with Wait() as wait:
        while not notes.reserve(key, REMEMBERED):
            if note := notes.read(key):
                return _response_from(request, note)
            try:
                wait.go_on()
            except Busy:
                page = customers_page(request, was_sent_already=True) or render_to_string("409.html")
                return HttpResponse(page, status=409)
            time.sleep(POLL_SECONDS)
    return None


def _destination(response: HttpResponse) -> str:
    return response.get("Location") or response.get("HX-Redirect") or ""


def _has_acted(response: HttpResponse) -> bool:
    to = _destination(response)
    return bool(to) and response.status_code != 307 and not to.startswith(reverse(settings.LOGIN_URL))


def _note_of(response: HttpResponse) -> dict[str, Any]:
    return {
        "at": time.time(),
        "to": _destination(response),
        "cookies": [cookie.OutputString() for cookie in response.cookies.values()],
    }


def _response_from(request: HttpRequest, note: dict[str, Any]) -> HttpResponse:
    response = go_to(request, note["to"])
    if time.time() - note["at"] < COOKIE_SECONDS:
        for cookie in note["cookies"]:
            response.cookies.load(cookie)
    else:
        told = CookieStorage(request)
        told.add(messages.INFO, SENT_ALREADY)
        told.update(response)
    return response
