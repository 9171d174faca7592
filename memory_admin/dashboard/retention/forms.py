from calendar import day_name
from typing import Any

from django import forms

from records.validation import MAX_KEY_LENGTH, MAX_NAME_LENGTH
from records.vocabulary import Authority, Category, Sensitive
from retention.expiry.decisions import MAX_EXTENSION_DAYS, DeleteReason, ExtendReason
from retention.expiry.policies import MAX_DAYS
from retention.expiry.schedule import MAX_INTERVAL_MINUTES
from retention.models.policy import LIMITS, PolicyAction
from retention.models.sweep import SweepSchedule

ANY = [("", "Any")]


def _days(label: str, help_text: str, *, required: bool = True) -> forms.IntegerField:
    widget = forms.NumberInput({} if required else {"placeholder": "No limit"})
    return forms.IntegerField(
        label=label, help_text=help_text, required=required, min_value=0, max_value=MAX_DAYS, widget=widget
    )


def _exact_match(max_length: int) -> forms.CharField:
    # Not stripped: a blank would then mean "any", and the action refuses it instead.
    widget = forms.TextInput({"placeholder": "Any"})
    return forms.CharField(required=False, max_length=max_length, strip=False, widget=widget)


class PolicyForm(forms.Form):
    # A preview needs no name, so only the browser and the action ask for one.
    name = forms.CharField(required=False, max_length=MAX_NAME_LENGTH, widget=forms.TextInput({"required": True}))
    category = forms.ChoiceField(choices=ANY + Category.choices, required=False)
    authority = forms.ChoiceField(choices=ANY + Authority.choices, required=False)
    purpose = _exact_match(MAX_NAME_LENGTH)
    key = _exact_match(MAX_KEY_LENGTH)
    verified = forms.TypedChoiceField(
        label="Verified by a reviewer",
        choices=[*ANY, ("True", "Yes"), ("False", "No")],
        coerce=lambda value: value == "True",
        empty_value=None,
        required=False,
    )
    sensitive = forms.ChoiceField(label="Sensitive kind", choices=ANY + Sensitive.choices, required=False)
    max_age_days = _days("Maximum age", "Days since it was first stored.", required=False)
    idle_days = _days("Idle time", "Days since an agent last recalled it.", required=False)
    keep_after_end_days = _days("Time after ending", "Days since it expired or was replaced.", required=False)
    action = forms.ChoiceField(
        label="When the time is up",
        choices=[(PolicyAction.DELETE, "Delete it"), (PolicyAction.REVIEW, "Ask an operator to delete or extend it")],
        initial=PolicyAction.DELETE,
        widget=forms.RadioSelect,
    )

    def clean(self) -> None:
        if not self.errors and all(self.cleaned_data[name] is None for name in LIMITS):
            raise forms.ValidationError("Set at least one of the three limits.")


class DefaultsForm(forms.Form):
    rejected_days = _days("Rejected candidates", "Days since the rejection.")
    unreviewed_days = _days("Unreviewed candidates", "Days since it was written.")
    ended_days = _days("Ended records", "Days since it ended or became stale, where no policy sets this.")
    access_log_days = _days("Access logs", "Days since the recall. The preview counts records, not these.")
    read_log_days = _days("Read log", "Days since a person or an operator key looked.")


class ScheduleForm(forms.Form):
    frequency = forms.ChoiceField(label="Sweep", choices=SweepSchedule.Frequency.choices, widget=forms.RadioSelect)
    every_minutes = forms.IntegerField(
        label="Minutes between sweeps", min_value=1, max_value=MAX_INTERVAL_MINUTES, required=False
    )
    weekday = forms.TypedChoiceField(label="Day", choices=list(enumerate(day_name)), coerce=int, required=False)
    at = forms.TimeField(label="Time", required=False, widget=forms.TimeInput({"type": "time"}, format="%H:%M"))

    NEEDS: dict[str, tuple[str, ...]] = {
        SweepSchedule.Frequency.INTERVAL: ("every_minutes",),
        SweepSchedule.Frequency.DAILY: ("at",),
        SweepSchedule.Frequency.WEEKLY: ("weekday", "at"),
    }

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs, use_required_attribute=False)
        if self.is_bound:
            # The page hides the fields of the other frequencies, so they are neither checked nor saved.
            needed = self.NEEDS.get(self.data.get("frequency", ""), ())
            for name in ("every_minutes", "weekday", "at"):
                self.fields[name].required = name in needed
            self.data = {name: self.data.get(name) for name in ("frequency", *needed)} | {
                name: self.initial[name] for name in ("every_minutes", "weekday", "at") if name not in needed
            }


class DecisionForm(forms.Form):
    shown = forms.CharField(widget=forms.HiddenInput, required=False)


class DeleteForm(DecisionForm):
    reason = forms.ChoiceField(choices=DeleteReason.choices, widget=forms.RadioSelect)


class ExtendForm(DecisionForm):
    days = forms.IntegerField(
        label="Days to keep",
        help_text="From now. The decision then comes up again.",
        min_value=1,
        max_value=MAX_EXTENSION_DAYS,
        initial=365,
    )
    reason = forms.ChoiceField(choices=ExtendReason.choices, widget=forms.RadioSelect)
