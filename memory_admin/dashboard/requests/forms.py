from datetime import datetime, time
from typing import Any
from zoneinfo import ZoneInfo

from django import forms

from memory_admin.dashboard.forms import DateInput
from records.validation import MAX_NAME_LENGTH, MAX_NOTE_LENGTH
from retention.erasure.intake import MAX_AT_ONCE
from retention.requests.regimes import MAX_DAYS, Regime

REGIMES = [
    (Regime.GDPR.value, "GDPR: one month"),
    (Regime.CCPA.value, "CCPA: 45 days"),
    (Regime.PDPL.value, "Saudi PDPL: 30 days"),
    (Regime.CUSTOM.value, "Another number of days"),
]


class Lines(forms.CharField):
    """One entry a line, since an id may hold commas and spaces."""

    def __init__(self, *, rows: int = 2, **options: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows, "spellcheck": "false"}), **options)

    def clean(self, value: Any) -> list[str]:
        return list(dict.fromkeys(filter(None, map(str.strip, super().clean(value).splitlines()))))


class ClockForm(forms.Form):
    regime = forms.ChoiceField(label="Law", choices=REGIMES)
    days = forms.IntegerField(label="Days to answer", min_value=1, max_value=MAX_DAYS, required=False)
    received_at = forms.DateField(label="Received on", widget=DateInput)
    identity_verified = forms.BooleanField(label="I have verified the requester's identity", required=False)

    def clean(self) -> None:
        if self.cleaned_data.get("regime") != Regime.CUSTOM:
            self.cleaned_data["days"] = None
        elif not self.cleaned_data.get("days") and "days" not in self.errors:
            self.add_error("days", "Say how many days you have to answer.")

    def clock(self, now: datetime, zone: ZoneInfo) -> dict[str, Any]:
        """The options of the actions that open a request."""
        day = self.cleaned_data["received_at"]
        received_at = now if day == now.astimezone(zone).date() else datetime.combine(day, time(12), zone)
        options = {name: self.cleaned_data[name] for name in ("regime", "days", "identity_verified")}
        return options | {"received_at": received_at}


class SearchForm(forms.Form):
    """Finding a person's ids, which comes before the rest of a form is checked."""

    q = forms.CharField(
        label="E-mail address, phone number, name or id",
        max_length=MAX_NAME_LENGTH,
        required=False,
        widget=forms.SearchInput({"autocomplete": "off", "autofocus": True}),
    )


class ErasureForm(ClockForm):
    contacts = Lines(
        label="Addresses and numbers that they wrote in with",
        required=False,
        help_text="One a line, and only their own: each is redacted from other records, like those on file.",
    )
    unlisted = Lines(
        label="Ids that match nobody here",
        required=False,
        help_text="One a line. Only for ids that an outside copy may know. The receipt will say that nothing matched.",
    )


class ManyErasuresForm(ClockForm):
    customers = Lines(
        label="Customer ids",
        rows=10,
        help_text=f"One a line, up to {MAX_AT_ONCE}. Each is another person, and gets a request of its own.",
    )
    insist = forms.BooleanField(label="Also open requests for ids that match nobody here", required=False)


class RejectionForm(forms.Form):
    reason = forms.CharField(
        max_length=MAX_NOTE_LENGTH,
        widget=forms.Textarea({"rows": 4, "autofocus": True}),
        help_text="Kept with the request. "
        "If the requester gets notices, it is sent to them as you write it. If not, tell them yourself.",
    )
