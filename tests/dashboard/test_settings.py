import re

import pytest
import time_machine
from django.urls import reverse
from django_celery_beat.models import PeriodicTask

from memory_admin.dashboard.settings.field_form import initial_for
from memory_admin.dashboard.settings.starters import STARTERS
from records.credentials import authenticate
from records.errors import Refused, Unauthenticated
from records.workspaces import set_policy_cells
from records.writing.fields import declare_field
from records.writing.policy import DEFAULT_GRID
from retention.expiry.schedule import set_schedule
from tests.cast import days
from tests.dashboard.filling import form_on
from tests.dashboard.reading import words

SHOWN_GRID = {
    f"{category}-{authority}": cell for category, row in DEFAULT_GRID.items() for authority, cell in row.items()
}
WORKSPACE = {"name": "Northwind", "time_zone": "UTC"}


def post(scene, name, form, *args):
    response = scene.client().post(reverse(f"settings:{name}", args=args), form, follow=True)
    scene.workspace.refresh_from_db()
    return response


def test_a_changed_cell_decides_the_next_write_and_is_audited(scene):
    assert scene.write(category="fact").status == "candidate"
    page = post(scene, "index", SHOWN_GRID | {"fact-tool": "accept"})
    assert "Free text reaches agents unread" in page.text
    assert scene.write(category="fact").status == "active"
    event = scene.workspace.audit_events.get(action="write_policy.changed")
    assert event.details == {"category": "fact", "authority": "tool", "was": "review", "now": "accept"}

    post(scene, "index", SHOWN_GRID | {"restore": ""})
    assert scene.workspace.write_policy == {}


def test_saving_the_grid_keeps_what_a_colleague_changed_meanwhile(scene):
    browser = scene.client()
    opened = form_on(browser.get(scene.url("settings:index")))
    set_policy_cells({("summary", "model"): "review"}, actor=scene.operator)
    conflict = opened.typed({"fact-tool": "refuse"}).send(browser)
    assert "Summary from model is now “Review”" in words(conflict)
    form_on(conflict).send(browser)
    scene.workspace.refresh_from_db()
    assert scene.workspace.write_policy == {"fact": {"tool": "refuse"}, "summary": {"model": "review"}}


def test_one_bad_cell_saves_nothing(scene):
    assert "Nothing was saved" in post(scene, "index", SHOWN_GRID | {"fact-tool": "accept", "fact-model": "x"}).text
    assert scene.workspace.write_policy == {}


def test_each_cell_counts_its_writes_of_the_last_week(scene):
    for age in (7, 6, 0):
        with time_machine.travel(days(-age)):
            scene.write()
    with pytest.raises(Refused):
        scene.write(category="preference")
    rows = scene.client("viewer").get(reverse("settings:index")).context["rows"]
    counted = {(cell.category, cell.authority): cell.outcomes for *_, cells in rows for cell in cells if cell.total}
    assert counted == {("observation", "tool"): "Accepted: 2", ("preference", "tool"): "Refused: 1"}


def test_the_common_fields_do_what_they_say(scene):
    for starter in STARTERS:
        post(scene, "field_starter", {"key": starter.key})
    said = {"category": "preference", "authority": "customer"}
    values = {"language": "pt-BR", "contact_channel": "sms", "contact_time": "evening", "delivery": "courier"}
    assert {scene.write(key=key, value=value, **said).status for key, value in values.items()} == {"active"}
    assert scene.write(key="plan", value="gold", **said).status == "candidate"
    with pytest.raises(Refused, match="the order system"):
        scene.write(key="order_status", value="shipped", **said)


@pytest.mark.parametrize(
    "schema",
    [{"enum": ["a", "б"]}, {"enum": [1, 2]}, {"enum": [" a", "b\nc"]}, {"type": "boolean"}, {"type": "integer"}, {}],
)
def test_editing_a_field_leaves_its_schema_alone(scene, schema):
    field = declare_field("size", schema, "low", actor=scene.operator)
    post(scene, "field", initial_for(field) | {"key": "other", "confirm_after_days": 30}, field.id)
    field = scene.workspace.fields.get()
    assert (field.key, field.schema, field.schema_version, field.confirm_after_days) == ("size", schema, 1, 30)


