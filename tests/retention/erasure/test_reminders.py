import socket
from datetime import datetime, time, timedelta

import pytest
import time_machine

from memory_admin.tasks import pick_up
from retention.access.requests import open_access_request
from retention.erasure.intake import extend_erasure
from tests.erasing import NAME, approve, describe, run, verified


@pytest.fixture
def mail_on(settings, run_jobs, mailoutbox, scene):
    """The mail that a pick-up sends a number of days before a request is due."""
    settings.EMAIL_URL, settings.PUBLIC_URL = "memorymail://", "https://memory.northwind.example"

    def mail_on(request, days_before):
        mailoutbox.clear()
        day = request.due_on - timedelta(days=days_before)
        with time_machine.travel(datetime.combine(day, time(12), scene.workspace.zone)):
            pick_up()
            run_jobs()
        return list(mailoutbox)

    return mail_on


def test_officers_hear_a_week_and_a_day_before_and_once_when_it_is_late(scene, mail_on):
    officer = scene.member("privacy_officer").user.email
    scene.member("administrator"), scene.member("reviewer"), describe(scene)
    request = verified(scene)
    sent = {ahead: mail_on(request, ahead) for ahead in (8, 7, 6, 1, 0, -1, -2)}
    assert [ahead for ahead, mail in sent.items() if mail] == [7, 1, -1]
    (first,), (last,) = sent[7], sent[-1]
    assert first.to == [officer]
    assert f"https://memory.northwind.example/w/northwind/requests/{request.id}/" in first.body
    assert ("due soon" in first.subject, "overdue" in last.subject) == (True, True)
    assert not any(word in first.body + first.subject for word in ("C-1", NAME))


def test_an_extension_starts_the_reminders_again_and_closing_ends_them(scene, mail_on):
    administrator = scene.member("administrator").user.email
    describe(scene)
    request = verified(scene)
    assert [each.to for each in mail_on(request, 3)] == [[administrator]]
    request = extend_erasure(request.id, actor=scene.operator)
    assert [len(mail_on(request, ahead)) for ahead in (20, 7)] == [0, 1]
    assert mail_on(run(approve(scene, request)), 1) == []


def test_a_reminder_that_could_not_be_sent_is_sent_later(scene, mail_on, settings):
    scene.member("privacy_officer"), describe(scene)
    request = open_access_request("C-1", "ccpa", actor=scene.operator)
    working = settings.EMAIL_BACKEND
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = closed.getsockname()
        assert mail_on(request, 7) == []
    settings.EMAIL_BACKEND = working
    (mail,) = mail_on(request, 6)
    assert f"Access request {request.reference}" in mail.body
