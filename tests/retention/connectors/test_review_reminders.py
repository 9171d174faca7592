"""What reviewers and a chat channel hear when the queue is left alone."""

import pytest
import time_machine
from django.core.cache import cache

from memory_admin.accounts.models import User
from memory_admin.review_reminders import remind_reviewers
from records.review.decisions import reject
from retention.connectors.announcements import deliver_announcements
from tests.cast import days
from tests.dashboard.memories import asked_about, candidate, stale_record
from tests.retention.connectors.servers import SECRET


@pytest.fixture
def shop(workspace):
    return workspace


def remind(at):
    with time_machine.travel(at):
        cache.clear()
        remind_reviewers(), deliver_announcements()


def test_those_who_asked_get_one_mail_a_day_with_only_counts(scene, settings, mailoutbox):
    settings.EMAIL_URL = "smtp://localhost"
    reviewer, viewer, _ = (scene.member(role).user for role in ("reviewer", "viewer", "administrator"))
    User.objects.filter(id__in=[reviewer.id, viewer.id]).update(wants_review_mail=True)
    waiting = [candidate(scene), candidate(scene), stale_record(scene), *asked_about(scene, scene.write())]
    for day, hour, mails in [(2, 9, 0), (4, 7, 0), (4, 9, 1), (4, 23, 1), (5, 9, 2)]:
        remind(days(day).replace(hour=hour))
        assert len(mailoutbox) == mails
    mail = mailoutbox[0]
    assert mail.to == [reviewer.email]
    assert "over 3 days: 2 candidates, 1 stale record, 1 spot check." in mail.body
    assert not [each for each in ("C-1", *(each.text for each in waiting)) if each in mail.subject + mail.body]


def test_a_webhook_that_subscribes_is_told_once_a_day(scene, declare, receiver):
    declare("webhook", url=receiver.url, secret=SECRET)
    declare("webhook", name="chat", url=receiver.url, secret=SECRET, events=["review.overdue"])
    waiting = candidate(scene)
    for hour in (9, 10):
        remind(days(4).replace(hour=hour))
    (message,) = receiver.messages
    assert message["text"].startswith("Waiting for review in northwind for over 3 days: 1 candidate.")
    counts = {"candidates": 1, "stale": 0, "spot_checks": 0}
    assert message["data"] == {"workspace": "northwind", "text": message["text"], "days": 3, **counts}
    reject(waiting.id, actor=scene.reviewer)
    remind(days(5).replace(hour=9))
    assert len(receiver.messages) == 1


def test_the_settings_show_what_the_reminder_would_say(scene):
    candidate(scene)
    assert "would say" not in scene.client().get(scene.url("settings:review")).text
    with time_machine.travel(days(4)):
        assert "for over 3 days: 1 candidate." in scene.client().get(scene.url("settings:review")).text
