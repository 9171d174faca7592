"""The workspace's own settings."""

from dataclasses import fields
from typing import Any

import phonenumbers
from django import forms
from django.contrib import messages

from memory_admin.dashboard.settings.field_form import lines_of
from memory_admin.dashboard.views import FormPage
from records.permissions import Permission
from records.validation import MAX_NAME_LENGTH
from records.workspaces import MAX_BACKUP_DAYS, Preferences, set_preferences, time_zones
from retention.expiry.schedule import ensure_schedule


def zone_choices() -> list[tuple[str, str]]:
    return [(name, name.replace("_", " ")) for name in time_zones()]


def _region_choices() -> list[tuple[str, str]]:
    codes = sorted(phonenumbers.SUPPORTED_REGIONS)
    return [("", "None"), *((code, f"{code} (+{phonenumbers.country_code_for_region(code)})") for code in codes)]


class WorkspaceForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)
    time_zone = forms.ChoiceField(
        choices=zone_choices, help_text="For due dates, the sweep's schedule, and times sent without an offset."
    )
    phone_region = forms.ChoiceField(
        label="Country of phone numbers",
        choices=_region_choices,
        required=False,
        help_text="An erasure reads numbers without a country code as this country's.",
    )
    screened_terms = forms.CharField(
        label="Terms that need a reviewer",
        required=False,
        widget=forms.Textarea({"rows": 4}),
        help_text="One on each line. What a customer, a tool or a model writes with one of them waits for review.",
    )
    backup_lifetime_days = forms.IntegerField(
        label="Backups are kept for (days)",
        required=False,
        min_value=0,
        max_value=MAX_BACKUP_DAYS,
        help_text="A receipt states until when a backup may still hold the erased data.",
    )
    require_second_approver = forms.BooleanField(
        label="A second person approves each erasure",
        required=False,
        help_text="It takes two people who are privacy officers or administrators.",
    )
    require_totp = forms.BooleanField(
        label="Require two-step sign-in",
        required=False,
        help_text="Members who lack it, you included, set up an authenticator app before their next page.",
    )

    def clean_screened_terms(self) -> list[str]:
        return lines_of(self.cleaned_data["screened_terms"])


class WorkspaceSettings(FormPage):
    template_name = "settings/workspace.html"
    title = "Workspace"
    lead = "What holds for everyone in this workspace."
    permission = Permission.ADMINISTER
    form_class = WorkspaceForm

    def get_initial(self) -> dict[str, Any]:
        initial = {each.name: getattr(self.workspace, each.name) for each in fields(Preferences)}
        return initial | {"screened_terms": "\n".join(self.workspace.screened_terms)}

    def act(self, form: WorkspaceForm) -> str:
        ensure_schedule(set_preferences(Preferences(**form.cleaned_data), actor=self.actor))
        messages.success(self.request, "Saved.")
        return "settings:workspace"
