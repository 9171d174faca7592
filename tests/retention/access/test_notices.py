"""Mail to a requester, and how long their address is kept."""

import re
import socket

import pytest
import time_machine
from django.db import connection
from django.urls import reverse

from memory_admin.portal.notices import send_notices
from retention.access import requests
from retention.erasure.intake import extend_erasure, open_erasure
from retention.models.requester import Recipient
from retention.requests.notices import notify
from tests.cast import days
from tests.erasing import EMAIL, approve, describe, erase, run, verified
from tests.retention.erasure.dump import whole_database


@pytest.fixture(autouse=True)
def mail(settings, cast):
    settings.EMAIL_URL = "memorymail://"
    describe(cast), cast.write()


def is_stored(address):
    return address in str(whole_database(connection))


def test_each_step_of_an_erasure_is_told_once_and_then_the_address_is_gone(scene, mailoutbox, run_jobs):
    request, officer = verified(scene), scene.client("privacy_officer")
    for _ in range(2):
        officer.post(reverse("requests:notify", args=[request.id]), {"address": EMAIL, "language": "ru"})
        run_jobs()
    assert len(mailoutbox) == 1
    extend_erasure(request.id, actor=scene.operator), send_notices(), send_notices()
    request = run(approve(scene, request))
    assert "notice_address" in [each["code"] for each in request.receipt["remains"]]
    assert is_stored(EMAIL)
    send_notices(), send_notices()
    assert not is_stored(EMAIL)
    assert [each.to for each in mailoutbox] == [[EMAIL]] * 3
    for sent, words in zip(mailoutbox, ("Мы получили его", "больше времени", "Удаление завершено"), strict=True):
        assert words in sent.body
        assert not re.search("[a-z]", (sent.subject + sent.body).replace("Northwind", ""))
    page = officer.get(reverse("requests:detail", args=[request.id])).text
    assert all(f"<dt>{each}</dt>" in page for each in ("Receipt", "Extension", "Completion"))


def test_a_rejection_quotes_its_reason_as_text(cast, api, mailoutbox):
    request = requests.open_access_request("C-1", "gdpr", actor=cast.operator)
    requests.reject_access_request(request.id, "No <proof> & no reply", actor=cast.operator)
    api.operator.post(f"/access-requests/{request.id}/notify", {"address": "own@post.example"})
    send_notices()
    (sent,) = mailoutbox
    assert "turned it down. Our reason:\n\nNo <proof> & no reply" in sent.body
    assert not is_stored("own@post.example")


def test_requests_that_an_erasure_answers_or_closes_hear_of_it(cast, mailoutbox):
    answered = open_erasure(["C-1"], "ccpa", actor=cast.operator)
    closed = requests.open_access_request("C-1", "gdpr", actor=cast.operator)
    for each in (answered, closed):
        notify(each, EMAIL, "en", actor=cast.operator)
    erase(cast), send_notices()
    bodies = " ".join(each.body for each in mailoutbox)
    assert (len(mailoutbox), "erasure is complete" in bodies, "nothing is left" in bodies) == (2, True, True)
    assert not is_stored(EMAIL)


@pytest.mark.parametrize(("later", "sent"), [(0.01, 1), (7.01, 0)])
def test_a_mail_that_fails_is_tried_again_for_a_week(cast, settings, mailoutbox, later, sent):
    request, working = erase(cast), settings.EMAIL_BACKEND
    notify(request, EMAIL, "en", actor=cast.operator)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = closed.getsockname()
        send_notices()
        assert Recipient.objects.exists()
        if sent:
            settings.EMAIL_BACKEND = working
        with time_machine.travel(days(later)):
            send_notices()
    assert (len(mailoutbox), Recipient.objects.count()) == (sent, 0)


def test_an_address_is_checked_and_can_be_taken_back(scene, api, settings):
    request = verified(scene)
    route = f"/erasures/{request.id}/notify"
    for body in (
        {"address": "nobody"},
        {"address": f"{EMAIL}\nBcc: x@post.example"},
        {"address": EMAIL, "language": "x"},
    ):
        api.operator.post(route, body, 400)
    api.operator.post(route, {"address": "own@post.example"})
    assert is_stored("own@post.example")
    scene.client().post(reverse("requests:stop_notices", args=[request.id]))
    assert not is_stored("own@post.example")
    settings.EMAIL_URL = ""
    assert api.operator.post(route, {"address": EMAIL}, 409)["code"] == "no_mail"
