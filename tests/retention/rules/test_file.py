import re
from dataclasses import fields
from datetime import timedelta
from pathlib import Path

import pytest
import time_machine
from django.core.management import CommandError, call_command
from django.utils import timezone

from records.models import AuditEvent, Field, Purpose, Record
from records.purposes import declare_purpose
from records.writing.fields import declare_field
from retention.consent import record_answer
from retention.expiry.policies import PolicyDraft, save_policy
from retention.expiry.sweep import sweep
from retention.models import Policy
from retention.rules.file import FieldRule, PurposeRule, write_rules
from retention.rules.present import rules_of

DOCUMENTED = re.search(r"```toml\n(.*?)```", Path("docs/rules.md").read_text(), re.DOTALL)[1]
ODD = 'a.b "c" \\ \'\'\' """ علي'


@pytest.fixture
def apply(tmp_path, capsys, monkeypatch, workspace):
    monkeypatch.setattr("memory_admin.management.commands.apply_rules.prepare_to_start", lambda: None)

    def apply(text, *options, workspace="northwind"):
        (path := tmp_path / "rules.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        call_command("apply_rules", path, "--workspace", workspace, *options)
        return capsys.readouterr().out

    return apply


def exported(cast):
    return write_rules(rules_of(cast.system))


def test_an_export_applies_to_an_empty_workspace_and_a_second_time_changes_nothing(cast, outsider, apply):
    apply(DOCUMENTED)
    declare_field(ODD, {"enum": [None, 1.0, ODD]}, "low", description=f"{ODD}\nMore", actor=cast.system)
    declare_purpose(ODD, "contract", ODD, withheld=True, actor=cast.system)
    for days in (0, 5, 5):
        save_policy(PolicyDraft(name=ODD, verified=False, max_age_days=days), actor=cast.system)

    assert "Applied." in apply(exported(cast), workspace="contoso")
    assert exported(outsider) == exported(cast)
    assert outsider.workspace.fields.get(key=ODD).schema == {"enum": [None, 1.0, ODD]}
    assert outsider.workspace.policies.filter(verified=False).count() == 3
    events = AuditEvent.objects.count()
    for text in (exported(cast), exported(cast).replace("\n", "\r\n").encode("utf-8-sig")):
        assert apply(text, workspace="contoso") == "Nothing differs.\n"
    assert AuditEvent.objects.count() == events


@pytest.mark.parametrize(("model", "form"), [(Field, FieldRule), (Purpose, PurposeRule), (Policy, PolicyDraft)])
def test_the_file_has_every_setting(model, form):
    own = {"id", "workspace", "created_at", "schema_version", *(("key", "name") if model is not Policy else ())}
    assert {each.name for each in model._meta.concrete_fields} - own == {each.name for each in fields(form)}


def test_a_dry_run_counts_what_then_happens(cast, apply):
    with time_machine.travel(timezone.now() - timedelta(days=200)):
        old = [cast.write(purpose="marketing") for _ in range(2)]
    new, other = cast.write(purpose="marketing"), cast.write()
    before = exported(cast)

    said = apply(DOCUMENTED, "--dry-run")
    assert '+ purposes."marketing": basis = "consent"' in said
    assert '~ sensitive.bank_account: "review" -> "refuse"' in said
    assert "leave recall: 3." in said
    assert "next sweep deletes: 2, of which 2 only" in said
    assert (exported(cast), cast.recallable(purpose="marketing")) == (before, {*old, new, other})

    assert apply(DOCUMENTED).splitlines()[:-1] == said.splitlines()[:-1]
    assert cast.recallable(purpose="marketing") == {other}
    sweep(cast.workspace)
    assert set(Record.objects.all()) == {new, other}


def test_a_list_is_whole_unless_the_file_has_none_of_it(cast, apply):
    apply(DOCUMENTED)
    policy = Policy.objects.get()
    assert "The file has no fields, so they stay." in apply("format = 1\npurposes = {}")
    assert (Field.objects.count(), Purpose.objects.count(), Policy.objects.count()) == (1, 0, 1)
    assert '~ policies."Marketing notes".idle_days: 180 -> 90' in apply(DOCUMENTED.replace("180", "90"))
    assert Policy.objects.get(id=policy.id).idle_days == 90
    assert '- fields."language"' in apply("format = 1\npolicies = []\nfields = {}")
    assert (Field.objects.count(), Policy.objects.count()) == (0, 0)


@pytest.mark.parametrize(
    ("right", "wrong", "named"),
    [
        ("idle_days = 180", "idle_days = ", "line 7"),
        ("idle_days = 180", "idle_day = 180", "policies.1.idle_day: There is no such"),
        ("idle_days = 180", "idle_days = true", "policies.1.idle_days"),
        ("idle_days = 180", "idle_days = -1", "policies.1 (Marketing notes): idle_days"),
        ("format = 1", "", "format: It is missing"),
        ('"consent"', '"whim"', "purposes.marketing: basis"),
        ('"tg"]}', '"tg"]', "fields.language: schema: is not JSON"),
        ("customer = ", "client = ", "write_policy.fact.client"),
        ("ended_days", "end_days", "default_periods.end_days"),
        ("[sensitive]", "[sensitiv]", "sensitiv: There is no such"),
        ("[sensitive]", '[fields." language"]\nconsequence = "low"\nschema = "{}"\n[sensitive]', "twice"),
    ],
)
def test_a_file_with_a_mistake_is_refused_whole(cast, apply, right, wrong, named):
    before = exported(cast), AuditEvent.objects.count()
    with pytest.raises(CommandError, match=re.escape(named)):
        apply(DOCUMENTED.replace(right, wrong))
    assert (exported(cast), AuditEvent.objects.count()) == before


def test_another_encoding_is_named(apply):
    with pytest.raises(CommandError, match="not UTF-8"):
        apply(DOCUMENTED.encode("utf-16"))


def test_a_purpose_with_answers_cannot_be_left_out(cast, apply):
    apply(DOCUMENTED)
    record_answer("C-1", "marketing", True, "A form", actor=cast.operator)
    with pytest.raises(CommandError, match=r"purposes\.marketing, which the file leaves out"):
        apply("format = 1\npurposes = {}")
