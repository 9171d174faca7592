"""Saving a field does what the page said, and nothing that was typed is dropped."""

import pytest
import time_machine
from django.urls import reverse

from memory_admin.dashboard.settings.starters import STARTERS
from records.writing.fields import declare_field
from tests.cast import days
from tests.dashboard.reading import hidden_field, told, words
from tests.retention.expiry.shortcuts import summary_of

FORM = {"kind": "boolean", "consequence": "low", "confirm_after_days": 365}


def written_long_ago(scene, customer, key="away", age=100):
    with time_machine.travel(days(-age)):
        return scene.write(customer, category="fact", authority="system", key=key, value=True)


@pytest.fixture
def url(scene):
    field = declare_field("away", {"type": "boolean"}, "low", confirm_after_days=365, actor=scene.operator)
    return reverse("settings:field", args=[field.id])


def test_a_period_that_takes_records_out_of_recall_is_counted_first_and_can_be_mended(scene, url):
    client, mistyped = scene.client(), FORM | {"confirm_after_days": 36}
    record = written_long_ago(scene, "C-1")
    summary = summary_of(scene, record)
    asked = client.post(url, mistyped)
    assert scene.recallable() == {record, summary}
    assert "2 records would leave recall" in words(asked)

    written_long_ago(scene, "C-2")
    asked = client.post(url, mistyped | {"previewed": hidden_field(asked, "previewed")})
    assert "3 records would leave recall" in words(asked)
    assert "3 records left recall" in told(client.post(url, mistyped | {"previewed": hidden_field(asked, "previewed")}))
    assert scene.recallable() == set()

    assert "3 records are back in recall" in told(client.post(url, FORM))
    assert scene.recallable() == {record, summary}


def test_a_common_field_asks_in_the_same_way(scene):
    client = scene.client()
    starter = next(each for each in STARTERS if each.confirm_after_days)
    record = written_long_ago(scene, "C-1", starter.key, age=400)
    page = client.post(reverse("settings:field_starter"), {"key": starter.key}, follow=True)
    assert scene.recallable() == {record}
    assert page.context["form"]["confirm_after_days"].value() == starter.confirm_after_days


def test_a_patch_that_would_not_run_is_refused(scene, url):
    patch = '[{"op": "replace", "path": "", "value": false}]'
    page = scene.client().post(url, FORM | {"migration": patch, "description": "Changed"})
    assert page.status_code == 200
    assert "only when the value's schema changes" in words(page)
    assert (page.context["form"]["migration"].value(), scene.workspace.fields.get().description) == (patch, "")