@pytest.mark.parametrize(
    ("form", "name", "cause"),
    [
        ({"key": " taken "}, "key", "declared already"),
        ({"kind": "choice"}, "options", "at least one"),
        ({"kind": "schema", "schema": "{"}, "schema", "not JSON"),
        ({"kind": "schema", "schema": "[" * 100_000}, "schema", "not JSON"),
        ({"kind": "schema", "schema": '{"type": "colour"}'}, "schema", "not a JSON Schema"),
        ({"kind": "schema", "schema": '{"const": NaN}'}, "schema", "NaN"),
        ({"confirm_after_days": 0}, "confirm_after_days", "greater than or equal to 1"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_field_is_refused_beside_the_input_at_fault(scene, form, name, cause):
    declare_field("taken", {"type": "boolean"}, "high", actor=scene.operator)
    page = post(scene, "field_new", {"key": "new", "kind": "text", "consequence": "low"} | form)
    assert cause in page.context["form"].errors[name][0]
    assert list(scene.workspace.fields.values_list("key", "consequence")) == [("taken", "high")]


def test_a_key_is_shown_once_and_works_until_it_expires_or_is_revoked(scene):
    client = scene.client()
    form = {"name": "CRM", "role": "source", "purposes": "support, sales", "systems": "crm", "lifetime": "30"}
    (secret,) = set(re.findall(r"mak_\w+", client.post(reverse("settings:key_new"), form, follow=True).text))
    assert secret not in f"{client.cookies}{dict(client.session)}"
    key = scene.workspace.keys.get()
    assert (key.purposes, key.systems) == (["sales", "support"], ["crm"])
    assert secret not in client.get(reverse("settings:key", args=[key.id])).text

    first_call = reverse("settings:key_first_call", args=[key.id])
    assert client.get(first_call).status_code == 204
    authenticate(secret)
    assert "Connected" in client.get(first_call).text
    with time_machine.travel(days(31)):
        assert "Expired" in scene.client().get(reverse("settings:keys")).text
        with pytest.raises(Unauthenticated, match="expired"):
            authenticate(secret)
    post(scene, "key_revoke", {}, key.id)
    with pytest.raises(Unauthenticated, match="revoked"):
        authenticate(secret)


def test_the_workspace_settings_take_effect(scene):
    set_schedule("daily", actor=scene.operator)
    form = {"time_zone": "Asia/Dushanbe", "screened_terms": " diagnosis \n\ndiagnosis", "phone_region": "TJ"}
    post(scene, "workspace", WORKSPACE | form | {"backup_lifetime_days": 35, "require_second_approver": "on"})
    workspace = scene.workspace
    assert (workspace.screened_terms, workspace.backup_lifetime_days) == (["diagnosis"], 35)
    assert (workspace.phone_region, workspace.require_second_approver) == ("TJ", True)
    assert "listed_term" in scene.write(text="Mentioned a Diagnosis").reasons
    assert str(PeriodicTask.objects.get(name__startswith="sweep").crontab.timezone) == "Asia/Dushanbe"
    assert "diagnosis" not in str(workspace.audit_events.get(action="workspace.changed").details)


@pytest.mark.parametrize(
    "form",
    [{"time_zone": "Mars/Olympus"}, {"name": "a\tb"}, {"screened_terms": "x" * 256}, {"backup_lifetime_days": -1}],
    ids=lambda form: next(iter(form)),
)
def test_a_bad_setting_changes_nothing(scene, form):
    page = post(scene, "workspace", WORKSPACE | {"require_totp": "on"} | form)
    assert list(page.context["form"].errors) == list(form)
    assert not scene.workspace.require_totp


def test_times_are_in_the_members_own_zone_or_else_the_workspaces(scene):
    post(scene, "workspace", WORKSPACE | {"time_zone": "Asia/Dushanbe"})
    post(scene, "account", {"time_zone": "Asia/Kolkata"})
    assert '+05:30"' in scene.client().get(reverse("audit:index")).text
    assert '+05:00"' in scene.client("viewer").get(reverse("audit:index")).text
