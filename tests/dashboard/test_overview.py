import pytest
import time_machine
from django.urls import reverse
from django.utils import timezone

from records.customers.details import describe_customer
from records.errors import Refused
from records.writing.fields import declare_field
from retention.erasure.intake import open_erasure
from retention.models import SweepRun
from tests.cast import days
from tests.retention.expiry.shortcuts import add_policy


def overview(scene, role="administrator"):
    return scene.client(role).get(reverse("overview:index"))


def test_it_counts_what_waits_in_this_workspace(scene, outsider):
    with time_machine.travel(days(-3.5)):
        scene.write(category="fact")
    scene.write("C-2", category="fact")
    outsider.write(category="fact")
    describe_customer("C-2", name="Late Larry", actor=scene.agent)
    open_erasure(["C-1"], "gdpr", actor=scene.operator)
    open_erasure(["C-2"], "pdpl", received_at=days(-33), actor=scene.operator)
    page = overview(scene, "viewer")
    assert [page.context[name] for name in ("candidates", "open_requests", "overdue")] == [2, 2, 1]
    assert page.context["due_first"][0].person == "Late Larry"
    assert 'data-count="review">2<' in page.text
    assert "3 days overdue" in page.text
    assert "3\xa0days ago" in page.text


def test_each_bar_of_writes_opens_the_records_of_its_day(scene):
    scene.client().post(reverse("settings:account"), {"time_zone": "Pacific/Kiritimati"})
    with time_machine.travel(days(-2).replace(hour=23)):
        earlier = scene.write()
    today = scene.write(category="fact")
    with pytest.raises(Refused):
        scene.write(category="preference")
    accepted, review, _, refused, _ = overview(scene).context["writes"].series
    assert (accepted.values[-3:], review.values[-3:], refused.values[-3:]) == ([1, 0, 0], [0, 0, 1], [0, 0, 1])
    listed = scene.client().get(accepted.links[-3]).text
    assert (earlier.text in listed, today.text in listed) == (True, False)


def test_it_charts_the_coming_deletions(scene):
    scene.write()
    add_policy(scene, "Ten days", max_age_days=10)
    assert overview(scene).context["deletions"].series[0].values.index(1) == 10


def test_it_warns_of_a_late_or_failed_sweep_and_a_failing_connector(scene, settings, tmp_path):
    assert overview(scene).context["alarms"] == []
    with time_machine.travel(days(1)):
        assert "A sweep is late" in overview(scene).text
    SweepRun.objects.create(workspace=scene.workspace, status="failed", finished_at=timezone.now())
    assert "did not finish" in overview(scene).text
    settings.CONNECTORS_FILE = tmp_path / "connectors.toml"
    settings.CONNECTORS_FILE.write_text('[[connector]]\nname = "crm"\nworkspace = "northwind"\nkind = "sql"')
    assert "is failing" in overview(scene).text


def test_the_checklist_leads_an_administrator_to_a_first_record(scene):
    assert "Set up" not in overview(scene, "reviewer").text
    assert overview(scene).context["next_step"].title == "Declare a few fields"
    declare_field("language", {"enum": ["en"]}, "low", actor=scene.actor())
    assert overview(scene).context["next_step"].url == scene.url("settings:key_new")
    key_page = scene.url("settings:key", scene.agent.id)
    assert overview(scene).context["next_step"].url == key_page
    scene.write()
    assert overview(scene).context["steps_done"] == 3

    assert "Set up" not in scene.client().post(reverse("overview:checklist"), {"hide": ""}, follow=True).text
    assert "Set up" in scene.client().post(reverse("overview:checklist"), follow=True).text
